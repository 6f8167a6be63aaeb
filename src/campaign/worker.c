/* One worker: generates a batch, judges it, learns from it, and examines failures when it can
 * afford to. With --cases its decisions are made in executions, never in seconds, so a seed
 * repeats. */
#include "base/stop.h"
#include "base/text.h"
#include "campaign/aim.h"
#include "campaign/budget.h"
#include "campaign/collector.h"
#include "campaign/dropped.h"
#include "campaign/examine.h"
#include "campaign/feedback.h"
#include "campaign/refiner.h"

enum {
    RULE_REPORT_BATCHES = 64,
    BATCHES_A_TAKEOVER = 3,    /* of its own, for each one of what other shards have found */
    BATCHES_A_PATIENT_ONE = 8, /* on a slow target, for the bugs that take their time */
    REDRAWS_MAX = 16,          /* for a case that is not compared */

    /* A batch starts small, and doubles for as long as it takes less than this. */
    FIRST_BATCH = 2,
    BATCH_TIME = 150 * 1000,

    /* One set of random flags lasts for so many cases or so long, or until so many in a row fail.
     */
    VARIATION_CASES = 4096,
    VARIATION_TIME = 15 * G_USEC_PER_SEC,
    VARIATION_FAILURES = 12,

    /* Examinations may cost this much, and then this much more for each case. */
    TRIAGE_ALLOWANCE = 20000,
    TRIAGE_SHARE = 2,

    /* Proofs that give nothing new may take one part in so many of the time in targets, and of the
     * time that is lost to runaways. */
    PROOF_SHARE = 100,
    PROOF_SHARE_OF_LOSS = 4,
};

typedef struct {
    Shared *shared;
    const Panel *panel;
    Rng rng;
    Trial *trial;
    Scheduler *scheduler;
    Feedback feedback;
    Aim *aim;
    Refiner *refiner;
    Collector collector;

    /* The batch. */
    Case *batch;
    Derivation *derivations;
    Provenance *provenances; /* if it is one of deferred trees */
    Verdict *verdicts;

    Budget budget;
    size_t next_count; /* of cases in a batch */
    guint64 cases, batches;

    /* The random flags. */
    guint64 varies_at;
    gint64 varied_time;
    unsigned errors[SIDES_MAX]; /* in a row, on each side */

    guint64 triage_cost, rests_until;
    unsigned fruitless;  /* examinations in a row that gave nothing new */
    gint64 proof_credit; /* microseconds */
    Progress unreported;
} Worker;

static size_t batch_size(const Worker *worker) {
    return worker->panel->language->batch_size;
}

static bool heeds_time(const Worker *worker) {
    return !worker->shared->options->cases;
}

static bool is_closing(const Worker *worker) {
    return worker->shared->closing || stop_requested();
}

static void worker_init(Worker *worker, Shared *shared, unsigned number) {
    const Panel *panel = shared->panel;
    Rng rng = rng_new(shared->options->seed, (shared->earlier_cases << 16) + number);
    *worker = (Worker){shared, panel, rng_new(rng.state, 1), .next_count = FIRST_BATCH};
    worker->trial = trial_new(panel, panel->implementations);
    worker->scheduler = scheduler_new(panel, rng);
    steering_recall(scheduler_steering(worker->scheduler), shared->weights);
    feedback_init(&worker->feedback, shared, worker->scheduler, &worker->budget,
                  &worker->unreported, rng_new(rng.state, 3));
    worker->aim = aim_new(shared->options, worker->scheduler, rng_new(rng.state, 2));
    worker->refiner = refiner_new(worker->scheduler, &worker->budget);
    worker->collector = (Collector){shared->buckets, scheduler_steering(worker->scheduler)};
    trial_observe(worker->trial, collector_observer(&worker->collector));

    size_t size = batch_size(worker);
    worker->batch = g_new(Case, size);
    worker->derivations = g_new0(Derivation, size);
    worker->provenances = g_new(Provenance, size);
    worker->verdicts = g_new(Verdict, size);
    for (size_t i = 0; i < size; i++) {
        worker->batch[i] = case_blank();
        worker->verdicts[i] = verdict_blank();
    }
}

