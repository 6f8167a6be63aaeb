/* What a campaign adds to a repro: the choice tree, and all that the buckets know. */
#include "campaign/examine.h"

#include "base/stop.h"
#include "base/text.h"
#include "triage/earlier.h"
#include "triage/generalize.h"
#include "triage/repro.h"

typedef struct {
    Repro repro;
    Buckets *buckets;
    Scheduler *scheduler;
    Tree tree, variant; /* the second is that of the latest vary(), if any */
    Case rendered;
} Examiner;

static Rendering render(void *context, const Tree *source, Tree *record) {
    Examiner *examiner = context;
    Rendering rendering =
        scheduler_replay(examiner->scheduler, source, &examiner->rendered, record);
    examiner->rendered.tree = record;
    return rendering;
}

static Interest test_rendered(void *context) {
    Examiner *examiner = context;
    return oracle_offer_generated(&examiner->repro.oracle, &examiner->rendered);
}

static bool vary(void *context, Case *variant) {
    Examiner *examiner = context;
    if (!scheduler_redraw(examiner->scheduler, &examiner->repro.failure->tree, &examiner->rendered,
                          &examiner->variant))
        return false;
    case_copy(variant, &examiner->rendered);
    return true;
}

/* To be made by the same rules as a known bug is a hint. To need its essential parts is evidence.
 */
static bool shrink_tree(void *context, Oracle *oracle) {
    Examiner *examiner = context;
    const Failure *failure = examiner->repro.failure;
    tree_copy(&examiner->tree, examiner->repro.is_varied ? &examiner->variant : &failure->tree);
    if (examiner->tree.count)
        tree_shrink(&examiner->tree, &(Shrinker){render, test_rendered, examiner});
    if (oracle->mode != EXEC_PERSISTENT) return true;
    g_auto(GStrv) parts = buckets_parts_of_lookalike(examiner->buckets, failure, &examiner->tree);
    if (!parts || !generalize_needs_parts(oracle, parts)) return true;
    buckets_dismiss(examiner->buckets, failure, &examiner->tree);
    return false;
}

static bool is_known(void *context, const Finding *finding) {
    return !buckets_lacks(((Examiner *)context)->buckets, finding);
}

static void set_original(Finding *finding, const Failure *failure) {
    const Finding *earlier = failure->unfinished;
    g_bytes_unref(finding->original);
    g_free(finding->original_settings);
    finding->original = earlier ? g_bytes_ref(earlier->original)
                                : g_bytes_new(failure->test.text->str, failure->test.text->len);
    finding->original_settings = earlier ? g_strdup(earlier->original_settings)
                                         : case_settings_to_words(&failure->test.settings);
}

/* A wild pointer may give a bare signal here and an assertion there, which is the better report.
 * That one is incidental, and so is not given up for a third. */
static bool crashes_otherwise(Repro *repro) {
    Oracle *oracle = &repro->oracle;
    if (repro->failure->is_incidental || repro->failure->verdict.at_exit) return false;
    case_copy(&oracle->test, &repro->failure->test);
    return !oracle_glimpse(oracle) && oracle->latest.kind == VERDICT_CRASH && !oracle->latest.left;
}

/* A crash that will not repeat did happen all the same. One at an exit may be the doing of the
 * driver, unless it is a leak, and then all that is known is that some case made it. But nothing
 * can show that a baseline is without it, unless it only lacked the time to repeat. */
static Finding *take_as_found(Repro *repro) {
    Failure *failure = repro->failure;
    Finding *finding = failure->as_found;
    bool may_be_old = trial_panel(repro->oracle.trial)->baseline && !stop_overdue();
    if (!finding || repro->oracle.latest.set_aside || may_be_old ||
        (failure->verdict.at_exit && !failure->verdict.leaks))
        return NULL;
    if (evidence_is_bare_signal(&finding->evidence) && crashes_otherwise(repro)) return NULL;
    if (failure->verdict.at_exit && failure->history) {
        earlier_cases_join(failure, trial_panel(repro->oracle.trial), &failure->test);
        set_original(finding, failure);
        g_bytes_unref(finding->reduced);
        finding->reduced = g_bytes_ref(finding->original);
    }
    /* Under the bare symptom it would stand for every later one, which may be traced. */
    if (finding->needs_parts && failure->verdict.at_exit)
        finding_rename(finding, g_strconcat(finding->key, ": untraced", NULL), NULL);
    finding->unfinished = stop_requested();
    return g_steal_pointer(&failure->as_found);
}

static const char *reason_for_dropping(const Repro *repro) {
    const Verdict *latest = &repro->oracle.latest;
    if (stop_overdue()) return text_intern(DROPPED_AT_THE_END);
    if (verdict_is_excused(latest)) return text_intern(latest->detail->str);
    const Verdict *first = &repro->failure->verdict;
    g_autofree char *reason = g_strdup_printf("the %s did not repeat in a fresh process",
                                              first->left ? "exit" : verdict_name(first->kind));
    return text_intern(reason);
}

static Finding *conclude(Examiner *examiner, Examination *result) {
    Repro *repro = &examiner->repro;
    Finding *finding = repro->failure->is_sample ? repro_recognize(repro) : repro_run(repro);
    if (finding) {
        finding->unfinished = !repro->finished || stop_overdue(); /* as was its naming, then */
        set_original(finding, repro->failure);
        return finding;
    }
    examiner->tree.count = 0;
    if ((finding = take_as_found(repro))) return finding;
    /* A runaway has been counted as a timeout. */
    if (repro->dismissed || repro->failure->verdict.runaway) return NULL;
    result->dropped = reason_for_dropping(repro);
    result->unconfirmed = !stop_requested() && !repro->oracle.latest.set_aside;
    return NULL;
}

bool examine_failure(Failure *failure, Shared *shared, Trial *trial, Scheduler *scheduler,
                     Examination *result, GError **error) {
    g_autoptr(Trial) own = NULL;
    if (failure->implementations != trial_implementations(trial))
        trial = own = trial_vary(trial, failure->implementations);
    Examiner examiner = {
        .buckets = shared->buckets, .scheduler = scheduler, .rendered = case_blank()};
    Repro *repro = &examiner.repro;
    repro_init(repro, failure, trial, 1);
    repro->hooks = (ReproHooks){
        .shrink = shrink_tree, .vary = vary, .is_known = is_known, .context = &examiner};
    repro->heeds_time = !shared->options->cases;
    repro->oracle.closing = &shared->closing;

    *result = (Examination){0};
    Finding *finding = conclude(&examiner, result);
    Fingerprint fingerprint = steering_fingerprint(scheduler_steering(scheduler), &examiner.tree);
    result->is_new = buckets_close(shared->buckets, failure, finding, fingerprint);
    if (result->is_new) steering_credit(scheduler_steering(scheduler), &failure->tree);
    result->identity_time = repro->identity_time;
    result->runs = repro->oracle.runs;
    result->cost = repro->oracle.spent;
    result->cpu_time = repro->oracle.cpu_time;
    if (case_runs_alone(&failure->test)) trial_restart(trial, failure->verdict.sides);

    bool succeeded = oracle_succeeded(&repro->oracle, error);
    repro_clear(repro);
    case_clear(&examiner.rendered);
    tree_clear(&examiner.tree);
    tree_clear(&examiner.variant);
    return succeeded;
}
