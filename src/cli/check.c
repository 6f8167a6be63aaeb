/* Files are read and reported in order on the main thread, and judged on a pool of threads. */
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/stop.h"
#include "cli/cli.h"
#include "triage/generalize.h"
#include "triage/identify.h"
#include "trial/review.h"

enum { DEFAULT_TIMEOUT = 10 * G_USEC_PER_SEC, MICROSECONDS_A_BYTE = 5, MEMORY_A_BYTE = 64 };

typedef struct {
    Case *test; /* NULL for a file that cannot be read, or that holds no case */
    char *name;
    GAsyncQueue *done; /* gets the job itself, once what follows is filled in */
    Verdict verdict;
    GPtrArray *findings;
    GError *error;
} CheckJob;

typedef struct {
    Options options;
    const Language *language; /* if the user named one */
    int repeats;
    Panel *panel;
    GThreadPool *pool;
    GAsyncQueue *trials; /* those that no thread is using */
    GQueue jobs;         /* not yet reported, oldest first */
    json_t *results;
    unsigned counts[VERDICT_MEMORY + 1], ignored, unreadable;
    char *first_trouble; /* with a file that cannot be read */
    bool found;
} Check;

static void job_free(CheckJob *job) {
    g_clear_pointer(&job->test, case_free);
    g_free(job->name);
    g_async_queue_unref(job->done);
    verdict_clear(&job->verdict);
    g_ptr_array_unref(job->findings);
    g_clear_error(&job->error);
    g_free(job);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckJob, job_free)

static void identify(const Check *check, Trial *trial, CheckJob *job) {
    const Syntax *syntax = check->panel->language->syntax;
    for (guint i = 1; i < job->findings->len; i++)
        if (generalize_applies(job->findings->pdata[i], syntax))
            generalize_finding(job->findings->pdata[i], syntax, job->test->text);
    Finding *first = job->findings->pdata[0];
    if (!identify_finding(trial, job->test, &job->verdict, first, &job->error) ||
        !ignore_matches(check->options.ignored, first))
        return;
    Finding *hidden = identify_hidden(trial, job->test, first, check->options.ignored, &job->error);
    if (hidden) g_ptr_array_add(job->findings, hidden);
}

