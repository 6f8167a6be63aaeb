/* Each side is held against its reference within the engine, and then the engines against each
 * other. Only what a case prints is compared, and only up to the first line that differs. */
#include "lang/js/compare/compare.h"

#include <string.h>

enum { DETAIL_LONGEST = 60 };

static bool has_run(const Results *results, size_t side) {
    return results->outcomes[side].end != END_SKIPPED;
}

static Printed printed_by(const Panel *panel, const Results *results, size_t side) {
    return js_printed(js_side(panel, side)->engine, &results->outcomes[side]);
}

static bool log_matches(const Outcome *outcome, const GRegex *regex) {
    return regex && g_regex_match_full(regex, outcome->log->str, (gssize)outcome->log->len, 0, 0,
                                       NULL, NULL);
}

/* Shells disagree on whether a rejection that nothing handles is a failure. */
static bool threw(const Panel *panel, const Results *results, size_t side) {
    const Outcome *outcome = &results->outcomes[side];
    return outcome->end != END_CLEAN &&
           !log_matches(outcome, js_side(panel, side)->engine->rejection);
}

/* A generated case prints what it catches. A user's test may just throw when it fails. */
static bool differ(const Panel *panel, const Results *results, Mismatch *mismatch) {
    if (js_difference_find(&mismatch->difference, printed_by(panel, results, mismatch->odd),
                           printed_by(panel, results, mismatch->witness), mismatch->across_engines))
        return true;
    mismatch->difference = (Difference){.line = SIZE_MAX};
    mismatch->only_ends = results->test->foreign && threw(panel, results, mismatch->odd) !=
                                                        threw(panel, results, mismatch->witness);
    return mismatch->only_ends;
}

static bool find_within_engine(Mismatch *mismatch, const Panel *panel, const Results *results) {
    for (size_t side = 0; side < results->count; side++) {
        int reference = js_side(panel, side)->reference;
        if (reference < 0 || !has_run(results, side) || !has_run(results, reference)) continue;
        *mismatch = (Mismatch){side, reference, 1U << reference};
        if (differ(panel, results, mismatch)) return true;
    }
    return false;
}

/* The first line at which two engines part; false if they never do. */
static bool parting(const Panel *panel, const Results *results, size_t one, size_t other,
                    size_t *line) {
    Mismatch pair = {one, other, .across_engines = true};
    bool parts = differ(panel, results, &pair);
    *line = pair.difference.line;
    return parts;
}

static uint32_t agreeing_up_to(const Panel *panel, const Results *results, uint32_t speakers,
                               size_t side, size_t last) {
    uint32_t agreeing = 0;
    for (size_t other = 0, line; other < results->count; other++)
        if (speakers >> other & 1 && (!parting(panel, results, side, other, &line) || line > last))
            agreeing |= 1U << other;
    return agreeing;
}

static size_t least_trusted(const Panel *panel, uint32_t sides) {
    int least = g_bit_nth_lsf(sides, -1);
    for (int side = least; (side = g_bit_nth_lsf(sides, side)) >= 0;)
        if (js_side(panel, side)->engine->preference > js_side(panel, least)->engine->preference)
            least = side;
    return least;
}

/* The vote is taken at the first line where any engine parts from the rest, since each may have
 * bugs of its own further on. The largest camp wins, and of equals the most trusted. */
static bool find_across_engines(Mismatch *mismatch, const Panel *panel, const Results *results) {
    uint32_t speakers = 0;
    size_t first_line = SIZE_MAX, line;
    bool any = false;
    for (size_t side = 0; side < results->count; side++) {
        if (js_side(panel, side)->kind != SIDE_MAIN || !has_run(results, side)) continue;
        speakers |= 1U << side;
        if (!parting(panel, results, g_bit_nth_lsf(speakers, -1), side, &line)) continue;
        first_line = MIN(first_line, line);
        any = true;
    }
    if (!any) return false;

    *mismatch = (Mismatch){.across_engines = true};
    for (int side = -1; (side = g_bit_nth_lsf(speakers, side)) >= 0;) {
        uint32_t camp = agreeing_up_to(panel, results, speakers, side, first_line);
        int lead = __builtin_popcount(camp) - __builtin_popcount(mismatch->witnesses);
        if (lead < 0 || (lead == 0 && js_side(panel, side)->engine->preference >=
                                          js_side(panel, mismatch->witness)->engine->preference))
            continue;
        mismatch->witness = side;
        mismatch->witnesses = camp;
    }
    mismatch->odd = least_trusted(panel, speakers & ~mismatch->witnesses);
    mismatch->voters = __builtin_popcount(speakers);
    mismatch->has_majority = __builtin_popcount(mismatch->witnesses) > 1;
    return differ(panel, results, mismatch);
}

