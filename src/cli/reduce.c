/* `quarrel reduce`: its options, its progress line and its output file. */
#include "cli/reduce.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "reduce/region.h"

enum { FILE_LIMIT = 64 * 1000 * 1000 };
enum { REDRAW_INTERVAL = G_USEC_PER_SEC / 10, LOG_INTERVAL = 5 * G_USEC_PER_SEC };

static char *describe_progress(const Job *job) {
    g_autofree char *elapsed = text_duration(g_get_monotonic_time() - job->started);
    return g_strdup_printf("%zu -> %zu bytes in %" G_GUINT64_FORMAT " runs, %s", job->original->len,
                           job->best->len, (guint64)job->runs, elapsed);
}

/* A terminal gets one line that is redrawn; a log gets a new one now and then. */
static void show_progress(Job *job) {
    gint64 now = g_get_monotonic_time();
    if (now - job->shown < REDRAW_INTERVAL) return;
    bool redraws = isatty(STDERR_FILENO);
    if (!redraws && now - job->shown < LOG_INTERVAL) return;
    job->shown = now;
    g_autofree char *line = describe_progress(job);
    fprintf(stderr, redraws ? "\r%s\033[K" : "%s\n", line);
}

typedef struct {
    Job *job;
    JobTest test;
    void *context;
    GString *earlier; /* a result in the output file that still passes the test; may be NULL */
} Watched;

static Interest test_watched(void *context, unsigned lane, const GString *candidate) {
    const Watched *watched = context;
    Job *job = watched->job;
    if (job->deadline && g_get_monotonic_time() > job->deadline) stop_request();
    if (job->error || stop_requested()) return INTEREST_GIVE_UP;
    if (lane == 0) show_progress(job);
    job->runs++;
    return watched->test(watched->context, lane, candidate);
}

static void save(void *context, const GString *best) {
    const Watched *watched = context;
    Job *job = watched->job;
    if (watched->earlier && watched->earlier->len <= best->len) return;
    if (!job->error) file_write(job->output, best->str, best->len, &job->error);
}

/* What an earlier reduction left is overwritten only by something smaller, unless it is stale. */
static GString *earlier_result(const Job *job, JobTest test, void *context) {
    g_autoptr(GString) earlier = file_read(job->output, job->original->len, NULL);
    bool is_worth_keeping =
        earlier && earlier->len < job->original->len && test(context, 0, earlier) != INTEREST_NO;
    return is_worth_keeping ? g_steal_pointer(&earlier) : NULL;
}

