#include "triage/failure.h"

#include "lang/language.h"

static Failure *new_empty(GPtrArray *implementations) {
    Failure *failure = g_new(Failure, 1);
    *failure = (Failure){case_blank(), verdict_blank(),
                         .implementations = g_ptr_array_ref(implementations)};
    return failure;
}

Failure *failure_new(const Case *test, const Verdict *verdict, GPtrArray *implementations) {
    Failure *failure = new_empty(implementations);
    case_copy(&failure->test, test);
    verdict_copy(&failure->verdict, verdict);
    return failure;
}

Failure *failure_of_unfinished(Finding *finding, GPtrArray *implementations) {
    Failure *failure = new_empty(implementations);
    case_as_found(&failure->test, finding);
    if (finding->evidence.symptom) g_string_assign(failure->verdict.key, finding->evidence.symptom);
    for (VerdictKind kind = VERDICT_CRASH; kind <= VERDICT_MEMORY; kind++)
        if (g_str_equal(verdict_name(kind), finding->kind)) failure->verdict.kind = kind;
    failure->verdict.runaway = finding->evidence.proof == PROOF_RUNAWAY;
    failure->verdict.left = finding->evidence.proof == PROOF_EXIT;
    failure->unfinished = finding;
    return failure;
}

void failure_free(Failure *failure) {
    case_clear(&failure->test);
    verdict_clear(&failure->verdict);
    tree_clear(&failure->tree);
    g_ptr_array_unref(failure->implementations);
    g_clear_pointer(&failure->history, g_ptr_array_unref);
    g_clear_pointer(&failure->as_found, finding_free);
    g_clear_pointer(&failure->unfinished, finding_free);
    g_free(failure);
}
