/* Puts into a few words what a side did. */
#include <string.h>

#include "base/text.h"
#include "lang/js/compare/describe.h"
#include "target/crash/pattern.h"

enum { VALUE_SHOWN = 48, LINE_SHOWN = 240, ERROR_SHOWN = 300 };

/* A case can reach the driver's own output, and so its token. */
static char *printable(Printed text) {
    g_autofree char *whole = text_printable(text.size ? text.start : "", (gssize)text.size);
    g_auto(GStrv) parts = g_strsplit(whole, runner_token(), 0);
    return g_strjoinv("", parts);
}

/* At most `most` bytes from `start`, with dots for what is left out. */
static char *excerpt(Printed text, size_t start, size_t most) {
    g_autofree char *whole = printable(text);
    const char *end = whole + strlen(whole), *from = MIN(whole + start, end);
    const char *to = MIN(from + most, end);
    while ((*from & 0xC0) == 0x80) from--;
    while ((*to & 0xC0) == 0x80) to--;
    return g_strdup_printf("%s%.*s%s", from > whole ? "..." : "", (int)(to - from), from,
                           to < end ? "..." : "");
}

/* How many printable bytes the two have in common, less `context`. */
static size_t start_of_excerpt(const Printed texts[2], size_t context) {
    g_autofree char *one = printable(texts[0]), *other = printable(texts[1]);
    size_t common = 0;
    while (one[common] && one[common] == other[common]) common++;
    return common > 2 * context ? common - context : 0;
}

char *js_differing_line(const Difference *difference, int side) {
    if (!difference->lines[side].start) return NULL;
    return excerpt(difference->lines[side], start_of_excerpt(difference->lines, LINE_SHOWN / 3),
                   LINE_SHOWN);
}

/* Shells put a file name or a line of source before the error, and a stack after it. */
char *js_uncaught_error(const Engine *engine, const Outcome *outcome) {
    PATTERN(error, "^(?:\\S+:\\d+(?::\\d+)? |Exception: |Uncaught:? )?"
                   "(?<it>(?:\\w*Error|uncaught exception)(?::.*)?)$");
    if (outcome->end == END_CLEAN) return NULL;
    Printed printed = js_printed(engine, outcome);
    g_autofree char *report = g_strconcat(printed.start + printed.size, outcome->log->str, NULL);
    g_autoptr(GMatchInfo) match = pattern_find(&error, report);
    g_autofree char *line = match ? pattern_group(match, "it") : NULL;
    Outcome rest = *outcome;
    rest.output = &(GString){(char *)printed.start + printed.size};
    if (!line) line = outcome_describe(&rest);
    PATTERN(folder, "/\\S*/(?=case\\.m?js\\b)");
    g_autofree char *plain = pattern_replace(&folder, line, "");
    return excerpt((Printed){plain, strlen(plain)}, 0, ERROR_SHOWN);
}

static SideAnswer uncaught_answer(const Engine *engine, const Outcome *outcome) {
    PATTERN(type, "^(?<it>\\w*Error)\\b");
    g_autofree char *error = js_uncaught_error(engine, outcome);
    g_autoptr(GMatchInfo) match = pattern_find(&type, error);
    return (SideAnswer){"throw", match ? pattern_group(match, "it") : g_strdup("an exception")};
}

/* print() leaves the quotes off a string, so what looks like no other value gets them back. */
static char *as_value(const char *text) {
    PATTERN(value, "^(?:true|false|null|undefined|NaN|-?Infinity|-?\\d[\\d.e+-]*n?|[\\[{\"].*)$");
    return pattern_is_in(&value, text) ? g_strdup(text) : g_strdup_printf("\"%s\"", text);
}

SideAnswer js_side_answer(const Panel *panel, const Results *results, const Mismatch *mismatch,
                          int side) {
    size_t index = side ? mismatch->witness : mismatch->odd;
    const Outcome *outcome = &results->outcomes[index];
    const Difference *difference = &mismatch->difference;
    if (!difference->lines[side].start && outcome->end != END_CLEAN)
        return uncaught_answer(js_side(panel, index)->engine, outcome);
    if (!difference->lines[side].start)
        return mismatch->only_ends || js_difference_is_error(difference, !side)
                   ? (SideAnswer){"throw", NULL}
                   : (SideAnswer){"print", g_strdup("nothing")};
    if (js_difference_is_error(difference, side))
        return (SideAnswer){"throw", printable(difference->tokens[side])};
    g_autofree char *text = excerpt(
        difference->lines[side], start_of_excerpt(difference->lines, VALUE_SHOWN / 3), VALUE_SHOWN);
    return (SideAnswer){"print", as_value(text)};
}
