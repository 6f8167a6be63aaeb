#include "campaign/suspect.h"

#include "lang/language.h"

static Suspect *new_empty(GPtrArray *implementations) {
    Suspect *suspect = g_new(Suspect, 1);
    *suspect = (Suspect){case_blank(), verdict_blank(),
                         .implementations = g_ptr_array_ref(implementations)};
    return suspect;
}

Suspect *suspect_new(const Case *test, const Verdict *verdict, GPtrArray *implementations) {
    Suspect *suspect = new_empty(implementations);
    case_copy(&suspect->test, test);
    verdict_copy(&suspect->verdict, verdict);
    return suspect;
}

Suspect *suspect_of_unfinished(Finding *finding, GPtrArray *implementations) {
    Suspect *suspect = new_empty(implementations);
    case_as_found(&suspect->test, finding);
    g_string_assign(suspect->verdict.key, json_text_at(finding->details, "coarse_key"));
    for (VerdictKind kind = VERDICT_CRASH; kind <= VERDICT_MEMORY; kind++)
        if (g_str_equal(verdict_name(kind), finding->kind)) suspect->verdict.kind = kind;
    const char *proof = json_text_at(finding->details, "proof");
    suspect->verdict.runaway = g_str_equal(proof, "runaway");
    suspect->verdict.left = g_str_equal(proof, "exit");
    suspect->unfinished = finding;
    return suspect;
}

void suspect_free(Suspect *suspect) {
    case_clear(&suspect->test);
    verdict_clear(&suspect->verdict);
    tree_clear(&suspect->tree);
    g_ptr_array_unref(suspect->implementations);
    g_clear_pointer(&suspect->history, g_ptr_array_unref);
    g_clear_pointer(&suspect->as_found, finding_free);
    g_clear_pointer(&suspect->unfinished, finding_free);
    g_free(suspect);
}