void job_reduce(Job *job, unsigned lanes, JobTest test, void *context) {
    g_autoptr(GString) earlier = earlier_result(job, test, context);
    Watched watched = {job, test, context, earlier};
    Reducer reducer = {.syntax = job->language ? job->language->syntax : NULL,
                       .lanes = lanes,
                       .test = test_watched,
                       .improved = save,
                       .context = &watched};
    g_string_append_len(g_string_truncate(job->best, 0), job->original->str, job->original->len);
    save(&watched, job->best);
    job->finished = !job->error && reduce_text(&reducer, job->best);
    if (isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
    if (earlier && earlier->len <= job->best->len) {
        if (earlier->len < job->best->len)
            cli_note("%s holds a smaller result already, which stays.\n", job->output);
        g_string_append_len(g_string_truncate(job->best, 0), earlier->str, earlier->len);
    }
}

bool job_succeeded(Job *job, GError **error) {
    if (!job->error) return true;
    g_propagate_error(error, g_steal_pointer(&job->error));
    return false;
}

/* "case.js" becomes "case.reduced.js". */
static char *default_output(const char *input) {
    const char *slash = strrchr(input, '/'), *name = slash ? slash + 1 : input;
    const char *dot = strrchr(name, '.');
    if (!dot || dot == name) dot = name + strlen(name);
    return g_strdup_printf("%.*s.reduced%s", (int)(dot - input), input, dot);
}

static bool check_output(const Job *job, GError **error) {
    struct stat input, output;
    g_autofree char *folder = g_path_get_dirname(job->output);
    if (lstat(job->output, &output) < 0) return file_make_folder(folder, error);
    if (!S_ISREG(output.st_mode))
        return error_set(error, "%s is not a regular file; give -o a file's name", job->output);
    if (stat(job->input, &input) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino)
        return error_set(error, "%s is the input, which is never changed; give -o another name",
                         job->output);
    return true;
}

static bool check_markers(const Job *job, GError **error) {
    Region region;
    if (region_find(job->original, &region, error)) return true;
    g_prefix_error(error, "%s ", job->input);
    return false;
}

static bool check_test(const Options *options, const Conditions *c, GError **error) {
    bool has_conditions = c->crashes || c->hangs || c->text || c->pattern || c->flags[0] ||
                          c->flags[1] || c->repeats != 1;
    if (c->repeats < 1) return error_set(error, "--repeat takes a whole number from 1 up");
    if (c->crashes && c->hangs) return error_set(error, "give either --crashes or --hangs");
    if (options->rest && options->targets)
        return error_set(error, "give either -t or a command after --, not both");
    if (!options->rest && has_conditions)
        return error_set(error, "a condition needs a command to run; end with `-- COMMAND @@`");
    return true;
}

static bool reduce_file(Job *job, const Conditions *conditions, GError **error) {
    g_autoptr(GString) original = job->original = file_read(job->input, FILE_LIMIT, error);
    g_autoptr(GString) best = job->best = g_string_new(NULL);
    if (!original || !check_markers(job, error) || !check_output(job, error)) return false;
    if (job->options->rest ? !reduce_by_command(job, conditions, error)
                           : !reduce_by_finding(job, error))
        return false;
    g_autofree char *progress = describe_progress(job);
    cli_print("%s: %s%s\n", job->output, progress, job->finished ? "" : " (stopped early)");
    if (job->finished && !best->len && original->len)
        cli_note("An empty file is interesting too, so the test may not be looking at the file.\n");
    return true;
}

static void conditions_clear(Conditions *conditions) {
    g_free(conditions->text);
    g_free(conditions->pattern);
    g_free(conditions->flags[0]);
    g_free(conditions->flags[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conditions, conditions_clear)

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Options) options = {0};
    g_auto(Conditions) c = {.repeats = 1};
    g_autofree char *output = NULL, *language = NULL, *time = NULL;
    const GOptionArg flag = G_OPTION_ARG_NONE, text = G_OPTION_ARG_FILENAME;
    const GOptionEntry own[] = {
        {"output", 'o', 0, text, &output, "The result (default: case.reduced.js for case.js)",
         "FILE"},
        {"crashes", 0, 0, flag, &c.crashes, "The command must crash as it does now"},
        {"hangs", 0, 0, flag, &c.hangs, "The command must run past --timeout"},
        {"outputs", 0, 0, text, &c.text, "The command must print this text", "TEXT"},
        {"matches", 0, 0, text, &c.pattern, "The command's output must match this", "REGEX"},
        {"flags-a", 0, 0, text, &c.flags[0], "The command must behave one way with these", "FLAGS"},
        {"flags-b", 0, 0, text, &c.flags[1], "... and another way with these", "FLAGS"},
        {"repeat", 0, 0, G_OPTION_ARG_INT, &c.repeats, "One success in N runs is enough", "N"},
        {"time", 0, 0, text, &time, "Stop after this long: 60, 10m, 8h", "T"},
        {"language", 'l', 0, text, &language, "js, pickle or pickler (default: by the extension)",
         "NAME"},
        {0}};
    gint64 duration = 0;
    OptionGroups groups = OPTIONS_TARGETS | OPTIONS_WORKERS | OPTIONS_COMMAND;
    if (!options_parse(&options, command, groups, own, words, error) ||
        !options_expect(&options, command, 1, 1, error) || !check_test(&options, &c, error) ||
        (time && !text_parse_duration(time, &duration, error)))
        return EXIT_TROUBLE;
    const char *input = options.operands[0];
    if (!output) output = default_output(input);
    Job job = {&options, input, output};
    job.language = language ? language_named(language, error) : language_of_file(input);
    if (language && !job.language) return EXIT_TROUBLE;
    job.started = job.shown = g_get_monotonic_time();
    job.deadline = duration ? job.started + duration : 0;
    return reduce_file(&job, &c, error) ? EXIT_CLEAN : EXIT_TROUBLE;
}

const Command reduce_command = {
    "reduce", "FILE [-- COMMAND @@]",
    "Shrink a file for as long as it shows the same finding, or passes your test",
    "  quarrel reduce case.js -t js102 -o small.js          keep its crash or mismatch\n"
    "  quarrel reduce case.js -- ./test.sh @@               keep exit status 0\n"
    "  quarrel reduce case.js --crashes -- ./js --fuzzing-safe @@\n"
    "  quarrel reduce case.js --flags-a=--no-ion --flags-b=--ion-eager -- ./js @@\n",
    run};
