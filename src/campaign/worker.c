/* One worker: generates a batch, judges it, learns from it, and examines suspects when it can
 * afford to. Its decisions are made in executions, never in seconds, so a seed repeats. */
#include "base/stop.h"
#include "campaign/inquiry.h"
#include "campaign/scout.h"

enum {
    HISTORY_CASES = 2048,   /* kept for a crash that needs earlier ones */
    VARIATION_CASES = 4096, /* on one set of random flags */
    RULE_REPORT_BATCHES = 64,

    /* Examinations may cost this much, and then this much more for each case. */
    INQUIRY_ALLOWANCE = 20000,
    INQUIRY_SHARE = 2,
};

typedef struct {
    Shared *shared;
    const Panel *panel;
    Rng rng;
    Trial *trial;
    Breeder *breeder;
    Scout scout;

    Case *ring; /* the latest cases; a batch is a stretch of it */
    size_t ring_size;
    Specimen *specimens;
    Verdict *verdicts;

    guint64 cases, batches, varies_at;
    guint64 inquiry_cost, rests_until;
    unsigned fruitless; /* examinations in a row that gave nothing new */
    Progress unreported;
} Worker;

static size_t batch_size(const Worker *worker) {
    return worker->panel->language->batch_size;
}

static void worker_init(Worker *worker, Shared *shared, unsigned number) {
    const Panel *panel = shared->panel;
    Rng rng = rng_new(shared->options->seed, (shared->earlier_cases << 16) + number);
    *worker = (Worker){shared, panel, rng_new(rng.state, 1)};
    worker->trial = trial_new(panel, panel->implementations);
    worker->breeder = breeder_new(panel, shared->corpus, rng);
    scout_init(&worker->scout, shared, worker->breeder);

    size_t size = batch_size(worker);
    worker->ring_size = panel->language->join ? (HISTORY_CASES / size + 1) * size : size;
    worker->ring = g_new(Case, worker->ring_size);
    for (size_t i = 0; i < worker->ring_size; i++) case_init(&worker->ring[i]);
    worker->specimens = g_new0(Specimen, size);
    worker->verdicts = g_new(Verdict, size);
    for (size_t i = 0; i < size; i++) verdict_init(&worker->verdicts[i]);
}

static void worker_clear(Worker *worker) {
    for (size_t i = 0; i < worker->ring_size; i++) case_clear(&worker->ring[i]);
    for (size_t i = 0; i < batch_size(worker); i++) {
        specimen_clear(&worker->specimens[i]);
        verdict_clear(&worker->verdicts[i]);
    }
    g_free(worker->ring);
    g_free(worker->specimens);
    g_free(worker->verdicts);
    scout_clear(&worker->scout);
    breeder_free(worker->breeder);
    trial_free(worker->trial);
}

static void report(Worker *worker, bool with_rules) {
    Shared *shared = worker->shared;
    worker->unreported.reruns += worker->scout.reruns;
    worker->unreported.edges = trial_edge_count(worker->trial);
    g_mutex_lock(&shared->mutex);
    progress_add(&shared->progress, &worker->unreported);
    if (with_rules) steering_collect(breeder_steering(worker->breeder), shared->rules);
    g_mutex_unlock(&shared->mutex);
    worker->unreported = (Progress){0};
    worker->scout.reruns = 0;
}

static GPtrArray *copy_history(const Worker *worker, size_t index, unsigned earlier) {
    GPtrArray *history = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    guint64 last = worker->cases + index;
    guint64 count = MIN(MIN(earlier, last), worker->ring_size - batch_size(worker));
    for (guint64 number = last - count; number <= last; number++) {
        Case *copy = case_new();
        case_copy(copy, &worker->ring[number % worker->ring_size]);
        g_ptr_array_add(history, copy);
    }
    return history;
}

static void accuse(Worker *worker, const Case *batch, size_t index) {
    const Verdict *verdict = &worker->verdicts[index];
    const Tree *tree = &worker->specimens[index].tree;
    Notice notice = ledger_note(worker->shared->ledger, &batch[index], tree, verdict);
    bool familiar = notice.resembles.slots[0];
    if (familiar) steering_avoid(breeder_steering(worker->breeder), notice.resembles);
    if (!notice.wanted) return;

    Suspect *suspect = suspect_new(&batch[index], verdict, trial_implementations(worker->trial));
    tree_copy(&suspect->tree, tree);
    suspect->familiar = familiar;
    if (verdict->kind == VERDICT_CRASH) {
        suspect->as_found = trial_finding_in_batch(worker->trial, batch, index, verdict);
        if (verdict->earlier && worker->panel->language->join)
            suspect->history = copy_history(worker, index, verdict->earlier);
    }
    ledger_offer(worker->shared->ledger, suspect);
}

static void trace(Worker *worker, const Case *batch, size_t index) {
    GString *text = g_string_new("");
    Hearing hearing = trial_hearing(worker->trial, batch, index);
    worker->panel->language->trace(worker->panel, &hearing, text);
    g_async_queue_push(worker->shared->traces, g_string_free(text, FALSE));
    /* A slow terminal holds the worker back, rather than filling memory. */
    while (g_async_queue_length(worker->shared->traces) > 10000 && !stop_requested())
        g_usleep(1000);
}

