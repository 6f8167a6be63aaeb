#include "triage/generalize.h"

#include "base/text.h"
#include "base/words.h"
#include "reduce/reduce.h"

enum { ROUNDS_MAX = 4 };

static const Syntax *syntax_of(const Oracle *oracle) {
    return trial_panel(oracle->trial)->language->syntax;
}

/* Makes the first edit that keeps the failure. `tried` has the candidates that did not. */
static bool make_plainer(Oracle *oracle, GString *text, GHashTable *tried) {
    g_auto(Edits) edits = edits_blank();
    g_autoptr(GString) candidate = g_string_new("");
    syntax_of(oracle)->propose_plainer(text, &edits);
    for (size_t i = 0; i < edits_count(&edits); i++) {
        edits_apply_proposal(&edits, i, text, candidate);
        if (!g_hash_table_add(tried, g_strdup(candidate->str))) continue;
        Interest interest = oracle_test_symptom(oracle, 0, candidate);
        if (interest == INTEREST_NO) continue;
        if (interest == INTEREST_YES) text_assign(text, candidate);
        return interest == INTEREST_YES;
    }
    return false;
}

GString *generalize_case(Oracle *oracle) {
    const Syntax *syntax = syntax_of(oracle);
    if (!syntax->propose_plainer) return NULL;
    GString *text = g_string_new_len(oracle->test.text->str, (gssize)oracle->test.text->len);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reducer reducer = {
        .syntax = syntax, .quick = true, .test = oracle_test_symptom, .context = oracle};
    for (int round = 0, changes = 1; round < ROUNDS_MAX && changes; round++) {
        reduce_text(&reducer, text);
        for (changes = 0; make_plainer(oracle, text, tried);) changes++;
    }
    return text;
}

static void add_clue(Finding *finding, char *const *words) {
    if (!words || !*words) return;
    g_autofree char *list = g_strjoinv(" ", (GStrv)words);
    g_autofree char *clue = g_strconcat(finding->evidence.party, ": ", list, NULL);
    words_add(&finding->evidence.clues, clue);
}

/* Plain code has too few parts to tell two bugs apart, so there the whole text counts. */
void generalize_finding(Finding *finding, const Syntax *syntax, const GString *text) {
    if (!finding->needs_parts || !syntax->list_parts) return;
    g_auto(GStrv) named = NULL;
    GStrv parts = finding->evidence.parts = syntax->list_parts(text, &named);
    g_autofree char *list = g_strjoinv(", ", parts);
    bool is_plain = !*named && g_strv_length(parts) < 2;
    finding->evidence.party = g_strdup(finding->key);
    add_clue(finding, *named ? named : parts);
    finding_set_key(finding, g_strconcat(finding->key, ": ", is_plain ? text->str : list, NULL));
    finding->needs_parts = false;
}

static bool is_cured_by(Oracle *oracle, const Trial *trial, size_t side, const char *flag) {
    g_autoptr(GPtrArray) flags = trial_flags(trial);
    words_add((GStrv *)&flags->pdata[side], flag);
    g_autoptr(GPtrArray) sides = panel_with_flags(trial_panel(trial), flags);
    g_autoptr(Trial) varied = trial_new(trial_panel(trial), sides);
    return oracle_is_cured_on(oracle, varied);
}

void generalize_find_remedies(Oracle *oracle, Trial *trial, Finding *finding) {
    const Panel *panel = trial_panel(trial);
    if (!panel->language->list_remedies || oracle->verdict.kind != VERDICT_MISMATCH ||
        finding->flaky)
        return;
    for (int side = -1; (side = g_bit_nth_lsf(oracle->verdict.sides, side)) >= 0;) {
        g_auto(GStrv) remedies = panel->language->list_remedies(panel, &oracle->verdict, side);
        for (GStrv flag = remedies; flag && *flag && !oracle_is_closing(oracle); flag++)
            if (is_cured_by(oracle, trial, side, *flag))
                words_add(&finding->evidence.cured_by, *flag);
    }
    add_clue(finding, finding->evidence.cured_by);
}

GString *generalize_without(const Syntax *syntax, const GString *text, const char *part) {
    g_auto(Edits) edits = edits_blank();
    GString *result = g_string_new("");
    syntax->propose_without(text, part, &edits);
    edits_apply_proposal(&edits, 0, text, result);
    return result;
}

bool generalize_needs_parts(Oracle *oracle, char *const *parts) {
    const Syntax *syntax = syntax_of(oracle);
    if (!syntax->list_parts) return true;
    g_auto(GStrv) present = syntax->list_parts(oracle->test.text, NULL);
    for (char *const *part = parts; part && *part; part++) {
        if (!words_contain(present, *part)) return false;
        g_autoptr(GString) without = generalize_without(syntax, oracle->test.text, *part);
        if (oracle_test_symptom(oracle, 0, without) != INTEREST_NO) return false;
    }
    return parts && *parts;
}