static void worker_clear(Worker *worker) {
    for (size_t i = 0; i < batch_size(worker); i++) {
        case_clear(&worker->batch[i]);
        derivation_clear(&worker->derivations[i]);
        verdict_clear(&worker->verdicts[i]);
    }
    g_free(worker->batch);
    g_free(worker->derivations);
    g_free(worker->provenances);
    g_free(worker->verdicts);
    aim_free(worker->aim);
    refiner_free(worker->refiner);
    feedback_clear(&worker->feedback);
    scheduler_free(worker->scheduler);
    trial_free(worker->trial);
}

static void report(Worker *worker, bool with_rules) {
    Shared *shared = worker->shared;
    worker->unreported.edges = trial_edge_count(worker->trial);
    g_mutex_lock(&shared->mutex);
    progress_add(&shared->progress, &worker->unreported);
    if (with_rules) steering_collect(scheduler_steering(worker->scheduler), shared->rules);
    g_mutex_unlock(&shared->mutex);
    worker->unreported = (Progress){0};
}

static bool drop(Worker *worker, const Case *test, const char *reason, GError **error) {
    const char *folder = worker->shared->options->dropped_folder;
    progress_drop(&worker->unreported, reason, 1);
    return !folder || dropped_keep(folder, worker->panel->language, test, reason, error);
}

static void trace(Worker *worker, size_t index) {
    GString *text = g_string_new("");
    Results results = trial_results(worker->trial, worker->batch, index);
    worker->panel->language->trace(worker->panel, &results, text);
    g_async_queue_push(worker->shared->traces, g_string_free(text, FALSE));
    /* A slow terminal holds the worker back, rather than filling memory. */
    while (g_async_queue_length(worker->shared->traces) > 10000 && !stop_requested())
        g_usleep(1000);
}

/* Most cases run to their end, unless the flags that were drawn keep them from it. */
static void watch_flags(Worker *worker, size_t index) {
    Results results = trial_results(worker->trial, worker->batch, index);
    for (size_t side = 0; side < results.count; side++) {
        End end = results.outcomes[side].end;
        if (end == END_SKIPPED) continue;
        worker->errors[side] = end == END_CLEAN ? 0 : worker->errors[side] + 1;
        if (worker->errors[side] >= VARIATION_FAILURES) worker->varies_at = 0;
    }
    if (heeds_time(worker)) worker->varied_time += worker->verdicts[index].cpu_time;
}

static bool review(Worker *worker, size_t index, GError **error) {
    const Verdict *verdict = &worker->verdicts[index];
    if (worker->panel->language->vary) watch_flags(worker, index);
    progress_count(&worker->unreported, &worker->batch[index], verdict);
    steering_count(scheduler_steering(worker->scheduler), &worker->derivations[index].tree,
                   !verdict->clean);
    worker->proof_credit +=
        verdict->microseconds / (verdict->runaway ? PROOF_SHARE_OF_LOSS : PROOF_SHARE);
    Results results = trial_results(worker->trial, worker->batch, index);
    aim_review(worker->aim, &results, &worker->derivations[index]);
    if (worker->panel->verbose) trace(worker, index);
    return verdict->kind != VERDICT_INCONCLUSIVE ||
           drop(worker, &worker->batch[index], text_intern(verdict->detail->str), error);
}

/* False if it is aimed at a change, which refining would lead it away from. */
static bool make_case(Worker *worker, Case *test, Derivation *derivation) {
    if (aim_next(worker->aim, test, derivation)) return false;
    if (!feedback_next(&worker->feedback, worker->trial, test, derivation))
        scheduler_next(worker->scheduler, test, derivation);
    return true;
}

static void fill_batch(Worker *worker, size_t count) {
    int redraws = budget_allows_comparing(&worker->budget) ? 0 : REDRAWS_MAX;
    for (size_t i = 0; i < count; i++) {
        Case *test = &worker->batch[i];
        Derivation *derivation = &worker->derivations[i];
        int draws = 0;
        bool is_free;
        do is_free = make_case(worker, test, derivation);
        while (test->comparable && draws++ < redraws);
        if (is_free && !worker->shared->options->no_feedback)
            refiner_improve(worker->refiner, test, &derivation->tree);
        test->tree = &derivation->tree;
    }
}

