/* Files are read and reported in order on the main thread, and judged on a pool of threads. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/stop.h"
#include "cli/cli.h"
#include "trial/trial.h"

enum { DEFAULT_TIMEOUT = 10 * G_USEC_PER_SEC, MICROSECONDS_A_BYTE = 5, MEMORY_A_BYTE = 64 };

typedef struct {
    Case *test;
    char *name;
    GAsyncQueue *done; /* gets the job itself, once what follows is filled in */
    Verdict verdict;
    Finding *finding;
    GError *error;
} Job;

typedef struct {
    Options options;
    const Language *language; /* if the user named one */
    Panel *panel;
    GThreadPool *pool;
    GAsyncQueue *trials; /* those that no thread is using */
    GQueue jobs;         /* not yet reported, oldest first */
    json_t *results;
    bool found;
} Check;

static void job_free(Job *job) {
    case_free(job->test);
    g_free(job->name);
    g_async_queue_unref(job->done);
    verdict_clear(&job->verdict);
    if (job->finding) finding_free(job->finding);
    g_clear_error(&job->error);
    g_free(job);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

static void judge(void *data, void *context) {
    Job *job = data;
    const Check *check = context;
    Trial *trial = g_async_queue_try_pop(check->trials);
    if (!trial) trial = trial_new(check->panel, check->panel->implementations);
    Reproduction reproduction;
    if (trial_confirm(trial, job->test, &job->verdict, &reproduction, &job->error) &&
        verdict_is_finding(&job->verdict))
        job->finding = trial_finding(trial, job->test, &job->verdict, reproduction);
    g_async_queue_push_front(check->trials, trial);
    g_async_queue_push(job->done, job);
}

static void close_panel(Check *check) {
    if (check->pool) g_thread_pool_free(g_steal_pointer(&check->pool), TRUE, TRUE);
    g_queue_clear_full(&check->jobs, (GDestroyNotify)job_free);
    g_clear_pointer(&check->trials, g_async_queue_unref);
    g_clear_pointer(&check->panel, panel_close);
}

static void check_clear(Check *check) {
    close_panel(check);
    json_decref(check->results);
    options_clear(&check->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/* Unless told, no more than can each take all its memory, so that no verdict depends on others. */
static unsigned workers_of(const Check *check) {
    const Limits *limits = &check->options.limits;
    unsigned workers = options_workers(&check->options);
    if (check->options.campaign.workers || !limits->memory || !limits->all_memory) return workers;
    return CLAMP(limits->all_memory / limits->memory, 1, workers);
}

/* A target dies with the thread that started it, so the pool has threads of its own. */
static bool open_panel(Check *check, const Language *language, GError **error) {
    close_panel(check);
    check->panel = options_open_panel(&check->options, language->name, error);
    if (!check->panel) return false;
    cli_warn_of(check->panel);
    check->trials = g_async_queue_new_full((GDestroyNotify)trial_free);
    check->pool = g_thread_pool_new(judge, check, (int)workers_of(check), TRUE, error);
    return !*error;
}

static void print_indented(const char *text) {
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", 0);
    for (GStrv line = lines; *line; line++) cli_print("    %s\n", *line);
}

static void print_result(const json_t *result) {
    const char *why = json_text_at(result, json_object_get(result, "title") ? "title" : "reason");
    cli_print("%s: %s%s%s%s\n", json_text_at(result, "file"), json_text_at(result, "verdict"),
              json_is_true(json_object_get(result, "ignored")) ? " (ignored)" : "",
              *why ? ": " : "", why);
    size_t i;
    const json_t *line;
    json_array_foreach(json_object_get(result, "summary"), i, line)
        print_indented(json_string_value(line));
}

/* Adds what finding.json would hold, but for what only a campaign knows. */
static bool describe_finding(Check *check, const Finding *finding, json_t *result) {
    g_autoptr(json_t) all = finding_to_json(finding);
    json_object_del(all, "count");
    json_object_del(all, "first_seen");
    json_object_update_missing(result, all);
    bool ignored = ignore_matches(check->options.ignored, finding);
    json_object_set_new(result, "ignored", json_boolean(ignored));
    return !ignored;
}

static bool report(Check *check, const Job *job, GError **error) {
    if (job->error) return error_set(error, "%s", job->error->message);
    if (stop_requested()) return error_set(error, "interrupted while checking %s", job->name);

    const Verdict *verdict = &job->verdict;
    json_t *result = json_pack("{so ss}", "file", json_of_text(job->name, -1), "verdict",
                               verdict_name(verdict->kind));
    json_array_append_new(check->results, result);
    if (job->finding) {
        check->found |= describe_finding(check, job->finding, result);
    } else {
        check->found |= verdict->kind == VERDICT_HANG || verdict->kind == VERDICT_MEMORY;
        if (verdict->detail->len)
            json_object_set_new(result, "reason", json_of_text(verdict->detail->str, -1));
    }
    if (!check->options.json) print_result(result);
    return true;
}

/* Waits for the oldest jobs and reports them, until `left` remain. */
static bool report_down_to(Check *check, unsigned left, GError **error) {
    while (check->jobs.length > left) {
        const Job *oldest = g_queue_pop_head(&check->jobs);
        g_autoptr(Job) job = g_async_queue_pop(oldest->done);
        if (!report(check, job, error)) return false;
    }
    return true;
}

static bool check_file(Check *check, const char *path, GError **error) {
    const Language *language = check->language ? check->language : language_of_file(path);
    if (!language)
        return error_set(error, "cannot tell the language of %s from its name; pass --language",
                         path);
    if ((!check->panel || check->panel->language != language) &&
        !(report_down_to(check, 0, error) && open_panel(check, language, error)))
        return false;

    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!language->read(check->panel, path, cases, names, error)) return false;
    while (cases->len) {
        Job *job = g_new(Job, 1);
        *job = (Job){g_ptr_array_steal_index(cases, 0), g_ptr_array_steal_index(names, 0),
                     g_async_queue_new()};
        job->verdict = verdict_blank();
        g_queue_push_tail(&check->jobs, job);
        g_thread_pool_push(check->pool, job, NULL);
        if (!report_down_to(check, 2 * (workers_of(check) - 1), error)) return false;
    }
    return true;
}

/* The files before a bad one are still reported. */
static bool check_files(Check *check, const GPtrArray *paths, GError **error) {
    g_autoptr(GError) trouble = NULL;
    for (guint i = 0; i < paths->len && check_file(check, paths->pdata[i], &trouble);) i++;
    report_down_to(check, 0, trouble ? NULL : &trouble);
    return !trouble || error_set(error, "%s", trouble->message);
}

/* In a folder, only the files that some language claims are checked. */
static bool list_files(GStrv operands, GPtrArray *paths, GError **error) {
    for (; *operands; operands++) {
        guint before = paths->len;
        if (!file_list(*operands, paths, error)) return false;
        for (guint i = paths->len; i > before; i--) {
            const char *path = paths->pdata[i - 1];
            if (!g_str_equal(path, *operands) && !language_of_file(path))
                g_ptr_array_remove_index(paths, i - 1);
        }
        if (paths->len == before)
            return error_set(error, "%s is neither a file nor a folder with cases in it",
                             *operands);
    }
    return true;
}

/* A large pickle takes seconds a megabyte to read in Python, and many times its size in memory. */
static void fit_limits(Options *options, const GPtrArray *paths) {
    gint64 largest = 0;
    struct stat status;
    for (guint i = 0; i < paths->len; i++)
        if (stat(paths->pdata[i], &status) == 0) largest = MAX(largest, status.st_size);
    Limits *limits = &options->limits;
    if (!limits->timeout) limits->timeout = DEFAULT_TIMEOUT + MICROSECONDS_A_BYTE * largest;
    guint64 enough = MIN((guint64)largest * MEMORY_A_BYTE, limits->all_memory);
    if (!options->memory_given) limits->memory = MAX(limits->memory, enough);
}

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Check) check = {.results = json_array()};
    g_autofree char *language = NULL;
    const GOptionEntry own[] = {{"language", 'l', 0, G_OPTION_ARG_STRING, &language,
                                 "js or pickle (default: by each file's extension)", "NAME"},
                                {0}};
    OptionGroups groups =
        OPTIONS_TARGETS | OPTIONS_LANGUAGES | OPTIONS_WORKERS | OPTIONS_IGNORE | OPTIONS_JSON;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!options_parse(&check.options, command, groups, own, words, error) ||
        !options_expect(&check.options, command, 1, G_MAXUINT, error) ||
        (language && !(check.language = language_named(language, error))) ||
        !list_files(check.options.operands, paths, error))
        return EXIT_TROUBLE;
    fit_limits(&check.options, paths);

    if (!check_files(&check, paths, error)) return EXIT_TROUBLE;
    if (check.options.json) cli_print_json(check.results);
    return check.found ? EXIT_FINDINGS : EXIT_CLEAN;
}

const Command check_command = {
    "check", "FILE...",
    "Judge your own scripts or pickles: do they crash, or get different answers?",
    "  quarrel check model.pkl\n"
    "  quarrel check -t js102 test.js          compare its JIT with its interpreter\n"
    "  quarrel check -t duk -t mujs --json tests/\n",
    run};
