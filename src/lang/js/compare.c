/* Each side is held against its reference within the engine, and then the engines against each
 * other. Only what a case prints is compared, and only up to the first line that differs. */
#include "lang/js/compare.h"

#include <string.h>

enum { DETAIL_LONGEST = 60 };

static bool was_heard(const Hearing *hearing, size_t side) {
    return hearing->outcomes[side].end != END_SKIPPED;
}

static Printed printed_by(const Panel *panel, const Hearing *hearing, size_t side) {
    return js_printed(js_side(panel, side)->engine, &hearing->outcomes[side]);
}

static bool log_matches(const Outcome *outcome, const GRegex *regex) {
    return regex && g_regex_match_full(regex, outcome->log->str, (gssize)outcome->log->len, 0, 0,
                                       NULL, NULL);
}

/* Shells disagree on whether a rejection that nothing handles is a failure. */
static bool threw(const Panel *panel, const Hearing *hearing, size_t side) {
    const Outcome *outcome = &hearing->outcomes[side];
    return outcome->end != END_CLEAN &&
           !log_matches(outcome, js_side(panel, side)->engine->rejection);
}

/* A generated case prints what it catches. A user's test may just throw when it fails. */
static bool differ(const Panel *panel, const Hearing *hearing, Dispute *dispute) {
    if (js_difference_find(&dispute->difference, printed_by(panel, hearing, dispute->odd),
                           printed_by(panel, hearing, dispute->witness), dispute->across_engines))
        return true;
    dispute->difference = (Difference){.line = SIZE_MAX};
    dispute->only_ends = hearing->test->foreign && threw(panel, hearing, dispute->odd) !=
                                                       threw(panel, hearing, dispute->witness);
    return dispute->only_ends;
}

static bool find_within_engine(Dispute *dispute, const Panel *panel, const Hearing *hearing) {
    for (size_t side = 0; side < hearing->count; side++) {
        int reference = js_side(panel, side)->reference;
        if (reference < 0 || !was_heard(hearing, side) || !was_heard(hearing, reference)) continue;
        *dispute = (Dispute){side, reference, 1U << reference};
        if (differ(panel, hearing, dispute)) return true;
    }
    return false;
}

/* The first line at which two engines part; false if they never do. */
static bool parting(const Panel *panel, const Hearing *hearing, size_t one, size_t other,
                    size_t *line) {
    Dispute pair = {one, other, .across_engines = true};
    bool parts = differ(panel, hearing, &pair);
    *line = pair.difference.line;
    return parts;
}

static uint32_t agreeing_up_to(const Panel *panel, const Hearing *hearing, uint32_t speakers,
                               size_t side, size_t last) {
    uint32_t agreeing = 0;
    for (size_t other = 0, line; other < hearing->count; other++)
        if (speakers >> other & 1 && (!parting(panel, hearing, side, other, &line) || line > last))
            agreeing |= 1U << other;
    return agreeing;
}

/* The vote is taken at the first line where any engine parts from the rest, since each may have
 * bugs of its own further on. The largest camp wins, and of equals the most trusted. */
static bool find_across_engines(Dispute *dispute, const Panel *panel, const Hearing *hearing) {
    uint32_t speakers = 0;
    size_t first_line = SIZE_MAX, line;
    bool any = false;
    for (size_t side = 0; side < hearing->count; side++) {
        if (js_side(panel, side)->kind != SIDE_MAIN || !was_heard(hearing, side)) continue;
        speakers |= 1U << side;
        if (!parting(panel, hearing, g_bit_nth_lsf(speakers, -1), side, &line)) continue;
        first_line = MIN(first_line, line);
        any = true;
    }
    if (!any) return false;

    *dispute = (Dispute){.across_engines = true};
    for (int side = -1; (side = g_bit_nth_lsf(speakers, side)) >= 0;) {
        uint32_t camp = agreeing_up_to(panel, hearing, speakers, side, first_line);
        int lead = __builtin_popcount(camp) - __builtin_popcount(dispute->witnesses);
        if (lead < 0 || (lead == 0 && js_side(panel, side)->engine->preference >=
                                          js_side(panel, dispute->witness)->engine->preference))
            continue;
        dispute->witness = side;
        dispute->witnesses = camp;
    }
    dispute->odd = g_bit_nth_lsf(speakers & ~dispute->witnesses, -1);
    dispute->voters = __builtin_popcount(speakers);
    dispute->has_majority = __builtin_popcount(dispute->witnesses) > 1;
    return differ(panel, hearing, dispute);
}

