#include "target/channel.h"

#include "base/file.h"
#include "base/stop.h"
#include "base/words.h"
#include "target/crash/symbolizer.h"
#include "target/edge_map.h"
#include "target/scratch.h"

enum {
    PATIENCE = 15 * G_USEC_PER_SEC,
    FIRST_START_UP = 3 * G_USEC_PER_SEC,
    VALGRIND_SLOWDOWN = 30
};

static const Channel *const channels[] = {
    [CHANNEL_PROCESS] = NULL, [CHANNEL_PIPE] = &pipe_channel, [CHANNEL_REPRL] = &reprl_channel};

const char *runner_token(void) {
    static char *token;
    if (g_once_init_enter(&token))
        g_once_init_leave(&token, g_strdup_printf("Q%08x%08x", g_random_int(), g_random_int()));
    return token;
}

static gint64 slowed(const Runner *runner, gint64 microseconds) {
    return microseconds * (runner->limits.under_valgrind ? VALGRIND_SLOWDOWN : 1);
}

void runner_set_timeout(Runner *runner, gint64 microseconds) {
    runner->limits.timeout = slowed(runner, microseconds);
}

gint64 runner_patience(const Runner *runner) {
    return MAX(runner->limits.timeout, runner->patience);
}

Runner *runner_new(Implementation *implementation, const Limits *limits, const char *extension) {
    Runner *runner = g_new(Runner, 1);
    *runner =
        (Runner){.implementation = implementation_ref(implementation),
                 .limits = *limits,
                 .environment = words_join((GStrv)crash_environment, implementation->environment),
                 .extension = extension};
    words_append(&runner->environment, symbolizer_environment());
    runner->environment = g_environ_setenv(runner->environment, "TZ", "UTC", FALSE);
    runner->start_up =
        slowed(runner, implementation->start_up ? implementation->start_up : FIRST_START_UP);
    runner->patience = slowed(runner, PATIENCE);
    runner_set_timeout(runner, limits->timeout);
    stat(implementation->launcher[0], &runner->program);
    return runner;
}

void runner_restart(Runner *runner) {
    child_end(&runner->child, END_SKIPPED, NULL);
    if (runner->link) channels[runner->implementation->channel]->close(runner);
    runner->link = NULL;
    runner->served = 0;
}

void runner_free(Runner *runner) {
    runner_restart(runner);
    if (runner->folder) file_remove_tree(runner->folder);
    g_free(runner->folder);
    g_strfreev(runner->environment);
    implementation_unref(runner->implementation);
    g_free(runner);
}

guint32 runner_edge_count(const Runner *runner) {
    return runner->edge_count;
}

/* A finding must not name one build and come from another. Asked before a start, for a plain
 * message, and after it, since the file may change in between. */
static bool is_unchanged(const Runner *runner, GError **error) {
    const char *path = runner->implementation->launcher[0];
    struct stat now = {0};
    stat(path, &now);
    const struct stat *then = &runner->program;
    return (now.st_ino == then->st_ino && now.st_size == then->st_size &&
            now.st_mtime == then->st_mtime) ||
           error_set(error, "%s was replaced or removed during the run; run again to continue",
                     path);
}

static GStrv command_line(const Runner *runner, char *const *tail, const char *file) {
    g_auto(GStrv) line = implementation_line(runner->implementation, tail, file);
    return runner->limits.under_valgrind ? words_join((GStrv)crash_valgrind_launcher, line)
                                         : g_steal_pointer(&line);
}

GStrv runner_command(const Runner *runner, CaseFile file) {
    const Implementation *implementation = runner->implementation;
    if (!implementation->command) return NULL;
    g_auto(GStrv) tail = words_join(file.flags, implementation->command);
    g_auto(GStrv) line = command_line(runner, tail, NULL);
    if (!*implementation->environment) return g_steal_pointer(&line);
    g_auto(GStrv) settings = words_join((char *[]){"env", NULL}, implementation->environment);
    return words_join(settings, line);
}

bool runner_launch(Runner *runner, const Wiring *wiring, Launch extra, GError **error) {
    g_auto(GStrv) words = command_line(runner, runner->implementation->serve, NULL);
    g_auto(GStrv) environment = words_join(runner->environment, extra.environment);
    Launch launch = {words, environment, .writable = extra.writable};
    return is_unchanged(runner, error) &&
           child_start(&runner->child, &launch, wiring, &runner->limits, error) &&
           is_unchanged(runner, error);
}

bool runner_fail(Runner *runner, End end, const char *problem, GError **error) {
    g_auto(Outcome) outcome = outcome_blank();
    child_end(&runner->child, end, &outcome);
    g_autofree char *ending = outcome_describe(&outcome);
    return error_set(error, "%s %s: it %s", runner->implementation->name, problem, ending);
}

static char *write_case(Runner *runner, const GString *text, GError **error) {
    if (!runner->folder && !(runner->folder = scratch_folder(error))) return NULL;
    g_autofree char *path = g_strconcat(runner->folder, "/case", runner->extension, NULL);
    return scratch_write(path, text->str, text->len, error) ? g_steal_pointer(&path) : NULL;
}

