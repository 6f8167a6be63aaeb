/* What may differ without a bug. These excuses are read off the outcomes; audit.c has those that
 * take an experiment. */
#include <string.h>

#include "lang/js/compare/compare.h"

enum { DRIVER_OUTPUT_LIMIT = 1 << 20 };

static Printed printed_by(const Panel *panel, const Results *results, size_t side) {
    return js_printed(js_side(panel, side)->engine, &results->outcomes[side]);
}

static bool holds(Printed text, const char *words) {
    return text.size && memmem(text.start, text.size, words, strlen(words));
}

/* The report is in the log, or after the output. */
bool js_complains(const Panel *panel, const Results *results, size_t side, const GRegex *regex) {
    const Outcome *outcome = &results->outcomes[side];
    if (outcome->end == END_CLEAN) return false;
    Printed printed = printed_by(panel, results, side);
    return g_regex_match(regex, printed.start + printed.size, 0, NULL) ||
           g_regex_match(regex, outcome->log->str, 0, NULL);
}

static bool complains_of(const Panel *panel, const Results *results, size_t side,
                         const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return js_complains(panel, results, side, regex);
}

/* In the engine's own words, which the case does not have to hand. */
static bool tells_of_limit(const Engine *engine, const Case *test, Printed hint) {
    g_autofree char *line = g_strndup(hint.start, hint.size);
    const char *text = line + strlen(JS_EXHAUSTION_MARK), *colon = strstr(text, ": ");
    return !strstr(test->text->str, colon ? colon + 2 : text) &&
           (g_regex_match(engine->limits[LIMIT_STACK], text, G_REGEX_MATCH_ANCHORED, NULL) ||
            g_regex_match(engine->limits[LIMIT_SIZE], text, G_REGEX_MATCH_ANCHORED, NULL));
}

/* What comes after the line that differs cannot be its cause. */
static bool was_exhausted(const Panel *panel, const Results *results, size_t side, size_t last) {
    if (results->outcomes[side].end == END_EXHAUSTED) return true;
    Printed rest = printed_by(panel, results, side);
    for (size_t compared = 0; rest.size && compared <= last;) {
        Printed line = js_take_line(&rest);
        if (!js_is_exhaustion_hint(line))
            compared++;
        else if (tells_of_limit(js_side(panel, side)->engine, results->test, line))
            return true;
    }
    return false;
}

static const char *excuse_side(const Panel *panel, const Results *results, const Mismatch *mismatch,
                               size_t side) {
    const Outcome *outcome = &results->outcomes[side];
    if (outcome->end == END_EXHAUSTED && outcome->output->len > DRIVER_OUTPUT_LIMIT)
        return "prints more than a persistent process may";
    if (was_exhausted(panel, results, side, mismatch->difference.line)) return JS_EXHAUSTED;
    if (outcome->end == END_DIED) return "asks its shell to exit";
    if (!results->test->foreign || !mismatch->across_engines) return NULL;
    return complains_of(panel, results, side, "ReferenceError")
               ? "uses a global that not every engine has"
               : NULL;
}

static bool is_ill_formed(Printed token) {
    return token.size &&
           (!g_utf8_validate_len(token.start, token.size, NULL) || holds(token, "\uFFFD"));
}

/* Where old engines outvote a new one, it is as a rule the standard that changed. */
static bool is_between_editions(const Panel *panel, const Mismatch *mismatch) {
    for (int side = -1; (side = g_bit_nth_lsf(mismatch->witnesses, side)) >= 0;)
        if (!js_side(panel, side)->engine->is_es5) return false;
    return mismatch->has_majority && !js_side(panel, mismatch->odd)->engine->is_es5;
}

const char *js_excuse(const Panel *panel, const Results *results, const Mismatch *mismatch) {
    const Case *test = results->test;
    const char *reason = excuse_side(panel, results, mismatch, mismatch->odd);
    if (reason || (reason = excuse_side(panel, results, mismatch, mismatch->witness)))
        return reason;
    if (strstr(test->text->str, "Float") && js_difference_is_nan_bits(&mismatch->difference))
        return "prints the bits of a NaN";
    if (mismatch->across_engines && (is_ill_formed(mismatch->difference.tokens[0]) ||
                                     is_ill_formed(mismatch->difference.tokens[1])))
        return "prints a surrogate or a NUL, which shells write in different ways";
    if (!test->foreign && is_between_editions(panel, mismatch))
        return "prints one thing by ES5 and another by later editions";
    if (!test->foreign && mismatch->voters > 2 && !mismatch->has_majority)
        return "gets another answer from every engine";
    return NULL;
}

bool js_rejects_syntax(const Panel *panel, const Results *results, size_t side) {
    return results->outcomes[side].end == END_SYNTAX_ERROR ||
           complains_of(panel, results, side, "SyntaxError");
}

const char *js_why_unjudged(const Panel *panel, const Results *results) {
    const char *missing =
        "(?i)can('t|not| not) (open|find|load)|could not (open|load)|no such file";
    unsigned ran = 0, failed = 0, rejected = 0, lost = 0;
    for (size_t side = 0; side < results->count; side++) {
        End end = results->outcomes[side].end;
        if (end == END_SKIPPED) continue;
        bool is_silent = end != END_CLEAN && !printed_by(panel, results, side).size;
        ran++;
        failed += is_silent;
        rejected += is_silent && complains_of(panel, results, side, "SyntaxError");
        lost += complains_of(panel, results, side, missing);
    }
    if (rejected == ran) return "it is a syntax error on every side";
    if (lost == ran) return "it loads a file that is not there";
    if (failed == ran) return "it throws on every side before it prints anything";
    const JsSetup *setup = panel->state;
    return ran == 1 && setup->wanted.compare_tiers
               ? "it did not crash, but one side has nothing to compare with; add a target with "
                 "-t, or pass --no-compare-jit to look only for crashes"
               : NULL;
}
