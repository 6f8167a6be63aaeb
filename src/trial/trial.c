/* Gets each implementation's outcome for each case. */
#include "trial/internal.h"

#include "base/text.h"

enum { GLANCE_DIVISOR = 10 };

Trial *trial_new(const Panel *panel, GPtrArray *implementations) {
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){panel, g_ptr_array_ref(implementations), implementations->len,
                     .timeout = panel->limits.timeout};
    for (size_t side = 0; side < trial->sides; side++)
        trial->runners[side] =
            runner_new(trial_side(trial, side), &panel->limits, panel->language->extensions[0]);
    return trial;
}

void trial_observe(Trial *trial, TrialObserver observer) {
    trial->observer = observer;
}

Trial *trial_vary(const Trial *trial, GPtrArray *implementations) {
    Trial *varied = trial_new(trial->panel, implementations);
    trial_observe(varied, trial->observer);
    return varied;
}

void trial_free(Trial *trial) {
    g_clear_pointer(&trial->baseline, trial_free);
    history_clear(trial);
    for (size_t side = 0; side < trial->sides; side++) runner_free(trial->runners[side]);
    for (size_t i = 0; i < trial->capacity * trial->sides; i++) outcome_clear(&trial->outcomes[i]);
    for (size_t i = 0; i < trial->capacity; i++) g_string_free(trial->encoded[i], TRUE);
    g_free(trial->outcomes);
    g_free(trial->encoded);
    g_free(trial->requests);
    g_free(trial->answers);
    g_ptr_array_unref(trial->implementations);
    g_free(trial);
}

const Panel *trial_panel(const Trial *trial) {
    return trial->panel;
}

GPtrArray *trial_implementations(const Trial *trial) {
    return trial->implementations;
}

guint32 trial_edge_count(const Trial *trial) {
    guint32 most = 0;
    for (size_t side = 0; side < trial->sides; side++)
        most = MAX(most, runner_edge_count(trial->runners[side]));
    return most;
}

void trial_restart(Trial *trial, uint32_t sides) {
    for (size_t side = 0; side < trial->sides; side++)
        if (sides_include(sides, side)) runner_restart(trial->runners[side]);
}

void trial_set_timeout(Trial *trial, gint64 microseconds) {
    trial->timeout = microseconds ? microseconds : trial->panel->limits.timeout;
    for (size_t side = 0; side < trial->sides; side++)
        runner_set_timeout(trial->runners[side], trial->timeout);
}

Results trial_results(const Trial *trial, const Case *cases, size_t index) {
    return (Results){&cases[index],
                     (Implementation **)trial->implementations->pdata,
                     trial->outcomes + index * trial->sides,
                     trial->sides,
                     trial->mode == EXEC_FRESH,
                     trial->sought,
                     trial->timeout,
                     trial->runners};
}

static void make_room(Trial *trial, size_t count) {
    if (count <= trial->capacity) return;
    trial->outcomes = g_renew(Outcome, trial->outcomes, count * trial->sides);
    trial->encoded = g_renew(GString *, trial->encoded, count);
    trial->requests = g_renew(GString *, trial->requests, count);
    trial->answers = g_renew(Outcome *, trial->answers, count);
    for (size_t i = trial->capacity; i < count; i++) {
        trial->encoded[i] = g_string_new("");
        for (size_t side = 0; side < trial->sides; side++)
            trial->outcomes[i * trial->sides + side] = outcome_blank();
    }
    trial->capacity = count;
}

static bool attends(const Trial *trial, const Execution *execution, size_t side, size_t index) {
    const Implementation *implementation = trial_side(trial, side);
    const Language *language = trial->panel->language;
    const Case *test = &execution->cases[index];
    if (!implementation->module_command && test->settings.module) return false;
    /* A side that crashed is asked again, even with cases that are joined and no longer compared.
     */
    bool is_named = execution->sought && execution->sought->sides;
    return sides_include(execution->sides, side) &&
           (test->comparable || !implementation->only_compares || is_named) &&
           (!language->attends ||
            language->attends(trial->panel, implementation, test, execution->kind));
}

/* NULL if the language has nothing for this side to do. */
static GString *request_for(Trial *trial, const Execution *execution, size_t side, size_t index) {
    const Implementation *implementation = trial_side(trial, side);
    const Case *test = &execution->cases[index];
    if (implementation->channel != CHANNEL_PIPE) return test->text;
    GString *request = text_recycle(trial->encoded[index]);
    trial->panel->language->encode(trial->panel, implementation, test, execution->kind, request);
    return request->len ? request : NULL;
}

/* A shell without realms can keep a reduction's candidates apart, and no other cases. */
static bool needs_own_process(const Execution *execution, const Implementation *implementation,
                              const Case *test) {
    if (execution->mode == EXEC_FRESH || (implementation->command && case_runs_alone(test)))
        return true;
    return implementation->lacks_realms && execution->kind != REQUEST_FUZZ &&
           (execution->kind == REQUEST_EXPLAIN || test->foreign);
}

static bool run_in_own_process(Trial *trial, size_t side, const Case *test, GString *request,
                               Outcome *outcome, GError **error) {
    Runner *runner = trial->runners[side];
    if (!trial_side(trial, side)->command) return runner_run_fresh(runner, request, outcome, error);
    return runner_run_file(runner, case_file(test), outcome, error);
}

