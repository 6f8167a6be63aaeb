/* The file's own finding as the test of a reduction. Candidates go through the targets' persistent
 * channels. If the result then fails in fresh processes, or proves to be another crash, the
 * reduction is done again the slow and careful way. */
#include "cli/reduce.h"

#include "base/stop.h"
#include "campaign/oracle.h"

enum { DEFAULT_TIMEOUT = 10 * G_USEC_PER_SEC };

typedef struct {
    Job *job;
    Trial *trial;
    const Case *test;
    Verdict verdict;
    Finding *finding; /* of the original */
    Finding *result;  /* of the reduced case, once it has been confirmed */
    Oracle oracle;
} Pursuit;

static void pursuit_clear(Pursuit *pursuit) {
    oracle_clear(&pursuit->oracle);
    verdict_clear(&pursuit->verdict);
    g_clear_pointer(&pursuit->finding, finding_free);
    g_clear_pointer(&pursuit->result, finding_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pursuit, pursuit_clear)

/* What `text` shows in fresh processes, if that is the original's finding; else NULL. A crash is
 * known by its full signature. A mismatch gets its name from the text, which is changing. */
static Finding *confirm(Pursuit *pursuit, const GString *text, GError **error) {
    Case test = *pursuit->test;
    test.text = (GString *)text;
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate;
    if (!trial_reproduce(pursuit->trial, &test, &pursuit->verdict, &verdict, &rate, error) ||
        !verdict_is_like(&verdict, &pursuit->verdict))
        return NULL;
    g_autoptr(Finding) finding = trial_finding(pursuit->trial, &test, &verdict, rate);
    if (verdict.kind == VERDICT_CRASH && !g_str_equal(finding->id, pursuit->finding->id))
        return NULL;
    return g_steal_pointer(&finding);
}

static Interest test_carefully(void *context, unsigned lane, const GString *candidate) {
    Pursuit *pursuit = context;
    Interest interest = oracle_test_text(&pursuit->oracle, lane, candidate);
    if (interest != INTEREST_YES) return interest;
    g_autoptr(Finding) finding = confirm(pursuit, candidate, NULL);
    return finding ? INTEREST_YES : INTEREST_NO;
}

static bool reduce_and_confirm(Pursuit *pursuit, bool carefully, GError **error) {
    Job *job = pursuit->job;
    bool ran = carefully ? job_reduce(job, 1, test_carefully, pursuit, error)
                         : job_reduce(job, options_workers(job->options), oracle_test_text,
                                      &pursuit->oracle, error);
    if (!ran || !oracle_succeeded(&pursuit->oracle, error)) return false;
    GError *trouble = NULL;
    if (job->finished) pursuit->result = confirm(pursuit, job->best, &trouble);
    if (trouble) g_propagate_error(error, trouble);
    return !trouble;
}

static bool find_finding(Pursuit *pursuit, GError **error) {
    const Verdict *verdict = &pursuit->verdict;
    Reproduction rate;
    if (!trial_confirm(pursuit->trial, pursuit->test, 1, &pursuit->verdict, &rate, error))
        return false;
    if (stop_requested())
        return error_set(error, "interrupted while checking %s", pursuit->job->input);
    if (!verdict_is_finding(verdict))
        return error_set(
            error,
            "%s shows no finding to keep (%s%s%s); name its targets with -t, or give a "
            "test after --",
            pursuit->job->input, verdict_name(verdict->kind), verdict->detail->len ? ": " : "",
            verdict->detail->str);
    pursuit->finding = trial_finding(pursuit->trial, pursuit->test, verdict, rate);
    return true;
}

static bool pursue(Pursuit *pursuit, GError **error) {
    Oracle *oracle = &pursuit->oracle;
    if (!find_finding(pursuit, error)) return false;
    oracle_init(oracle, pursuit->trial, pursuit->test, &pursuit->verdict,
                options_workers(pursuit->job->options));
    bool is_steady = !pursuit->finding->flaky &&
                     (pursuit->verdict.kind != VERDICT_HANG || pursuit->verdict.runaway);
    if (((is_steady && oracle_in_persistent(oracle)) || oracle_in_fresh(oracle)) &&
        !reduce_and_confirm(pursuit, false, error))
        return false;
    if (!pursuit->result && !stop_requested()) {
        if (pursuit->job->finished)
            cli_note("The result does not show the same finding in fresh processes. Starting again "
                     "in those.\n");
        oracle_in_fresh(oracle);
        if (!reduce_and_confirm(pursuit, true, error)) return false;
    }
    if (!pursuit->job->best->len && !pursuit->job->finished)
        return error_set(error, "interrupted while checking %s", pursuit->job->input);
    const Finding *finding = pursuit->result ? pursuit->result : pursuit->finding;
    cli_print("%s: %s%s\n", verdict_name(pursuit->verdict.kind), finding->title,
              finding->flaky ? " (flaky)" : "");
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
    g_auto(Pursuit) pursuit = {job, trial, cases->pdata[0]};
    pursuit.verdict = verdict_blank();
    const GString *text = pursuit.test->text;
    g_string_append_len(g_string_truncate(job->original, 0), text->str, text->len);
    return pursue(&pursuit, error);
}
