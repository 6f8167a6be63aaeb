/* The file's own finding as the test of a reduction. */
#include "cli/reduce.h"

#include "base/stop.h"
#include "base/text.h"
#include "triage/repro.h"

enum { DEFAULT_TIMEOUT = 10 * G_USEC_PER_SEC };

static bool reduce_with_progress(void *context, const Reducer *reducer, GString *text) {
    Job *job = context;
    if (job->finished)
        cli_note("The result does not show the same finding in fresh processes. Starting again in "
                 "those.\n");
    job_reduce(job, reducer->lanes, reducer->test, reducer->context);
    text_assign(text, job->best);
    return job->finished;
}

static Finding *find_finding(const Job *job, Trial *trial, const Case *test, Verdict *verdict,
                             GError **error) {
    Reproduction rate;
    if (!trial_confirm(trial, test, 1, verdict, &rate, error)) return NULL;
    if (verdict_is_finding(verdict) && !stop_requested())
        return trial_finding(trial, test, verdict, rate);
    if (stop_requested())
        error_set(error, "interrupted while checking %s", job->input);
    else
        error_set(error,
                  "%s shows no finding to keep (%s%s%s); name its targets with -t, or give a "
                  "test after --",
                  job->input, verdict_name(verdict->kind), verdict->detail->len ? ": " : "",
                  verdict->detail->str);
    return NULL;
}

static bool reduce_case(Job *job, Trial *trial, const Case *test, GError **error) {
    g_auto(Verdict) verdict = verdict_blank();
    g_autoptr(Finding) original = find_finding(job, trial, test, &verdict, error);
    if (!original) return false;
    g_autoptr(Failure) failure = failure_new(test, &verdict, trial_implementations(trial));
    failure->is_flaky = original->flaky;
    g_auto(Repro) repro;
    repro_init(&repro, failure, trial, options_workers(job->options));
    repro.hooks = (ReproHooks){.reduce = reduce_with_progress, .context = job};
    if (verdict.kind == VERDICT_CRASH && !verdict.left) repro.crash_id = original->id;
    g_autoptr(Finding) result = repro_run(&repro);
    if (!job_succeeded(job, error) || !oracle_succeeded(&repro.oracle, error)) return false;
    if (!job->best->len && !job->finished)
        return error_set(error,
                         stop_requested() ? "interrupted while checking %s"
                                          : "%s has stopped showing its finding",
                         job->input);
    const Finding *finding = result ? result : original;
    cli_print("%s: %s%s\n", finding->kind, finding->title, finding->flaky ? " (flaky)" : "");
    return true;
}

bool reduce_by_finding(Job *job, GError **error) {
    if (!job->language)
        return error_set(error,
                         "cannot tell the language of %s from its name; pass --language, or "
                         "give a test after --",
                         job->input);
    Options options = *job->options;
    if (!options.limits.timeout) options.limits.timeout = DEFAULT_TIMEOUT;
    g_autoptr(Panel) panel = options_open_panel(&options, job->language->name, error);
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!panel || !job->language->read(panel, job->input, cases, names, error)) return false;
    if (!cases->len) return error_set(error, "%s holds no case to reduce", job->input);
    if (cases->len > 1)
        return error_set(error, "%s holds %u cases; extract the one to reduce", job->input,
                         cases->len);

    g_autoptr(Trial) trial = trial_new(panel, panel->implementations);
    const Case *test = cases->pdata[0];
    text_assign(job->original, test->text);
    return reduce_case(job, trial, test, error);
}