static bool run_side(Trial *trial, const Execution *execution, size_t side, GError **error) {
    const Implementation *implementation = trial_side(trial, side);
    size_t count = 0;
    for (size_t i = 0; i < execution->count; i++) {
        const Case *test = &execution->cases[i];
        Outcome *outcome = &trial->outcomes[i * trial->sides + side];
        GString *request =
            attends(trial, execution, side, i) ? request_for(trial, execution, side, i) : NULL;
        if (!request) {
            outcome_reset(outcome);
        } else if (needs_own_process(execution, implementation, test)) {
            if (!run_in_own_process(trial, side, test, request, outcome, error)) return false;
        } else {
            history_note(trial, side, execution->cases, i);
            trial->requests[count] = request;
            trial->answers[count++] = outcome;
        }
    }
    if (!count) return true;
    Runner *runner = trial->runners[side];
    if (implementation->lacks_realms && execution->kind != trial->served[side])
        runner_restart(runner);
    trial->served[side] = execution->kind;
    runner_watch_exits(runner, history_is_kept(trial) && execution->kind == REQUEST_FUZZ);
    return runner_run(runner, trial->requests, trial->answers, count, error);
}

/* A case that is slow to run may be at fault itself. If its target hangs though none of it runs,
 * the target is. Only a target that takes one process a case is asked, where this costs little. */
static bool charge_stall(Trial *trial, const Results *results, Verdict *verdict, GError **error) {
    const char *disarm = trial->panel->language->disarm;
    if (!disarm || verdict->kind != VERDICT_HANG) return true;
    if (verdict_is_finding(verdict) && !verdict->runaway) return true;
    size_t side = 0;
    while (side < trial->sides && results->outcomes[side].end != END_HUNG) side++;
    if (side == trial->sides || trial_side(trial, side)->channel != CHANNEL_PROCESS) return true;

    g_autoptr(GString) text = g_string_new(disarm);
    g_string_append_len(text, results->test->text->str, (gssize)results->test->text->len);
    g_auto(Outcome) outcome = outcome_blank();
    if (!runner_run_file(trial->runners[side], (CaseFile){text}, &outcome, error)) return false;
    if (outcome.end != END_HUNG) return true;
    g_autofree char *program = g_path_get_basename(trial_side(trial, side)->launcher[0]);
    g_string_printf(verdict->key, "%s hangs before it runs the case", program);
    verdict->sides = 1U << side;
    verdict->runaway = false;
    return true;
}

/* How many earlier sides of the same program ran out of time or memory. */
static unsigned count_killed(const Trial *trial, size_t side) {
    const char *program = trial_side(trial, side)->launcher[0];
    unsigned count = 0;
    for (size_t earlier = 0; earlier < side; earlier++) {
        End end = trial->outcomes[earlier].end;
        count += (end == END_HUNG || end == END_OUT_OF_MEMORY) &&
                 g_str_equal(trial_side(trial, earlier)->launcher[0], program);
    }
    return count;
}

/* Once a program has been killed under two sets of flags, a third would only take as long. But a
 * runaway case may crash under that one alone, so it gets a part of the time. */
static bool run_side_briskly(Trial *trial, const Execution *execution, size_t side,
                             GError **error) {
    if (execution->mode != EXEC_FRESH || count_killed(trial, side) < 2)
        return run_side(trial, execution, side, error);
    gint64 glance = MAX(trial->timeout / GLANCE_DIVISOR, trial->panel->language->timeout);
    runner_set_timeout(trial->runners[side], MIN(glance, trial->timeout));
    bool ran = run_side(trial, execution, side, error);
    runner_set_timeout(trial->runners[side], trial->timeout);
    return ran;
}

bool trial_execute(Trial *trial, const Execution *execution, Verdict *verdicts, GError **error) {
    make_room(trial, execution->count);
    history_begin_batch(trial, execution->count);
    trial->mode = execution->mode;
    Execution rest = *execution;
    for (size_t side = 0; side < trial->sides; side++) {
        if (!run_side_briskly(trial, &rest, side, error)) return false;
        /* A cut that made an endless loop need not cost every side its process. */
        if (execution->kind == REQUEST_ISOLATE && trial->outcomes[side].end == END_HUNG)
            rest.sides = 1U << side;
    }
    for (size_t i = 0; i < execution->count; i++) {
        trial->sought = execution->sought;
        trial_judge(trial, execution->cases, i, &verdicts[i]);
        trial->sought = NULL;
        Results results = trial_results(trial, execution->cases, i);
        if (!charge_stall(trial, &results, &verdicts[i], error) ||
            !trial_tell(trial, execution, i, &verdicts[i], error))
            return false;
    }
    return true;
}

bool trial_run_batch(Trial *trial, const Case *cases, Verdict *verdicts, size_t count,
                     GError **error) {
    return trial_execute(trial, &(Execution){cases, count, REQUEST_FUZZ}, verdicts, error);
}

static RequestKind kind_for(ExecMode mode) {
    return mode == EXEC_FRESH ? REQUEST_EXPLAIN : REQUEST_ISOLATE;
}

bool trial_run(Trial *trial, const Case *test, ExecMode mode, uint32_t sides, Verdict *verdict,
               GError **error) {
    return trial_execute(trial, &(Execution){test, 1, kind_for(mode), mode, sides}, verdict, error);
}

bool trial_seek(Trial *trial, const Case *test, ExecMode mode, const Verdict *sought,
                Verdict *verdict, GError **error) {
    /* Any side that ends may be the witness against a runaway. */
    uint32_t sides = sought->runaway && mode == EXEC_FRESH ? 0 : sought->sides;
    return trial_execute(trial, &(Execution){test, 1, kind_for(mode), mode, sides, sought}, verdict,
                         error);
}

bool trial_explain(Trial *trial, const Case *test, uint32_t sides, Verdict *verdict,
                   GError **error) {
    return trial_execute(trial, &(Execution){test, 1, REQUEST_EXPLAIN, EXEC_PERSISTENT, sides},
                         verdict, error);
}
