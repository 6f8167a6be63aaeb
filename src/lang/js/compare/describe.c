/* A mismatch is named after who differs and what the reduced case is about. The values, and the
 * way in which they came to be printed, are left out, since one bug shows in many ways. Only a vote
 * lays blame: of two sides either may be wrong, even an interpreter. */
#include <string.h>

#include "base/text.h"
#include "base/words.h"
#include "lang/js/compare/compare.h"

enum { RANK_WITHIN_ENGINE = 10, RANK_OUTVOTED = 20, RANK_UNDECIDED = 30, LINE_SHOWN = 48 };
enum { LOG_SHOWN = 4000 };

static char *shown(const Results *results, const Mismatch *mismatch, int side) {
    size_t index = side ? mismatch->witness : mismatch->odd;
    Printed line = mismatch->difference.lines[side];
    if (!line.start && results->outcomes[index].end != END_CLEAN)
        return g_strdup("an uncaught error");
    if (!line.start)
        return g_strdup(mismatch->only_ends || js_difference_is_error(&mismatch->difference, !side)
                            ? "no error"
                            : "nothing");
    if (line.size > LINE_SHOWN || js_difference_is_error(&mismatch->difference, side))
        line = mismatch->difference.tokens[side];
    if (!line.size) return g_strdup("\"\"");
    g_autofree char *text = text_printable(line.start, (gssize)MIN(line.size, LINE_SHOWN));
    return g_strconcat(text, line.size > LINE_SHOWN ? "..." : "", NULL);
}

static char *names_of(const Results *results, uint32_t sides) {
    GString *names = g_string_new("");
    for (int side = -1; (side = g_bit_nth_lsf(sides, side)) >= 0;) {
        if (names->len) g_string_append(names, sides >> side == 1 ? " and " : ", ");
        g_string_append(names, results->implementations[side]->name);
    }
    return g_string_free(names, FALSE);
}

/* All tiers count as one, since a bug in a cache or in the optimizer shows in several. */
static char *party_of(const Panel *panel, const Results *results, const Mismatch *mismatch) {
    const Side *side = js_side(panel, mismatch->odd);
    if (mismatch->across_engines || side->before)
        return g_strdup(results->implementations[mismatch->odd]->name);
    return g_strconcat(side->engine->name, " JIT", NULL);
}

/* The random flags that the finding was not able to do without. */
static char *flags_of(const Implementation *implementation) {
    g_auto(GStrv) flags = g_strdupv(implementation->flags);
    qsort(flags, g_strv_length(flags), sizeof *flags, words_compare);
    g_autofree char *line = g_strjoinv(" ", flags);
    return g_strconcat(*line ? " with " : "", line, NULL);
}

/* Where only the exit status differs, the commands print it. */
static void print_statuses(json_t *details) {
    static char *const shell[] = {"sh", "-c", "\"$@\" >/dev/null; echo \"exit status $?\"", "sh",
                                  NULL};
    size_t i;
    json_t *command;
    json_array_foreach(json_object_get(details, "commands"), i, command) {
        g_autoptr(json_t) wrapped = json_of_words(shell);
        json_array_extend(wrapped, command);
        json_array_clear(command);
        json_array_extend(command, wrapped);
    }
}

static void blame(const char *odd, json_t *details) {
    json_object_set_new(details, "odd_one_out", json_of_text(odd, -1));
    size_t i;
    json_t *outcome;
    json_array_foreach(json_object_get(details, "outcomes"), i, outcome) {
        json_object_set_new(outcome, "expected",
                            json_boolean(!g_str_equal(json_text_at(outcome, "name"), odd)));
    }
}

/* Whether a runaway passes the time limit or the memory cap depends on those, so both are one. */
static void describe_unfinished(const Panel *panel, const Results *results, const Verdict *verdict,
                                Finding *finding) {
    size_t side = g_bit_nth_lsf(verdict->sides, -1);
    g_autofree char *culprit = js_culprit(results->test->text, verdict_needs_proof(verdict));
    g_free(finding->key);
    finding->key = g_strdup_printf("js: %s: %s", verdict->key->str, culprit);
    g_free(finding->title);
    finding->title =
        !verdict->runaway
            ? g_strdup_printf("%s: %s", verdict->key->str, culprit)
            : g_strdup_printf("%s %s: %s", js_side(panel, side)->engine->name,
                              verdict->kind == VERDICT_HANG ? "never ends"
                                                            : "takes memory without bound",
                              culprit);
    const GString *log = results->outcomes[side].log;
    if (verdict->left && log->len)
        json_object_set_new(finding->details, "crash_report",
                            json_of_text(log->str + log->len - MIN(log->len, LOG_SHOWN), -1));
}

void js_describe(const Panel *panel, const Results *results, const Verdict *verdict,
                 Finding *finding) {
    bool has_witness = __builtin_popcount(verdict->sides) > 1;
    if (verdict->runaway || verdict->left || (verdict->kind == VERDICT_HANG && has_witness))
        describe_unfinished(panel, results, verdict, finding);
    Mismatch mismatch;
    if (verdict->kind != VERDICT_MISMATCH || !js_mismatch_find(&mismatch, panel, results)) return;
    g_autofree char *party = party_of(panel, results, &mismatch);
    g_autofree char *flags = flags_of(results->implementations[mismatch.odd]);
    g_autofree char *culprit = js_culprit(results->test->text, mismatch.across_engines);
    g_autofree char *witnesses = names_of(results, mismatch.witnesses);
    g_autofree char *actual = shown(results, &mismatch, 0);
    g_autofree char *expected = shown(results, &mismatch, 1);
    bool is_decided = mismatch.has_majority;

    g_free(finding->key);
    finding->key = g_strdup_printf("js: %s%s: %s", party, flags, culprit);
    g_free(finding->title);
    finding->title = is_decided ? g_strdup_printf("%s%s, %s: %s instead of %s", party, flags,
                                                  culprit, actual, expected)
                                : g_strdup_printf("%s%s and %s differ on %s: %s against %s", party,
                                                  flags, witnesses, culprit, actual, expected);
    finding->rank = !mismatch.across_engines ? RANK_WITHIN_ENGINE
                    : is_decided             ? RANK_OUTVOTED
                                             : RANK_UNDECIDED;

    const char *odd = results->implementations[mismatch.odd]->name;
    g_autofree char *said = g_strdup_printf("%s: %s", odd, actual);
    g_autofree char *heard = g_strdup_printf("%s: %s", witnesses, expected);
    json_object_set_new(finding->details, "summary", json_of_words((char *[]){said, heard, NULL}));
    if (is_decided) blame(odd, finding->details);
    if (mismatch.only_ends) print_statuses(finding->details);
}
