/* Most failures turn out to be known causes, so the quick persistent channel is tried first, and
 * fresh processes are spent only on what is new. When the two channels disagree, the whole
 * reduction is done in fresh processes. */
#include "campaign/triage.h"

#include "base/stop.h"
#include "base/text.h"
#include "campaign/earlier.h"
#include "reduce/reduce.h"

/* For each stage of a reduction. A crash is named by its stack however large its case, so on a slow
 * target its last few cuts are not worth minutes. */
enum { BUDGET = 4000, CRASH_BUDGET_TIME = 10 * G_USEC_PER_SEC };

typedef struct {
    Failure *failure;
    Buckets *buckets;
    Scheduler *scheduler;
    Oracle oracle;
    Tree tree;
    Case rendered;
    Case shrunk; /* before its text was cut */
    bool heeds_time, finished, dismissed;
    bool stalled; /* the case stopped showing where it was being reduced, so every cut failed */
    GError *error;
} Triage;

static Rendering render(void *context, const Tree *source, Tree *record) {
    Triage *triage = context;
    Rendering rendering = scheduler_replay(triage->scheduler, source, &triage->rendered, record);
    triage->rendered.tree = record;
    return rendering;
}

static Interest test_rendered(void *context) {
    Triage *triage = context;
    return oracle_offer_generated(&triage->oracle, &triage->rendered);
}

static void start_stage(Triage *triage) {
    Oracle *oracle = &triage->oracle;
    oracle->budget = oracle->spent + BUDGET;
    bool is_timed = triage->heeds_time && oracle->verdict.kind == VERDICT_CRASH;
    oracle->cpu_limit = is_timed ? oracle->cpu_time + CRASH_BUDGET_TIME : 0;
}

static void shrink_tree(Triage *triage) {
    Oracle *oracle = &triage->oracle;
    start_stage(triage);
    if (triage->tree.count) tree_shrink(&triage->tree, &(Shrinker){render, test_rendered, triage});
    case_copy(&triage->shrunk, &oracle->test);
}

static void reduce_text_and_settings(Triage *triage) {
    Oracle *oracle = &triage->oracle;
    start_stage(triage);
    /* What one candidate leaves in a shared process could stand in for what the next has lost. */
    oracle_drop_settings(oracle, true);
    Reducer reducer = {.syntax = trial_panel(oracle->trial)->language->syntax,
                       .quick = true,
                       .test = oracle_test_text,
                       .context = oracle};
    g_autoptr(GString) text = g_string_new_len(oracle->test.text->str, oracle->test.text->len);
    triage->finished = reduce_text(&reducer, text) || !oracle_is_closing(oracle);
    g_string_append_len(g_string_truncate(oracle->test.text, 0), text->str, text->len);
    oracle->budget = oracle->cpu_limit = 0;
    oracle_drop_settings(oracle, false);
    triage->stalled = oracle_test_text(oracle, 0, text) == INTEREST_NO;
}

/* The finding, if the persistent channel names a cause that needs no confirming. */
static Finding *recognise(Triage *triage, Trial *trial) {
    Oracle *oracle = &triage->oracle;
    if (oracle->mode != EXEC_PERSISTENT || oracle->verdict.kind == VERDICT_CRASH) return NULL;
    g_auto(Verdict) verdict = verdict_blank();
    if (!trial_explain(trial, &oracle->test, oracle->verdict.sides, &verdict, &triage->error) ||
        !verdict_is_like(&verdict, &oracle->verdict))
        return NULL;
    g_autoptr(Finding) finding =
        trial_finding(trial, &oracle->test, &verdict, (Reproduction){1, 1});
    return buckets_lacks(triage->buckets, finding) ? NULL : g_steal_pointer(&finding);
}

static Finding *name_on(Triage *triage, Trial *trial) {
    Finding *known = recognise(triage, trial);
    if (known || triage->error) return known;
    Oracle *oracle = &triage->oracle;
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate;
    return oracle_reproduce(oracle, trial, &verdict, &rate)
               ? trial_finding(trial, &oracle->test, &verdict, rate)
               : NULL;
}

static Finding *reduce_and_name(Triage *triage) {
    reduce_text_and_settings(triage);
    /* Flags are tried in fresh processes, where all tries would fail if the case does. */
    Oracle *oracle = &triage->oracle;
    bool is_crash = oracle->verdict.kind == VERDICT_CRASH && oracle->mode == EXEC_PERSISTENT;
    if (is_crash && !oracle_glimpse(oracle)) return name_on(triage, oracle->trial);
    g_autoptr(GPtrArray) fewer_flags = oracle_drop_flags(&triage->oracle);
    if (fewer_flags) {
        g_autoptr(Trial) trial = trial_vary(triage->oracle.trial, fewer_flags);
        g_autoptr(Finding) finding = name_on(triage, trial);
        if (triage->error || (finding && !finding->flaky)) return g_steal_pointer(&finding);
    }
    return name_on(triage, triage->oracle.trial);
}

static void start_over(Triage *triage) {
    case_copy(&triage->oracle.test, &triage->failure->test);
    verdict_copy(&triage->oracle.verdict, &triage->failure->verdict);
    tree_copy(&triage->tree, &triage->failure->tree);
}

/* If earlier cases are the cause, or part of it, they become the case. */
static bool shows_after_history(Triage *triage) {
    if (!earlier_cases_show(triage->failure, &triage->oracle) || !oracle_in_fresh(&triage->oracle))
        return false;
    case_copy(&triage->failure->test, &triage->oracle.test);
    triage->tree.count = 0;
    return true;
}