static bool run_batch(Worker *worker, size_t count, GError **error) {
    Case *batch = &worker->ring[worker->cases % worker->ring_size];
    for (size_t i = 0; i < count; i++)
        breeder_next(worker->breeder, &batch[i], &worker->specimens[i]);
    if (!trial_run_batch(worker->trial, batch, worker->verdicts, count, error)) return false;
    if (stop_overdue()) {
        /* The batch was cut short, and only its crashes mean anything. */
        for (size_t i = 0; i < count; i++)
            if (worker->verdicts[i].kind == VERDICT_CRASH) accuse(worker, batch, i);
        return true;
    }

    for (size_t i = 0; i < count; i++) {
        const Verdict *verdict = &worker->verdicts[i];
        progress_count(&worker->unreported, &batch[i], verdict);
        steering_count(breeder_steering(worker->breeder), &worker->specimens[i].tree,
                       !verdict->clean);
        if (verdict_is_finding(verdict)) accuse(worker, batch, i);
        if (worker->panel->verbose) trace(worker, batch, i);
    }
    /* Apart, since the scout's reruns overwrite the batch's outcomes. */
    for (size_t i = 0; i < count; i++)
        scout_review(&worker->scout, worker->trial, &batch[i], &worker->specimens[i],
                     &worker->verdicts[i]);
    worker->cases += count;
    return true;
}

/* Each examination that gives nothing new makes the rest before the next one longer. */
static Urgency affordable(const Worker *worker) {
    if (stop_requested() ||
        worker->inquiry_cost > INQUIRY_ALLOWANCE + INQUIRY_SHARE * worker->cases)
        return URGENCY_NEW_CRASH;
    return worker->cases < worker->rests_until ? URGENCY_NEW : URGENCY_ANY;
}

static bool examine_suspects(Worker *worker, bool last_call, GError **error) {
    for (;;) {
        Urgency least = affordable(worker);
        if (last_call && !stop_requested()) least = MIN(least, URGENCY_NEW);
        g_autoptr(Suspect) suspect = ledger_take(worker->shared->ledger, least);
        if (!suspect) return true;
        InquiryResult result;
        if (!inquiry_run(suspect, worker->shared->ledger, worker->trial, worker->breeder, &result,
                         error))
            return false;
        worker->fruitless = result.is_new ? worker->fruitless / 2 : worker->fruitless + 1;
        worker->inquiry_cost += result.cost;
        worker->rests_until = worker->cases + result.cost * worker->fruitless / 2;
        worker->unreported.reruns += result.runs;
        worker->unreported.unconfirmed += result.unconfirmed;
        report(worker, false);
    }
}

static void vary_flags(Worker *worker) {
    const Panel *panel = worker->panel;
    if (!panel->language->vary || worker->cases < worker->varies_at) return;
    worker->varies_at = worker->cases + VARIATION_CASES;
    g_autoptr(GPtrArray) implementations = panel->language->vary(panel, &worker->rng);
    if (!implementations) return;
    trial_free(worker->trial);
    worker->trial = trial_new(panel, implementations);
}

static size_t take_backlog(Worker *worker) {
    g_auto(Tree) tree = {0};
    size_t count = 0;
    while (count < batch_size(worker)) {
        g_autoptr(GBytes) packed = g_async_queue_try_pop(worker->shared->backlog);
        if (!packed) break;
        tree_unpack(&tree, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
        breeder_replay(worker->breeder, &tree, &worker->ring[count],
                       &worker->specimens[count].tree);
        count++;
    }
    return count;
}

/* Edge numbers change with every build, so a stored corpus is run again rather than trusted. */
static bool replay_backlog(Worker *worker, GError **error) {
    for (size_t count; !stop_requested() && (count = take_backlog(worker));) {
        if (!trial_run_batch(worker->trial, worker->ring, worker->verdicts, count, error))
            return false;
        for (size_t i = 0; i < count; i++)
            scout_readmit(&worker->scout, &worker->specimens[i].tree, &worker->verdicts[i]);
        worker->unreported.reruns += count;
        report(worker, false);
    }
    return true;
}

static size_t claim_cases(Worker *worker) {
    guint64 limit = worker->shared->options->cases, size = batch_size(worker);
    guint64 first = atomic_fetch_add(&worker->shared->claimed, size);
    return stop_requested() ? 0 : !limit ? size : MIN(size, limit - MIN(first, limit));
}

static bool work(Worker *worker, GError **error) {
    if (!replay_backlog(worker, error)) return false;
    for (size_t count; (count = claim_cases(worker));) {
        vary_flags(worker);
        if (!run_batch(worker, count, error)) return false;
        report(worker, ++worker->batches % RULE_REPORT_BATCHES == 0);
        if (!examine_suspects(worker, false, error)) return false;
    }
    return examine_suspects(worker, true, error);
}

bool worker_run(Shared *shared, unsigned number, GError **error) {
    Worker worker;
    worker_init(&worker, shared, number);
    bool succeeded = work(&worker, error);
    report(&worker, true);
    worker_clear(&worker);
    return succeeded;
}
