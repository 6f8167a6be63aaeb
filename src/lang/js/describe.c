/* A mismatch is named after who differs and what the reduced case is about. The values, and the
 * way in which they came to be printed, are left out, since one bug shows in many ways. Only a vote
 * lays blame: of two sides either may be wrong, even an interpreter. */
#include <string.h>

#include "base/text.h"
#include "base/words.h"
#include "lang/js/compare.h"

enum { RANK_WITHIN_ENGINE = 10, RANK_OUTVOTED = 20, RANK_UNDECIDED = 30, LINE_SHOWN = 48 };
enum { LOG_SHOWN = 4000 };

static char *shown(const Hearing *hearing, const Dispute *dispute, int side) {
    size_t index = side ? dispute->witness : dispute->odd;
    Printed line = dispute->difference.lines[side];
    if (!line.start && hearing->outcomes[index].end != END_CLEAN)
        return g_strdup("an uncaught error");
    if (!line.start)
        return g_strdup(dispute->only_ends || js_difference_is_error(&dispute->difference, !side)
                            ? "no error"
                            : "nothing");
    if (line.size > LINE_SHOWN || js_difference_is_error(&dispute->difference, side))
        line = dispute->difference.tokens[side];
    if (!line.size) return g_strdup("\"\"");
    g_autofree char *text = text_printable(line.start, (gssize)MIN(line.size, LINE_SHOWN));
    return g_strconcat(text, line.size > LINE_SHOWN ? "..." : "", NULL);
}

static char *names_of(const Hearing *hearing, uint32_t sides) {
    GString *names = g_string_new("");
    for (int side = -1; (side = g_bit_nth_lsf(sides, side)) >= 0;) {
        if (names->len) g_string_append(names, sides >> side == 1 ? " and " : ", ");
        g_string_append(names, hearing->implementations[side]->name);
    }
    return g_string_free(names, FALSE);
}

/* All tiers count as one, since a bug in a cache or in the optimizer shows in several. */
static char *party_of(const Panel *panel, const Hearing *hearing, const Dispute *dispute) {
    const Side *side = js_side(panel, dispute->odd);
    if (dispute->across_engines || side->before)
        return g_strdup(hearing->implementations[dispute->odd]->name);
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
static void describe_unfinished(const Panel *panel, const Hearing *hearing, const Verdict *verdict,
                                Finding *finding) {
    size_t side = g_bit_nth_lsf(verdict->sides, -1);
    g_autofree char *culprit = js_culprit(hearing->test->text, verdict_needs_proof(verdict));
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
    const GString *log = hearing->outcomes[side].log;
    if (verdict->left && log->len)
        json_object_set_new(finding->details, "crash_report",
                            json_of_text(log->str + log->len - MIN(log->len, LOG_SHOWN), -1));
}

void js_describe(const Panel *panel, const Hearing *hearing, const Verdict *verdict,
                 Finding *finding) {
    bool has_witness = __builtin_popcount(verdict->sides) > 1;
    if (verdict->runaway || verdict->left || (verdict->kind == VERDICT_HANG && has_witness))
        describe_unfinished(panel, hearing, verdict, finding);
    Dispute dispute;
    if (verdict->kind != VERDICT_MISMATCH || !js_dispute_find(&dispute, panel, hearing)) return;
    g_autofree char *party = party_of(panel, hearing, &dispute);
    g_autofree char *flags = flags_of(hearing->implementations[dispute.odd]);
    g_autofree char *culprit = js_culprit(hearing->test->text, dispute.across_engines);
    g_autofree char *witnesses = names_of(hearing, dispute.witnesses);
    g_autofree char *actual = shown(hearing, &dispute, 0);
    g_autofree char *expected = shown(hearing, &dispute, 1);
    bool is_decided = dispute.has_majority;

    g_free(finding->key);
    finding->key = g_strdup_printf("js: %s%s: %s", party, flags, culprit);
    g_free(finding->title);
    finding->title = is_decided ? g_strdup_printf("%s%s, %s: %s instead of %s", party, flags,
                                                  culprit, actual, expected)
                                : g_strdup_printf("%s%s and %s differ on %s: %s against %s", party,
                                                  flags, witnesses, culprit, actual, expected);
    finding->rank = !dispute.across_engines ? RANK_WITHIN_ENGINE
                    : is_decided            ? RANK_OUTVOTED
                                            : RANK_UNDECIDED;

    const char *odd = hearing->implementations[dispute.odd]->name;
    g_autofree char *said = g_strdup_printf("%s: %s", odd, actual);
    g_autofree char *heard = g_strdup_printf("%s: %s", witnesses, expected);
    json_object_set_new(finding->details, "summary", json_of_words((char *[]){said, heard, NULL}));
    if (is_decided) blame(odd, finding->details);
    if (dispute.only_ends) print_statuses(finding->details);
}