/* Takes up the shrunk case if that shows in fresh processes, else the failure as it came. */
static bool prepare_in_fresh(Triage *triage) {
    Oracle *oracle = &triage->oracle;
    if (triage->shrunk.text->len) {
        case_copy(&oracle->test, &triage->shrunk);
        if (oracle_in_fresh(oracle)) return true;
        start_over(triage);
    }
    if (!oracle_in_fresh(oracle) && !shows_after_history(triage)) return false;
    shrink_tree(triage);
    return true;
}

/* Most cases that meet a limit are only large or long, which one run of a bounded copy shows. */
static bool runs_away_when_bounded(Triage *triage) {
    Oracle *oracle = &triage->oracle;
    g_autoptr(GString) bounded = trial_panel(oracle->trial)->language->bound(oracle->test.text);
    g_string_append_len(g_string_truncate(oracle->test.text, 0), bounded->str,
                        (gssize)bounded->len);
    bool runs_away = oracle_in_persistent(oracle);
    case_copy(&oracle->test, &triage->failure->test);
    return runs_away;
}

/* Its proof needs a small case, so it is not looked for in fresh processes until it has one. */
static Finding *examine_runaway(Triage *triage) {
    if (!runs_away_when_bounded(triage)) return NULL;
    shrink_tree(triage);
    return reduce_and_name(triage);
}

static Finding *examine(Triage *triage) {
    Oracle *oracle = &triage->oracle;
    g_autoptr(Finding) quick = NULL;
    start_over(triage);
    if (triage->failure->is_sample) {
        triage->finished = triage->dismissed = true;
        triage->tree.count = 0;
        return oracle_in_persistent(oracle) ? recognise(triage, oracle->trial) : NULL;
    }
    if (oracle->verdict.runaway) return examine_runaway(triage);
    if (oracle->verdict.left && !oracle_glimpse(oracle)) return NULL;
    if (oracle->verdict.kind != VERDICT_HANG && !oracle->verdict.at_exit &&
        oracle_in_persistent(oracle)) {
        shrink_tree(triage);
        triage->dismissed = buckets_dismiss(triage->buckets, triage->failure, &triage->tree);
        if (triage->dismissed) return NULL;
        quick = reduce_and_name(triage);
        if (triage->error || stop_requested() ||
            (quick && (oracle_is_closing(oracle) || (!quick->flaky && !triage->stalled))))
            return g_steal_pointer(&quick);
    }
    Finding *slow = prepare_in_fresh(triage) ? reduce_and_name(triage) : NULL;
    return slow ? slow : g_steal_pointer(&quick);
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

/* A crash that will not repeat did happen all the same. One at an exit may be the doing of the
 * driver, unless it is a leak, and then all that is known is that some case made it. */
static Finding *take_as_found(Triage *triage) {
    Failure *failure = triage->failure;
    Finding *finding = failure->as_found;
    if (!finding || (failure->verdict.at_exit && !g_str_has_prefix(finding->title, "memory leak")))
        return NULL;
    if (failure->verdict.at_exit && failure->history) {
        earlier_cases_join(failure, trial_panel(triage->oracle.trial), &failure->test);
        set_original(finding, failure);
        g_bytes_unref(finding->reduced);
        finding->reduced = g_bytes_ref(finding->original);
    }
    finding->unfinished = stop_requested();
    return g_steal_pointer(&failure->as_found);
}

static const char *reason_for_dropping(const Triage *triage) {
    const Verdict *latest = &triage->oracle.latest;
    if (stop_overdue()) return text_intern(DROPPED_AT_THE_END);
    return text_intern(verdict_is_excused(latest) ? latest->detail->str
                                                  : "it did not repeat in a fresh process");
}

static Finding *conclude(Triage *triage, TriageResult *result) {
    Finding *finding = examine(triage);
    if (finding) {
        finding->unfinished = !triage->finished || stop_overdue(); /* as was its naming, then */
        set_original(finding, triage->failure);
        return finding;
    }
    triage->tree.count = 0;
    if ((finding = take_as_found(triage))) return finding;
    /* A runaway has been counted as a timeout. */
    if (triage->dismissed || triage->failure->verdict.runaway) return NULL;
    result->dropped = reason_for_dropping(triage);
    result->unconfirmed = !stop_requested();
    return NULL;
}

bool triage_run(Failure *failure, Shared *shared, Trial *trial, Scheduler *scheduler,
                TriageResult *result, GError **error) {
    Buckets *buckets = shared->buckets;
    g_autoptr(Trial) own = NULL;
    if (failure->implementations != trial_implementations(trial))
        trial = own = trial_vary(trial, failure->implementations);
    Triage triage = {failure, buckets, scheduler, .rendered = case_blank(), .shrunk = case_blank()};
    oracle_init(&triage.oracle, trial, &failure->test, &failure->verdict, 1);
    triage.heeds_time = !shared->options->cases;
    triage.oracle.closing = &shared->closing;

    *result = (TriageResult){0};
    Finding *finding = conclude(&triage, result);
    Fingerprint fingerprint = steering_fingerprint(scheduler_steering(scheduler), &triage.tree);
    result->is_new = buckets_close(buckets, failure, finding, fingerprint);
    if (result->is_new) steering_credit(scheduler_steering(scheduler), &failure->tree);
    result->runs = triage.oracle.runs;
    result->cost = triage.oracle.spent;
    result->cpu_time = triage.oracle.cpu_time;
    if (case_runs_alone(&failure->test)) trial_restart(trial, failure->verdict.sides);

    if (triage.error) g_propagate_error(error, triage.error);
    bool succeeded = !triage.error && oracle_succeeded(&triage.oracle, error);
    oracle_clear(&triage.oracle);
    case_clear(&triage.rendered);
    case_clear(&triage.shrunk);
    tree_clear(&triage.tree);
    return succeeded;
}