static void learn_from_batch(Worker *worker, size_t count) {
    gint64 cpu_time = 0;
    for (size_t i = 0; i < count; i++) {
        const Case *test = &worker->batch[i];
        const Verdict *verdict = &worker->verdicts[i];
        bool is_novel = feedback_review(&worker->feedback, worker->trial, test,
                                        &worker->derivations[i], verdict);
        if (!heeds_time(worker)) continue;
        budget_count_case(&worker->budget, test, verdict, is_novel);
        cpu_time += verdict->cpu_time;
        refiner_learn(worker->refiner, test->tree, verdict->cpu_time);
    }
    size_t next = cpu_time < BATCH_TIME ? 2 * count : cpu_time > 4 * BATCH_TIME ? count / 2 : count;
    worker->next_count = CLAMP(next, FIRST_BATCH, batch_size(worker));
}

/* 0 for the usual time limit, which cases that are compared always get. */
static gint64 cutoff_for(const Worker *worker, size_t count) {
    const Panel *panel = worker->panel;
    bool is_patient = worker->batches % BATCHES_A_PATIENT_ONE == 0;
    if (panel->timeout_given || (is_patient && budget_is_slow(&worker->budget))) return 0;
    for (size_t i = 0; i < count; i++)
        if (worker->batch[i].comparable) return 0;
    return MIN(budget_cutoff(&worker->budget), panel->limits.timeout);
}

static bool run_batch(Worker *worker, size_t count, GError **error) {
    Case *batch = worker->batch;
    fill_batch(worker, count);
    trial_set_timeout(worker->trial, cutoff_for(worker, count));
    bool ran = trial_run_batch(worker->trial, batch, worker->verdicts, count, error);
    trial_set_timeout(worker->trial, 0);
    if (!ran) return false;
    if (stop_overdue()) return true; /* it was cut short, and the collector has had its crashes */

    for (size_t i = 0; i < count; i++)
        if (!review(worker, i, error)) return false;
    learn_from_batch(worker, count);
    worker->unreported.reruns += aim_adopt(worker->aim, worker->trial);
    worker->cases += count;
    return true;
}

/* Each examination that gives nothing new makes the rest before the next one longer. */
static Urgency affordable(const Worker *worker) {
    if (is_closing(worker) || worker->triage_cost > TRIAGE_ALLOWANCE + TRIAGE_SHARE * worker->cases)
        return URGENCY_NEW_CRASH;
    bool rests = worker->cases < worker->rests_until || !budget_allows_reexamining(&worker->budget);
    return rests ? URGENCY_NEW : URGENCY_ANY;
}

static bool has_findings(const Worker *worker) {
    unsigned findings, ignored;
    buckets_count(worker->shared->buckets, &findings, &ignored);
    return findings;
}

/* No run ends as clean for want of a look at a new symptom. */
static Failure *next_failure(Worker *worker, bool last_call) {
    Buckets *buckets = worker->shared->buckets;
    Urgency least = affordable(worker);
    if (last_call && !stop_overdue() && !(is_closing(worker) && has_findings(worker)))
        least = MIN(least, URGENCY_NEW);
    Failure *failure = buckets_take(buckets, least);
    if (failure) return failure;
    if (is_closing(worker)) return buckets_take_unproven(buckets, URGENCY_NEW_CRASH);
    return buckets_take_unproven(buckets,
                                 worker->proof_credit > 0 ? URGENCY_ANY : URGENCY_NEW_CRASH);
}

static void count_examination(Worker *worker, const Failure *failure, const Examination *result,
                              gint64 elapsed) {
    worker->unreported.reruns += result->runs;
    worker->unreported.identity_time += result->identity_time;
    if (verdict_needs_proof(&failure->verdict)) {
        if (!result->is_new) worker->proof_credit -= elapsed;
        return;
    }
    worker->fruitless = result->is_new ? worker->fruitless / 2 : worker->fruitless + 1;
    if (heeds_time(worker))
        budget_count_examination(&worker->budget, &failure->test, result->cpu_time, result->is_new);
    if (heeds_time(worker) && !result->is_new)
        budget_count_identity(&worker->budget, result->identity_time);
    worker->triage_cost += result->cost;
    worker->rests_until = worker->cases + result->cost * worker->fruitless / 2;
    worker->unreported.unconfirmed += result->unconfirmed;
}