/* An instrumented build reports its edges outside REPRL too. */
static bool run_command(Runner *runner, char *const *words, Outcome *outcome, GError **error) {
    const Implementation *implementation = runner->implementation;
    Limits limits = runner->limits;
    if (limits.timeout) limits.timeout += runner->start_up;
    g_auto(EdgeMap) map = {0};
    bool has_edges = implementation->channel == CHANNEL_REPRL && !implementation->writable;
    if (has_edges && !edge_map_open(&map, error)) return false;
    g_auto(GStrv) environment = words_join(runner->environment, (char *[]){map.setting, NULL});
    Launch launch = {words, environment,
                     .writable = has_edges ? map.path : implementation->writable};
    if (!process_run(&launch, &limits, outcome, error)) return false;
    if (has_edges) edge_map_take(&map, outcome->edges);
    edge_map_drop_notices(outcome->output);
    return is_unchanged(runner, error);
}

bool runner_run_file(Runner *runner, CaseFile file, Outcome *outcome, GError **error) {
    if (!is_unchanged(runner, error)) return false;
    g_autofree char *path = write_case(runner, file.text, error);
    if (!path) return false;
    g_auto(GStrv) tail = words_join(file.flags, runner->implementation->command);
    g_auto(GStrv) words = command_line(runner, tail, path);
    if (!run_command(runner, words, outcome, error)) return false;
    if (outcome->end == END_CLEAN) runner->start_up = MIN(runner->start_up, outcome->microseconds);
    /* The folder differs from side to side, and is gone by the time anyone reads of it. */
    g_autofree char *name = g_path_get_basename(path);
    g_string_replace(outcome->output, path, name, 0);
    if (outcome->truncated && outcome->end != END_DIED) outcome->end = END_EXHAUSTED;
    return true;
}

void runner_debug(Runner *runner, CaseFile file, const GString *request, Crash *crash) {
    const Implementation *implementation = runner->implementation;
    bool by_file = implementation->command != NULL;
    g_autoptr(GString) input = g_string_new("");
    if (implementation->greeting)
        g_string_append_len(input, implementation->greeting->str, implementation->greeting->len);
    g_string_append_len(input, request->str, request->len);
    g_autofree char *path = write_case(runner, by_file ? file.text : input, NULL);
    if (!path) return;
    g_auto(GStrv) tail =
        words_join(file.flags, by_file ? implementation->command : implementation->serve);
    g_auto(GStrv) words = implementation_line(implementation, tail, path);
    crash_debug(crash, words, runner->environment, by_file ? NULL : path, &runner->limits);
}

static bool is_worn_out(const Runner *runner) {
    unsigned most = runner->implementation->restart_after;
    guint64 cap = runner->limits.memory;
    return (most && runner->served >= most) || (cap && runner->child.watch.resident > cap / 2);
}

/* Returns how many requests it settled. */
static size_t serve(Runner *runner, Batch batch, GError **error) {
    const Channel *channel = channels[runner->implementation->channel];
    if (!channel)
        return runner_run_file(runner, (CaseFile){batch.requests[0]}, batch.outcomes[0], error);
    if (!runner->child.pid || is_worn_out(runner)) {
        runner_restart(runner);
        if (!channel->open(runner, error)) return 0;
    }
    unsigned most = runner->implementation->restart_after;
    if (most) batch.count = MIN(batch.count, most - runner->served);
    size_t settled = channel->exchange(runner, batch);
    for (size_t i = 0; i < settled; i++) batch.outcomes[i]->earlier = runner->served++;
    return settled;
}

bool runner_run(Runner *runner, GString *const *requests, Outcome *const *outcomes, size_t count,
                GError **error) {
    for (size_t i = 0; i < count; i++) outcome_reset(outcomes[i]);
    for (size_t done = 0; done < count && !stop_overdue();) {
        g_autoptr(GError) trouble = NULL;
        done += serve(runner, (Batch){requests + done, outcomes + done, count - done}, &trouble);
        if (trouble && !stop_overdue()) {
            g_propagate_error(error, g_steal_pointer(&trouble));
            return false;
        }
    }
    return true;
}

static bool renew(Runner *runner) {
    if (!runner->implementation->renewal || !runner->child.pid || is_worn_out(runner)) return false;
    g_autoptr(GString) request = g_string_new(runner->implementation->renewal);
    g_auto(Outcome) outcome = outcome_blank();
    return runner_run(runner, &request, (Outcome *[]){&outcome}, 1, NULL) &&
           outcome.end == END_CLEAN;
}

/* Only a process that we started ourselves can tell how it died. */
bool runner_run_fresh(Runner *runner, GString *request, Outcome *outcome, GError **error) {
    if (renew(runner) && runner_run(runner, &request, &outcome, 1, NULL) &&
        outcome->end != END_DIED)
        return true;
    runner_restart(runner);
    return runner_run(runner, &request, &outcome, 1, error);
}
