#include "target/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/stop.h"
#include "target/crash/symbolizer.h"
#include "target/scratch.h"
#include "target/warden.h"

enum { OUTPUT_DEFAULT = 1 << 20, LOG_KEPT = 256 << 10, CHUNK = 64 << 10, LAST_CHUNKS_MAX = 64 };
enum { REPORT_TIME = 60 * G_USEC_PER_SEC };

void close_descriptor(int *descriptor) {
    if (*descriptor >= 0) close(*descriptor);
    *descriptor = -1;
}

static GStrv confined_environment(const char *folder) {
    static const char *const inherited[] = {"PATH", "LD_LIBRARY_PATH", "ASAN_SYMBOLIZER_PATH"};
    GStrv environment = g_environ_setenv(NULL, "HOME", folder, TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", folder, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++) {
        const char *value = g_getenv(inherited[i]);
        if (value) environment = g_environ_setenv(environment, inherited[i], value, TRUE);
    }
    return environment;
}

static GStrv environment_for(const Child *child, char *const *additions) {
    GStrv environment = child->folder ? confined_environment(child->folder) : g_get_environ();
    for (; additions && *additions; additions++) {
        g_auto(GStrv) parts = g_strsplit(*additions, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1] ? parts[1] : "", TRUE);
    }
    return environment;
}

/* Keeps the reading end, which never blocks, and returns the other. */
static int open_pipe(int *ours) {
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0) fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *ours = ends[0];
    return ends[1];
}

static void explain_failure(const char *name, const char *program, GError **error) {
    bool bad_header = errno == ENOEXEC || (errno == ENOENT && access(program, F_OK) == 0);
    error_set(error, "cannot run %s: %s", name,
              bad_header ? "its interpreter is missing or it is for another system; a script must "
                           "begin with #!, without a byte-order mark or CRLF"
                         : error_advice(NULL));
}

static bool launch_child(Child *child, const Launch *launch, const Wiring *wiring,
                         const Confinement *confinement, GError **error) {
    const char *name = launch->words[0];
    g_autofree char *program = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
    if (!program) return error_set(error, "%s is not on PATH; install it", name);
    g_auto(GStrv) environment = environment_for(child, launch->environment);
    Spawn plan = {program,        launch->words, environment,
                  launch->folder, confinement,   .listing = child->listing};

    int input = wiring->input ? dup(wiring->input) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    plan.descriptors[plan.descriptor_count++] = (Descriptor){input, STDIN_FILENO};
    plan.descriptors[plan.descriptor_count++] =
        (Descriptor){open_pipe(&child->output_pipe), STDOUT_FILENO};
    plan.descriptors[plan.descriptor_count++] =
        (Descriptor){open_pipe(&child->log_pipe), STDERR_FILENO};
    for (size_t i = 0; i < wiring->descriptor_count; i++)
        plan.descriptors[plan.descriptor_count++] = wiring->descriptors[i];

    child->pid = spawn(&plan);
    if (child->pid < 0) explain_failure(name, program, error);
    for (int i = 0; i <= STDERR_FILENO; i++) close(plan.descriptors[i].ours);
    return child->pid > 0;
}

static bool launch_confined(Child *child, const Launch *launch, const Wiring *wiring,
                            GError **error) {
    if (!(child->folder = scratch_folder(error))) return false;
    const char *writable[5] = {child->folder, "/dev/null", launch->writable};
    writable[launch->writable ? 3 : 2] = symbolizer_cache();
    Confinement confinement;
    if (!confinement_prepare(&confinement, writable, error)) return false;
    bool launched = launch_child(child, launch, wiring, &confinement, error);
    confinement_release(&confinement);
    return launched;
}

static void release(Child *child) {
    close_descriptor(&child->pidfd);
    close_descriptor(&child->output_pipe);
    close_descriptor(&child->log_pipe);
    g_string_free(child->output, TRUE);
    g_string_free(child->log, TRUE);
    if (child->folder && rmdir(child->folder) < 0) file_remove_tree(child->folder);
    g_free(child->folder);
    *child = (Child){0};
}