bool js_dispute_find(Dispute *dispute, const Panel *panel, const Hearing *hearing) {
    return find_within_engine(dispute, panel, hearing) ||
           find_across_engines(dispute, panel, hearing);
}

static bool stopped_short(const Hearing *hearing, const Dispute *dispute, int side) {
    return !dispute->difference.lines[side].start &&
           hearing->outcomes[side ? dispute->witness : dispute->odd].end != END_CLEAN;
}

/* Returns whether the values matter. Beside an error, whatever the other side prints will do. */
static bool append_way(const Panel *panel, const Hearing *hearing, const Dispute *dispute,
                       GString *text) {
    g_autofree char *actual = js_difference_kind(&dispute->difference, 0);
    g_autofree char *expected = js_difference_kind(&dispute->difference, 1);
    if (dispute->only_ends)
        g_string_append(text, threw(panel, hearing, dispute->odd) ? "throws" : "does not throw");
    else if (stopped_short(hearing, dispute, 0) || stopped_short(hearing, dispute, 1))
        g_string_append(text, stopped_short(hearing, dispute, 0) ? "stops short" : "goes on");
    else if (js_difference_is_error(&dispute->difference, 0))
        g_string_append_printf(text, "throws %s", actual);
    else if (js_difference_is_error(&dispute->difference, 1))
        g_string_append_printf(text, "does not throw %s", expected);
    else {
        g_string_append_printf(text, "prints %s for %s", actual, expected);
        return true;
    }
    return false;
}

/* Between engines much may differ, so the very values are held while text is cut. Within one
 * engine little may, and their kinds, which are in the key, leave more to cut. */
static void charge(const Panel *panel, const Hearing *hearing, const Dispute *dispute,
                   Verdict *verdict) {
    verdict->kind = VERDICT_MISMATCH;
    verdict->family = g_quark_from_string(hearing->implementations[dispute->odd]->name);
    verdict->sides = dispute->witnesses | 1U << dispute->odd;
    g_string_printf(verdict->key, "%s, against %s, ", hearing->implementations[dispute->odd]->name,
                    dispute->has_majority ? "the others"
                                          : hearing->implementations[dispute->witness]->name);
    bool is_of_values = append_way(panel, hearing, dispute, verdict->key);
    if (js_is_modern(hearing->test)) g_string_append(verdict->detail, JS_MODERN_SETTING "\n");
    Printed expected = dispute->difference.tokens[1];
    /* A shell without realms may still know a name whose declaration was cut. */
    if (dispute->across_engines && expected.size &&
        memmem(expected.start, expected.size, "ReferenceError", strlen("ReferenceError")))
        g_string_append(verdict->detail, "undeclared\n");
    for (int side = 0; dispute->across_engines && is_of_values && side < 2; side++) {
        Printed token = dispute->difference.tokens[side];
        g_string_append_len(verdict->detail, token.start, (gssize)MIN(token.size, DETAIL_LONGEST));
        g_string_append_c(verdict->detail, '\n');
    }
}

bool js_run_variant(const Panel *panel, const Hearing *hearing, size_t side, const GString *text,
                    Outcome *outcome) {
    g_autoptr(Runner) runner = runner_new(hearing->implementations[side], &panel->limits, ".js");
    if (hearing->patience > panel->limits.timeout) runner_set_timeout(runner, hearing->patience);
    g_auto(GStrv) flags = case_flags(hearing->test);
    CaseFile file = case_file(hearing->test, flags);
    file.text = text;
    return runner_run_file(runner, file, outcome, NULL);
}

void js_compare(const Panel *panel, const Hearing *hearing, Verdict *verdict) {
    if (verdict->kind != VERDICT_OK) {
        js_judge_runaway(panel, hearing, verdict);
        return;
    }
    if (js_judge_exit(panel, hearing, verdict) || !hearing->test->comparable) return;
    verdict->tallies[0] = 1;
    Dispute dispute;
    if (!js_dispute_find(&dispute, panel, hearing)) {
        if (hearing->test->foreign && !hearing->sought)
            verdict->unjudged = js_why_unjudged(panel, hearing);
        return;
    }
    const char *reason = js_excuse(panel, hearing, &dispute);
    if (reason)
        verdict_give_up(verdict, "it %s", reason);
    else
        charge(panel, hearing, &dispute, verdict);
}
