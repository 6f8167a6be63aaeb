#include "triage/generalize.h"

#include "base/text.h"
#include "base/words.h"
#include "reduce/reduce.h"

enum { ROUNDS_MAX = 4, OBSERVERS_TRIED = 6, PARTS_FEWEST = 3, NORMAL_FORM_KEPT = 2000 };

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
        Interest interest = oracle_follow(oracle, candidate, LATITUDE_ANY_VALUES);
        if (interest == INTEREST_NO) continue;
        if (interest == INTEREST_YES) text_assign(text, candidate);
        return interest == INTEREST_YES;
    }
    return false;
}

static Interest test_symptom(void *oracle, G_GNUC_UNUSED unsigned lane, const GString *text) {
    return oracle_follow(oracle, text, LATITUDE_ANY_VALUES);
}

static void reduce_again(Oracle *oracle, GString *text) {
    Reducer reducer = {
        .syntax = syntax_of(oracle), .quick = true, .test = test_symptom, .context = oracle};
    reduce_text(&reducer, text);
}

static guint count_parts(const Syntax *syntax, const GString *text) {
    g_auto(Parts) parts = syntax->list_parts(text);
    return g_strv_length(parts.all);
}

/* Takes the first way of showing the bug that needs fewer parts. */
static bool observe_earlier(Oracle *oracle, GString *text) {
    const Syntax *syntax = syntax_of(oracle);
    g_auto(Edits) edits = edits_blank();
    g_autoptr(GString) candidate = g_string_new("");
    g_auto(Verdict) held = verdict_blank();
    verdict_copy(&held, &oracle->verdict);
    syntax->propose_observers(text, &edits);
    guint count = count_parts(syntax, text);
    for (size_t i = 0, tries = 0; i < edits_count(&edits) && tries < OBSERVERS_TRIED; i++) {
        edits_apply_proposal(&edits, i, text, candidate);
        if (g_string_equal(candidate, text) ||
            oracle_follow(oracle, candidate, LATITUDE_ANY_WAY) != INTEREST_YES)
            continue;
        tries++;
        reduce_again(oracle, candidate);
        if (count_parts(syntax, candidate) < count) {
            text_assign(text, candidate);
            return true;
        }
        verdict_copy(&oracle->verdict, &held);
    }
    return false;
}

/* An edit may have led to something that is allowed to differ, which only a control can tell. */
static bool stands(Oracle *oracle, GString *text) {
    GString *own = oracle->test.text;
    oracle->test.text = text;
    bool shows = g_string_equal(text, own) || oracle_glimpse(oracle);
    oracle->test.text = own;
    return shows;
}

GString *generalize_case(Oracle *oracle) {
    const GString *reduced = oracle->test.text;
    GString *text = g_string_new_len(reduced->str, (gssize)reduced->len);
    g_auto(Verdict) held = verdict_blank();
    verdict_copy(&held, &oracle->verdict);
    for (int round = 0, changes = 1; round < ROUNDS_MAX && changes; round++) {
        reduce_again(oracle, text);
        while (oracle->verdict.family && observe_earlier(oracle, text)) continue;
        g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (changes = 0; make_plainer(oracle, text, tried);) changes++;
    }
    if (!stands(oracle, text)) text_assign(text, reduced);
    verdict_copy(&oracle->verdict, &held);
    return text;
}

static void add_clue(Finding *finding, const char *kind, const char *value) {
    g_autofree char *clue = g_strconcat(kind, ": ", value, NULL);
    words_add(&finding->evidence.clues, clue);
}

/* Plain code has too few parts to tell two bugs apart, so there the whole text counts. */
void generalize_finding(Finding *finding, const Syntax *syntax, const GString *text) {
    Evidence *evidence = &finding->evidence;
    g_auto(Parts) parts = syntax->list_parts(text);
    bool is_plain = !*parts.built_ins && !*parts.telling && g_strv_length(parts.all) < PARTS_FEWEST;
    for (GStrv part = parts.telling; *part; part++) add_clue(finding, finding->key, *part);
    evidence->normal_form = g_strndup(text->str, NORMAL_FORM_KEPT);
    evidence->party = is_plain ? NULL : g_strdup(finding->key);
    evidence->parts = g_steal_pointer(&parts.all);
    evidence->built_ins = g_steal_pointer(&parts.built_ins);
    finding_rename(finding,
                   is_plain ? g_strconcat(finding->key, ": ", text->str, NULL)
                            : evidence_key(evidence->party, evidence->parts),
                   NULL);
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
    if (!finding->evidence.cured_by) return;
    g_autofree char *cures = g_strjoinv(" ", finding->evidence.cured_by);
    add_clue(finding, "cured by", cures);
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
    g_auto(Parts) present = syntax->list_parts(oracle->test.text);
    for (char *const *part = parts; part && *part; part++) {
        if (!words_contain(present.all, *part)) return false;
        g_autoptr(GString) without = generalize_without(syntax, oracle->test.text, *part);
        if (oracle_test_text(oracle, 0, without) != INTEREST_NO) return false;
    }
    return parts && *parts;
}