static void judge(void *data, void *context) {
    CheckJob *job = data;
    const Check *check = context;
    Trial *trial = g_async_queue_try_pop(check->trials);
    if (!trial) trial = trial_new(check->panel, check->panel->implementations);
    Verdict *verdict = &job->verdict;
    trial_review(trial, job->test, check->repeats, verdict, job->findings, &job->error);
    if (job->findings->len && !job->error) identify(check, trial, job);
    if (verdict->kind == VERDICT_OK && verdict->unjudged)
        verdict_give_up(verdict, "%s", verdict->unjudged);
    if (verdict->set_aside) verdict->kind = VERDICT_OK;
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
    g_free(check->first_trouble);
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

static void print_result(const char *file, const json_t *result) {
    const char *why = json_text_at(result, json_object_get(result, "title") ? "title" : "reason");
    cli_print("%s: %s%s%s%s%s\n", file, json_text_at(result, "verdict"),
              json_is_true(json_object_get(result, "ignored")) ? " (ignored)" : "",
              *why ? ": " : "", why,
              json_is_true(json_object_get(result, "flaky")) ? " (flaky)" : "");
    size_t i;
    const json_t *member;
    json_array_foreach(json_object_get(result, "summary"), i, member)
        print_indented(json_string_value(member));
    if (json_object_get(result, "id")) cli_print("    id %s\n", json_text_at(result, "id"));
    json_array_foreach(json_object_get(result, "also"), i, member) print_result(file, member);
}

/* Adds what finding.json would hold, but for what only a campaign knows. */
static bool describe_finding(Check *check, const Finding *finding, json_t *result) {
    g_autoptr(json_t) all = finding_to_json(finding);
    json_object_del(all, "count");
    json_object_del(all, "first_seen");
    json_object_set_new(result, "verdict", json_string(finding->kind));
    json_object_update_missing(result, all);
    bool ignored = ignore_matches(check->options.ignored, finding);
    json_object_set_new(result, "ignored", json_boolean(ignored));
    if (g_str_equal(finding->kind, "crash") && check->panel->targets->len > 1) {
        const json_t *side = json_array_get(json_object_get(result, "outcomes"), 0);
        json_t *summary = json_pack("[s+]", "on ", json_text_at(side, "name"));
        json_array_extend(summary, json_object_get(result, "summary"));
        json_object_set_new(result, "summary", summary);
    }
    return !ignored;
}

static void describe_findings(Check *check, const GPtrArray *findings, json_t *result) {
    bool counts = describe_finding(check, findings->pdata[0], result);
    if (findings->len > 1) json_object_set_new(result, "also", json_array());
    for (guint i = 1; i < findings->len; i++) {
        json_t *other = json_object();
        json_array_append_new(json_object_get(result, "also"), other);
        counts |= describe_finding(check, findings->pdata[i], other);
    }
    check->found |= counts;
    check->ignored += !counts;
}

static void describe_verdict(Check *check, const CheckJob *job, json_t *result) {
    const Verdict *verdict = &job->verdict;
    check->counts[verdict->kind]++;
    json_object_set_new(result, "verdict", json_string(verdict_name(verdict->kind)));
    if (job->findings->len) {
        describe_findings(check, job->findings, result);
        return;
    }
    check->found |= verdict->kind == VERDICT_HANG || verdict->kind == VERDICT_MEMORY;
    if (verdict->detail->len)
        json_object_set_new(result, "reason", json_of_text(verdict->detail->str, -1));
}

static void describe_trouble(Check *check, const char *message, json_t *result) {
    if (!check->unreadable++) check->first_trouble = g_strdup(message);
    json_object_set_new(result, "verdict", json_string("error"));
    json_object_set_new(result, "reason", json_of_text(message, -1));
}

static bool report(Check *check, const CheckJob *job, GError **error) {
    if (job->error && job->test) return error_set(error, "%s", job->error->message);
    if (stop_requested()) return error_set(error, "interrupted while checking %s", job->name);
    json_t *result = json_pack("{so}", "file", json_of_text(job->name, -1));
    json_array_append_new(check->results, result);
    if (job->error)
        describe_trouble(check, job->error->message, result);
    else
        describe_verdict(check, job, result);
    if (!check->options.json) print_result(json_text_at(result, "file"), result);
    return true;
}

/* Waits for the oldest jobs and reports them, until `left` remain. */
static bool report_down_to(Check *check, unsigned left, GError **error) {
    while (check->jobs.length > left) {
        const CheckJob *oldest = g_queue_pop_head(&check->jobs);
        g_autoptr(CheckJob) job = g_async_queue_pop(oldest->done);
        if (!report(check, job, error)) return false;
    }
    return true;
}

/* Takes the case and the name. */
static CheckJob *add_job(Check *check, Case *test, char *name) {
    CheckJob *job = g_new(CheckJob, 1);
    *job = (CheckJob){test, name, g_async_queue_new(), verdict_blank(),
                      g_ptr_array_new_with_free_func((GDestroyNotify)finding_free)};
    g_queue_push_tail(&check->jobs, job);
    return job;
}

/* It is reported in its turn, and the other files are checked all the same. */
static bool add_unreadable(Check *check, const char *path, GError *trouble) {
    CheckJob *job = add_job(check, NULL, g_strdup(path));
    job->error = trouble;
    g_async_queue_push(job->done, job);
    return true;
}

static bool add_caseless(Check *check, const char *path) {
    CheckJob *job = add_job(check, NULL, g_strdup(path));
    g_string_printf(job->verdict.detail, "it holds no %s", check->panel->language->name);
    g_async_queue_push(job->done, job);
    return true;
}

static bool check_file(Check *check, const char *path, GError **error) {
    GError *trouble = NULL;
    const Language *language = check->language ? check->language : language_of_file(path);
    if (!language) {
        error_set(&trouble, "cannot tell the language of %s from its name; pass --language", path);
        return add_unreadable(check, path, trouble);
    }
    if ((!check->panel || check->panel->language != language) &&
        !(report_down_to(check, 0, error) && open_panel(check, language, error)))
        return false;

    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (language->read(check->panel, path, cases, names, &trouble) && !cases->len)
        return add_caseless(check, path);
    while (cases->len) {
        CheckJob *job =
            add_job(check, g_ptr_array_steal_index(cases, 0), g_ptr_array_steal_index(names, 0));
        g_thread_pool_push(check->pool, job, NULL);
        if (report_down_to(check, 2 * (workers_of(check) - 1), error)) continue;
        g_clear_error(&trouble);
        return false;
    }
    return !trouble || add_unreadable(check, path, trouble);
}

/* In a folder, only the files that some language claims are checked. */
static bool list_files(const char *operand, GPtrArray *paths, GError **error) {
    bool listed = file_list(operand, paths, error);
    for (guint i = paths->len; i-- > 0;)
        if (!g_str_equal(paths->pdata[i], operand) && !language_of_file(paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    return listed &&
           (paths->len ||
            error_set(error, "%s is neither a file nor a folder with cases in it", operand));
}

/* An operand's files. To list a folder means looking into each, so that is done once. */
typedef struct {
    const char *operand;
    GPtrArray *paths;
    GError *trouble;
} OperandFiles;

static void clear_operand_files(void *data) {
    OperandFiles *files = data;
    g_ptr_array_unref(files->paths);
    g_clear_error(&files->trouble);
}

static GArray *list_operands(char *const *operands) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(OperandFiles));
    g_array_set_clear_func(all, clear_operand_files);
    for (; *operands; operands++) {
        OperandFiles files = {*operands, g_ptr_array_new_with_free_func(g_free)};
        list_files(*operands, files.paths, &files.trouble);
        g_array_append_val(all, files);
    }
    return all;
}

static bool check_operand(Check *check, OperandFiles *files, GError **error) {
    if (files->trouble) add_unreadable(check, files->operand, g_steal_pointer(&files->trouble));
    for (guint i = 0; i < files->paths->len; i++)
        if (!check_file(check, files->paths->pdata[i], error)) return false;
    return true;
}

/* If a target fails, the files before are still reported. */
static bool check_operands(Check *check, GArray *operands, GError **error) {
    g_autoptr(GError) trouble = NULL;
    for (guint i = 0; i < operands->len; i++)
        if (!check_operand(check, &g_array_index(operands, OperandFiles, i), &trouble)) break;
    report_down_to(check, 0, trouble ? NULL : &trouble);
    return !trouble || error_set(error, "%s", trouble->message);
}

static void print_counts(const Check *check) {
    g_autoptr(GString) line = g_string_new("");
    for (VerdictKind kind = VERDICT_OK; kind <= VERDICT_MEMORY; kind++)
        if (check->counts[kind])
            g_string_append_printf(line, ", %u %s", check->counts[kind], verdict_name(kind));
    if (check->unreadable) g_string_append_printf(line, ", %u error", check->unreadable);
    if (check->ignored) g_string_append_printf(line, " (%u ignored)", check->ignored);
    if (line->len) cli_print("done: %s\n", line->str + strlen(", "));
}

static ExitStatus status_of(const Check *check, GError **error) {
    if (check->unreadable) {
        error_set(error, "%s%s", check->first_trouble,
                  check->unreadable > 1 ? "; other files cannot be read either" : "");
        return EXIT_TROUBLE;
    }
    if (check->found) return EXIT_FINDINGS;
    return check->counts[VERDICT_INCONCLUSIVE] && !check->options.allow_inconclusive
               ? EXIT_INCONCLUSIVE
               : EXIT_CLEAN;
}

/* A large pickle takes seconds a megabyte to read in Python, and many times its size in memory. */
static void fit_limits(Options *options, const GArray *operands) {
    gint64 largest = 0;
    struct stat status;
    for (guint i = 0; i < operands->len; i++) {
        const GPtrArray *paths = g_array_index(operands, OperandFiles, i).paths;
        for (guint k = 0; k < paths->len; k++)
            if (stat(paths->pdata[k], &status) == 0) largest = MAX(largest, status.st_size);
    }
    Limits *limits = &options->limits;
    if (!limits->timeout) limits->timeout = DEFAULT_TIMEOUT + MICROSECONDS_A_BYTE * largest;
    guint64 enough = MIN((guint64)largest * MEMORY_A_BYTE, limits->all_memory);
    if (!options->memory_given) limits->memory = MAX(limits->memory, enough);
}

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Check) check = {.repeats = 1, .results = json_array()};
    g_autofree char *language = NULL;
    const GOptionEntry own[] = {
        {"language", 'l', 0, G_OPTION_ARG_STRING, &language,
         "js, pickle or pickler (default: by each file's extension)", "NAME"},
        {"repeat", 0, 0, G_OPTION_ARG_INT, &check.repeats,
         "Run each file up to N times, for what shows only now and then", "N"},
        {0}};
    OptionGroups groups = OPTIONS_TARGETS | OPTIONS_LANGUAGES | OPTIONS_WORKERS | OPTIONS_IGNORE |
                          OPTIONS_JSON | OPTIONS_VERDICT | OPTIONS_BLAME | OPTIONS_BASELINE;
    if (!options_parse(&check.options, command, groups, own, words, error) ||
        !options_expect(&check.options, command, 1, G_MAXUINT, error) ||
        (language && !(check.language = language_named(language, error))) ||
        (check.repeats < 1 && !error_set(error, "--repeat takes a whole number from 1 up")))
        return EXIT_TROUBLE;
    g_autoptr(GArray) operands = list_operands(check.options.operands);
    fit_limits(&check.options, operands);
    cli_note_old_ids(check.options.ignored, NULL);

    if (!check_operands(&check, operands, error)) return EXIT_TROUBLE;
    if (check.options.json)
        cli_print_json(check.results);
    else
        print_counts(&check);
    return status_of(&check, error);
}

const Command check_command = {
    "check", "FILE...",
    "Judge your own scripts, pickles or pickler cases (.py): do they crash, or get different "
    "answers?",
    "  quarrel check model.pkl\n"
    "  quarrel check -t js102 test.js          compare its JIT with its interpreter\n"
    "  quarrel check -t duk -t mujs --json tests/\n",
    run};