bool child_start(Child *child, const Launch *launch, const Wiring *wiring, const Limits *limits,
                 GError **error) {
    _Atomic pid_t *listing = scratch_mend(error) ? warden_reserve(error) : NULL;
    if (!listing) return false;
    *child = (Child){.pidfd = -1,
                     .output_pipe = -1,
                     .log_pipe = -1,
                     .output = g_string_new(""),
                     .log = g_string_new(""),
                     .limits = limits,
                     .listing = listing};
    if (!(limits->confined ? launch_confined(child, launch, wiring, error)
                           : launch_child(child, launch, wiring, NULL, error))) {
        *listing = 0;
        release(child);
        return false;
    }
    watch_begin(&child->watch, child->pid);
    child->pidfd = syscall(SYS_pidfd_open, child->pid, 0);
    if (child->pidfd >= 0) return true;
    error_set(error, "cannot watch a process: %s", error_advice("Linux 5.3 or later is needed"));
    child_end(child, END_SKIPPED, NULL);
    return false;
}

static size_t output_limit(const Child *child) {
    return child->limits->output ? child->limits->output : OUTPUT_DEFAULT;
}

bool child_flooded(const Child *child) {
    return child->output->len > output_limit(child);
}

/* Reads one chunk, and closes the pipe at its end. True if more may be waiting. */
static bool read_chunk(int *pipe, GString *into) {
    if (*pipe < 0) return false;
    char chunk[CHUNK];
    ssize_t size = read(*pipe, chunk, sizeof chunk);
    if (size == 0) close_descriptor(pipe);
    if (size > 0) g_string_append_len(into, chunk, size);
    return size == sizeof chunk;
}

static bool read_output(Child *child) {
    GString *output = child->output;
    size_t kept = output->len;
    bool was_flooded = child_flooded(child), more = read_chunk(&child->output_pipe, output);
    if (!was_flooded) return more;
    digest_add(&child->excess, output->str + kept, output->len - kept);
    g_string_truncate(output, kept);
    return more;
}

/* The end of a log is what tells of a crash. */
static bool read_log(Child *child) {
    if (child->log->len > 2 * LOG_KEPT) g_string_erase(child->log, 0, child->log->len - LOG_KEPT);
    return read_chunk(&child->log_pipe, child->log);
}

/* A sanitizer announces itself and then takes seconds to find the names for its stack. */
static gint64 allowing_for_report(const Child *child, gint64 timeout) {
    bool reporting = child->log->len && strstr(child->log->str, "Sanitizer");
    return timeout && reporting ? timeout + REPORT_TIME : timeout;
}

End child_wait(Child *child, struct pollfd *also, gint64 timeout) {
    enum { ALSO, EXIT, OUTPUT, LOG, WATCHED };
    for (;;) {
        /* poll looks in this order, so what was printed before an answer is seen with it. */
        struct pollfd files[WATCHED] = {also ? *also : (struct pollfd){-1},
                                        {child->pidfd, POLLIN},
                                        {child->output_pipe, POLLIN},
                                        {child->log_pipe, POLLIN}};
        poll(files, WATCHED, WATCH_INTERVAL_MS);
        if (also) also->revents = files[ALSO].revents;
        if (files[LOG].revents) read_log(child);
        guint64 before = child->output->len + child->excess.size;
        if (files[OUTPUT].revents) read_output(child);
        bool news = child->output->len + child->excess.size > before || files[ALSO].revents;
        if (!news && files[EXIT].revents) return END_DIED;

        if (stop_overdue()) return END_SKIPPED;
        End end = watch_check(&child->watch, child->limits, allowing_for_report(child, timeout));
        if (news || end != END_CLEAN) return end;
    }
}

void outcome_set_status(Outcome *outcome, int status) {
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

gint64 child_take_cpu_time(Child *child) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(child->pid, &clock) != 0 || clock_gettime(clock, &used) < 0) return 0;
    gint64 before = child->cpu_taken;
    child->cpu_taken = used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
    return child->cpu_taken - before;
}

void child_end(Child *child, End end, Outcome *outcome) {
    if (!child->pid) return;
    if (outcome) outcome->cpu_time = child_take_cpu_time(child);
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* an unconfined one may have left its group */
    int status = 0;
    waitpid(child->pid, &status, 0);
    *child->listing = 0;
    while (waitpid(-child->pid, NULL, 0) > 0) {
    }
    warden_reap_strays();
    watch_end(&child->watch);
    if (outcome) {
        for (int i = 0; i < LAST_CHUNKS_MAX && read_output(child); i++) {
        }
        for (int i = 0; i < LAST_CHUNKS_MAX && read_log(child); i++) {
        }
        outcome->end = end;
        outcome->excess = child->excess;
        if (end == END_DIED) outcome_set_status(outcome, status);
        g_string_append_len(outcome->output, child->output->str, child->output->len);
        g_string_append_len(outcome->log, child->log->str, child->log->len);
    }
    release(child);
}