bool js_mismatch_find(Mismatch *mismatch, const Panel *panel, const Results *results) {
    return find_within_engine(mismatch, panel, results) ||
           find_across_engines(mismatch, panel, results);
}

uint32_t js_less_trusted(const Panel *panel, const Mismatch *mismatch) {
    uint32_t sides = 0;
    for (int side = -1; (side = g_bit_nth_lsf(mismatch->witnesses, side)) >= 0;)
        if (js_side(panel, side)->engine->preference >
            js_side(panel, mismatch->odd)->engine->preference)
            sides |= 1U << side;
    return sides;
}

/* Young engines often share a bug. So against the most trusted engine a majority does not count,
 * and against a mature one, with a JIT, it must hold without those that are trusted less. */
bool js_is_decided(const Panel *panel, const Mismatch *mismatch) {
    int needed = js_engine_has_tiers(js_side(panel, mismatch->odd)->engine) ? 2 : 1;
    return mismatch->has_majority &&
           __builtin_popcount(mismatch->witnesses & ~js_less_trusted(panel, mismatch)) >= needed;
}

static bool stopped_short(const Results *results, const Mismatch *mismatch, int side) {
    return !mismatch->difference.lines[side].start &&
           results->outcomes[side ? mismatch->witness : mismatch->odd].end != END_CLEAN;
}

/* Returns whether the values matter. Beside an error, whatever the other side prints will do. */
static bool append_way(const Panel *panel, const Results *results, const Mismatch *mismatch,
                       GString *text) {
    g_autofree char *actual = js_difference_kind(&mismatch->difference, 0);
    g_autofree char *expected = js_difference_kind(&mismatch->difference, 1);
    if (mismatch->only_ends)
        g_string_append(text, threw(panel, results, mismatch->odd) ? "throws" : "does not throw");
    else if (stopped_short(results, mismatch, 0) || stopped_short(results, mismatch, 1))
        g_string_append(text, stopped_short(results, mismatch, 0) ? "stops short" : "goes on");
    else if (js_difference_is_error(&mismatch->difference, 0))
        g_string_append_printf(text, "throws %s", actual);
    else if (js_difference_is_error(&mismatch->difference, 1))
        g_string_append_printf(text, "does not throw %s", expected);
    else {
        g_string_append_printf(text, "prints %s for %s", actual, expected);
        return true;
    }
    return false;
}

/* Between engines much may differ, so the very values are held while text is cut. Within one
 * engine little may, and their kinds, which are in the key, leave more to cut. */
static void charge(const Panel *panel, const Results *results, const Mismatch *mismatch,
                   Verdict *verdict) {
    verdict->kind = VERDICT_MISMATCH;
    verdict->family = g_quark_from_string(results->implementations[mismatch->odd]->name);
    verdict->sides = mismatch->witnesses | 1U << mismatch->odd;
    if (js_is_decided(panel, mismatch)) verdict->odd_sides = 1U << mismatch->odd;
    g_string_printf(verdict->key, "%s, against %s, ", results->implementations[mismatch->odd]->name,
                    mismatch->has_majority ? "the others"
                                           : results->implementations[mismatch->witness]->name);
    bool is_of_values = append_way(panel, results, mismatch, verdict->key);
    if (results->test->settings.modern) g_string_append(verdict->detail, "modern\n");
    Printed expected = mismatch->difference.tokens[1];
    /* A shell without realms may still know a name whose declaration was cut. */
    if (mismatch->across_engines && expected.size &&
        memmem(expected.start, expected.size, "ReferenceError", strlen("ReferenceError")))
        g_string_append(verdict->detail, "undeclared\n");
    for (int side = 0; mismatch->across_engines && is_of_values && side < 2; side++) {
        Printed token = mismatch->difference.tokens[side];
        g_string_append_len(verdict->detail, token.start, (gssize)MIN(token.size, DETAIL_LONGEST));
        g_string_append_c(verdict->detail, '\n');
    }
}

void js_compare(const Panel *panel, const Results *results, Verdict *verdict) {
    if (verdict->kind != VERDICT_OK) {
        js_suspect_runaway(panel, results, verdict);
        return;
    }
    if (js_suspect_exit(panel, results, verdict) || !results->test->comparable) return;
    verdict->tallies[0] = 1;
    Mismatch mismatch;
    if (!js_mismatch_find(&mismatch, panel, results)) {
        if (results->test->foreign && !results->sought)
            verdict->unjudged = js_why_unjudged(panel, results);
        return;
    }
    const char *reason = js_excuse(panel, results, &mismatch);
    if (reason)
        verdict_give_up(verdict, "it %s", reason);
    else
        charge(panel, results, &mismatch, verdict);
}
