/* Each side is held against its reference within the engine, and then the engines against each
 * other. Only what a case prints is compared, and only up to the first line that differs. */
#include "lang/js/compare.h"

#include <string.h>

enum { DETAIL_LONGEST = 60, HANG_RATIO = 40 };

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

static bool holds(Printed text, const char *words) {
    return text.size && memmem(text.start, text.size, words, strlen(words));
}

/* Whether the report of an uncaught error, in the log or after the output, matches. */
static bool complains(const Panel *panel, const Hearing *hearing, size_t side,
                      const char *pattern) {
    const Outcome *outcome = &hearing->outcomes[side];
    if (outcome->end == END_CLEAN) return false;
    Printed printed = printed_by(panel, hearing, side);
    GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;
    return g_regex_match_simple(pattern, printed.start + printed.size, flags, 0) ||
           g_regex_match_simple(pattern, outcome->log->str, flags, 0);
}

static bool was_exhausted(const Panel *panel, const Hearing *hearing, size_t side) {
    return hearing->outcomes[side].end == END_EXHAUSTED ||
           holds(printed_by(panel, hearing, side), JS_EXHAUSTED) ||
           complains(panel, hearing, side, JS_EXHAUSTION);
}

static bool lacks_the_language(const Panel *panel, const Hearing *hearing, size_t side) {
    return hearing->outcomes[side].end == END_SYNTAX_ERROR ||
           complains(panel, hearing, side, "SyntaxError|ReferenceError");
}

static bool is_ill_formed(Printed token) {
    return token.size &&
           (!g_utf8_validate_len(token.start, token.size, NULL) || holds(token, "\uFFFD"));
}

/* Where old engines outvote a new one, it is as a rule the standard that changed. */
static bool is_between_editions(const Panel *panel, const Dispute *dispute) {
    for (int side = -1; (side = g_bit_nth_lsf(dispute->witnesses, side)) >= 0;)
        if (!js_side(panel, side)->engine->is_es5) return false;
    return dispute->has_majority && !js_side(panel, dispute->odd)->engine->is_es5;
}

/* Why a dispute is no finding, as words that follow "it"; NULL if it is one. */
static const char *excuse(const Panel *panel, const Hearing *hearing, const Dispute *dispute) {
    const Case *test = hearing->test;
    if (was_exhausted(panel, hearing, dispute->odd) ||
        was_exhausted(panel, hearing, dispute->witness))
        return JS_EXHAUSTED;
    if (strstr(test->text->str, "Float") && js_difference_is_nan_bits(&dispute->difference))
        return "prints the bits of a NaN";
    if (dispute->across_engines && (is_ill_formed(dispute->difference.tokens[0]) ||
                                    is_ill_formed(dispute->difference.tokens[1])))
        return "prints a surrogate or a NUL, which shells write in different ways";
    if (test->foreign && dispute->across_engines &&
        (lacks_the_language(panel, hearing, dispute->odd) ||
         lacks_the_language(panel, hearing, dispute->witness)))
        return "uses syntax or a global that not every engine has";
    if (!test->foreign && is_between_editions(panel, dispute))
        return "prints one thing by ES5 and another by later editions";
    if (!test->foreign && dispute->voters > 2 && !dispute->has_majority)
        return "gets another answer from every engine";
    return hearing->fresh ? js_audit(panel, hearing, dispute) : NULL;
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
    /* A shell without realms may still know a name whose declaration was cut. */
    if (dispute->across_engines && holds(dispute->difference.tokens[1], "ReferenceError"))
        g_string_append(verdict->detail, "undeclared\n");
    for (int side = 0; dispute->across_engines && is_of_values && side < 2; side++) {
        Printed token = dispute->difference.tokens[side];
        g_string_append_len(verdict->detail, token.start, (gssize)MIN(token.size, DETAIL_LONGEST));
        g_string_append_c(verdict->detail, '\n');
    }
}

/* A case that is slow everywhere is the generator's fault; one that hangs only the JIT is not. */
static void charge_hang(const Panel *panel, const Hearing *hearing, Verdict *verdict) {
    for (size_t side = 0; side < hearing->count && !verdict->key->len; side++) {
        int reference = js_side(panel, side)->reference;
        if (js_side(panel, side)->kind != SIDE_MAIN || reference < 0) continue;
        const Outcome *quick = &hearing->outcomes[reference];
        if (hearing->outcomes[side].end != END_HUNG || quick->end != END_CLEAN) continue;
        if (!hearing->fresh && quick->microseconds > panel->limits.timeout / HANG_RATIO) continue;
        verdict->sides = 1U << side | 1U << reference;
        g_string_printf(verdict->key, "%s JIT never ends", js_side(panel, side)->engine->name);
    }
}

void js_compare(const Panel *panel, const Hearing *hearing, Verdict *verdict) {
    if (hearing->test->comparable && verdict->kind == VERDICT_HANG)
        charge_hang(panel, hearing, verdict);
    if (!hearing->test->comparable || verdict->kind != VERDICT_OK) return;
    verdict->tallies[0] = 1;
    Dispute dispute;
    if (!js_dispute_find(&dispute, panel, hearing)) return;
    const char *reason = excuse(panel, hearing, &dispute);
    if (reason) {
        verdict->kind = VERDICT_INCONCLUSIVE;
        g_string_printf(verdict->detail, "it %s", reason);
    } else {
        charge(panel, hearing, &dispute, verdict);
    }
}
