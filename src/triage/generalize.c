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

/* Of two with as many parts either would do, so long as it is always the same one. */
static bool has_fewer_parts(const Syntax *syntax, const GString *text, const GString *other) {
    g_auto(Parts) ours = syntax->list_parts(text), theirs = syntax->list_parts(other);
    guint count = g_strv_length(ours.all), its_count = g_strv_length(theirs.all), i = 0;
    if (count != its_count) return count < its_count;
    while (i < count && g_str_equal(ours.all[i], theirs.all[i])) i++;
    return i < count && words_compare(&ours.all[i], &theirs.all[i]) < 0;
}

/* Takes the first way of showing the bug that needs fewer parts. */
static bool observe_earlier(Oracle *oracle, GString *text) {
    const Syntax *syntax = syntax_of(oracle);
    g_auto(Edits) edits = edits_blank();
    g_autoptr(GString) candidate = g_string_new("");
    g_auto(Verdict) held = verdict_blank();
    verdict_copy(&held, &oracle->verdict);
    syntax->propose_observers(text, &edits);
    for (size_t i = 0, tries = 0; i < edits_count(&edits) && tries < OBSERVERS_TRIED; i++) {
        edits_apply_proposal(&edits, i, text, candidate);
        if (g_string_equal(candidate, text) ||
            oracle_follow(oracle, candidate, LATITUDE_ANY_WAY) != INTEREST_YES)
            continue;
        tries++;
        reduce_again(oracle, candidate);
        if (has_fewer_parts(syntax, candidate, text)) {
            text_assign(text, candidate);
            return true;
        }
        verdict_copy(&oracle->verdict, &held);
    }
    return false;
}

static void swap_verdicts(Oracle *oracle, NormalForm *normal) {
    Verdict held = oracle->verdict;
    oracle->verdict = normal->verdict;
    normal->verdict = held;
}

NormalForm *generalize_case(Oracle *oracle) {
    GString *text = g_string_new_len(oracle->test.text->str, (gssize)oracle->test.text->len);
    NormalForm *normal = g_new(NormalForm, 1);
    *normal = (NormalForm){text, verdict_blank()};
    verdict_copy(&normal->verdict, &oracle->verdict);
    for (int round = 0, changes = 1; round < ROUNDS_MAX && changes; round++) {
        reduce_again(oracle, text);
        while (oracle->verdict.family && observe_earlier(oracle, text)) continue;
        g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (changes = 0; make_plainer(oracle, text, tried);) changes++;
    }
    swap_verdicts(oracle, normal);
    return normal;
}

void generalize_verify(Oracle *oracle, NormalForm *normal) {
    GString *reduced = oracle->test.text;
    if (g_string_equal(normal->text, reduced)) return;
    oracle->test.text = normal->text;
    swap_verdicts(oracle, normal);
    bool stands = oracle_glimpse(oracle);
    swap_verdicts(oracle, normal);
    oracle->test.text = reduced;
    if (!stands) text_assign(normal->text, reduced);
}

void normal_form_free(NormalForm *normal) {
    g_string_free(normal->text, TRUE);
    verdict_clear(&normal->verdict);
    g_free(normal);
}

static void add_clue(Finding *finding, const char *kind, const char *value) {
    g_autofree char *clue = g_strconcat(kind, ": ", value, NULL);
    words_add(&finding->evidence.clues, clue);
}

/* Plain code has too few parts to tell two bugs apart, so there the whole text counts. */
void generalize_finding(Finding *finding, const Syntax *syntax, const GString *text) {
    Evidence *evidence = &finding->evidence;
    g_auto(Parts) parts = syntax->list_parts(text);
    bool is_plain = !*parts.calls && !*parts.telling && g_strv_length(parts.all) < PARTS_FEWEST;
    for (GStrv part = parts.telling; *part; part++) add_clue(finding, finding->key, *part);
    evidence->normal_form = g_strndup(text->str, NORMAL_FORM_KEPT);
    evidence->party = is_plain ? NULL : g_strdup(finding->key);
    evidence->parts = g_steal_pointer(&parts.all);
    evidence->calls = g_steal_pointer(&parts.calls);
    finding_rename(finding,
                   is_plain ? g_strconcat(finding->key, ": ", text->str, NULL)
                            : evidence_key(evidence->party, evidence->parts),
                   NULL);
    finding->needs_parts = false;
}

static bool is_cured_by(Oracle *oracle, const Finding *finding, size_t side, const char *flag) {
    const Panel *panel = trial_panel(oracle->trial);
    g_autoptr(GPtrArray) sides = panel_with_flags(panel, finding->evidence.flags);
    words_add(&((Implementation *)sides->pdata[side])->flags, flag);
    g_autoptr(Trial) trial = trial_new(panel, sides);
    return oracle_is_cured_on(oracle, trial);
}

void generalize_find_remedies(Oracle *oracle, Finding *finding) {
    const Panel *panel = trial_panel(oracle->trial);
    if (!panel->language->list_remedies || oracle->verdict.kind != VERDICT_MISMATCH ||
        finding->flaky)
        return;
    for (int side = -1; (side = g_bit_nth_lsf(oracle->verdict.sides, side)) >= 0;) {
        g_auto(GStrv) remedies = panel->language->list_remedies(panel, &oracle->verdict, side);
        for (GStrv flag = remedies; flag && *flag && !oracle_is_closing(oracle); flag++)
            if (is_cured_by(oracle, finding, side, *flag))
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