static bool examine(Worker *worker, Failure *failure, GError **error) {
    Examination result;
    gint64 started = g_get_monotonic_time();
    collector_examine(&worker->collector, failure);
    worker->shared->examining++;
    bool ran =
        examine_failure(failure, worker->shared, worker->trial, worker->scheduler, &result, error);
    worker->shared->examining--;
    collector_examine(&worker->collector, NULL);
    count_examination(worker, failure, &result, g_get_monotonic_time() - started);
    return ran && (!result.dropped || drop(worker, &failure->test, result.dropped, error));
}

static bool examine_failures(Worker *worker, bool last_call, GError **error) {
    for (;;) {
        g_autoptr(Failure) failure = next_failure(worker, last_call);
        if (!failure) return true;
        if (!examine(worker, failure, error)) return false;
        if (worker->shared->options->stop_on_finding && has_findings(worker)) stop_request();
        report(worker, false);
    }
}

static void vary_flags(Worker *worker) {
    const Panel *panel = worker->panel;
    bool is_due = worker->cases >= worker->varies_at || worker->varied_time >= VARIATION_TIME;
    if (!panel->language->vary || !is_due) return;
    worker->varies_at = worker->cases + VARIATION_CASES;
    worker->varied_time = 0;
    memset(worker->errors, 0, sizeof worker->errors);
    g_autoptr(GPtrArray) implementations = panel->language->vary(panel, &worker->rng);
    if (!implementations) return;
    g_autoptr(Trial) old = worker->trial;
    trial_finish(old);
    worker->trial = trial_vary(old, implementations);
}

static size_t take_deferred(Worker *worker, size_t most) {
    g_auto(Tree) tree = {0};
    size_t count = 0;
    for (guint64 digest;
         count < most && corpus_take_deferred(worker->shared->corpus, &tree, &digest); count++) {
        Tree *record = &worker->derivations[count].tree;
        scheduler_replay(worker->scheduler, &tree, &worker->batch[count], record);
        worker->batch[count].tree = record;
        worker->provenances[count] = (Provenance){digest, scheduler_refused(worker->scheduler)};
    }
    return count;
}

static bool run_deferred(Worker *worker, size_t most, GError **error) {
    size_t count = take_deferred(worker, most);
    if (!count) return true;
    if (!trial_run_batch(worker->trial, worker->batch, worker->verdicts, count, error))
        return false;
    for (size_t i = 0; i < count && !stop_overdue(); i++)
        feedback_readmit(&worker->feedback, &worker->batch[i], worker->provenances[i],
                         &worker->verdicts[i]);
    worker->unreported.reruns += count;
    report(worker, false);
    return examine_failures(worker, false, error);
}

static size_t claim_cases(Worker *worker) {
    guint64 limit = worker->shared->options->cases, size = worker->next_count;
    guint64 first = atomic_fetch_add(&worker->shared->claimed, size);
    return is_closing(worker) ? 0 : !limit ? size : MIN(size, limit - MIN(first, limit));
}

static bool work(Worker *worker, GError **error) {
    while (!is_closing(worker) && corpus_has_deferred(worker->shared->corpus))
        if (!run_deferred(worker, batch_size(worker), error)) return false;
    for (size_t count; (count = claim_cases(worker));) {
        vary_flags(worker);
        if (!run_batch(worker, count, error)) return false;
        report(worker, ++worker->batches % RULE_REPORT_BATCHES == 0);
        if (!examine_failures(worker, false, error)) return false;
        bool takes_over = worker->batches % BATCHES_A_TAKEOVER == 0 && !is_closing(worker);
        if (takes_over && !run_deferred(worker, worker->next_count, error)) return false;
    }
    trial_finish(worker->trial);
    return examine_failures(worker, true, error);
}

bool worker_run(Shared *shared, unsigned number, GError **error) {
    Worker worker;
    worker_init(&worker, shared, number);
    bool succeeded = work(&worker, error);
    report(&worker, true);
    worker_clear(&worker);
    return succeeded;
}
