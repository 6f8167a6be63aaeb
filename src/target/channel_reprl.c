/* REPRL, the protocol of builds instrumented for Fuzzilli. Commands and statuses pass on two pipes,
 * the script in a memory file, and coverage in a bitmap in POSIX shared memory. */
#include "target/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "target/edge_map.h"

enum { THEIR_COMMANDS = 100, THEIR_STATUSES, THEIR_SCRIPT, THEIR_PRINTS };
enum { SCRIPT_MAX = 16 << 20, MESSAGE_MAX = 64 };

typedef struct {
    int commands, statuses, script, prints;
    EdgeMap map;
} Reprl;

/* A message is written at once, and starts with a word. SpiderMonkey adds a hash to its status. */
static End read_word(Runner *runner, void *word, gint64 timeout) {
    Reprl *reprl = runner->link;
    struct pollfd status = {reprl->statuses, POLLIN};
    char message[MESSAGE_MAX];
    watch_progress(&runner->child.watch);
    for (;;) {
        End end = child_wait(&runner->child, &status, timeout);
        if (status.revents && read(status.fd, message, sizeof message) >= 4) break;
        if (status.revents) status.fd = -1; /* closed; wait for it to exit */
        if (end != END_CLEAN) return end;
    }
    memcpy(word, message, 4);
    return END_CLEAN;
}

static int memory_file(void) {
    int file = memfd_create("reprl", MFD_CLOEXEC);
    if (file >= 0 && ftruncate(file, SCRIPT_MAX) < 0) close_descriptor(&file);
    return file;
}

static bool launch(Runner *runner, GError **error) {
    Reprl *reprl = runner->link = g_new(Reprl, 1);
    int commands[2] = {-1, -1}, statuses[2] = {-1, -1};
    bool piped = pipe2(commands, O_CLOEXEC) == 0 && pipe2(statuses, O_CLOEXEC) == 0;
    *reprl = (Reprl){commands[1], statuses[0], memory_file(), memory_file()};

    Descriptor descriptors[] = {{commands[0], THEIR_COMMANDS},
                                {statuses[1], THEIR_STATUSES},
                                {reprl->script, THEIR_SCRIPT},
                                {reprl->prints, THEIR_PRINTS}};
    Wiring wiring = {0, descriptors, G_N_ELEMENTS(descriptors)};
    bool launched = piped && reprl->script >= 0 && reprl->prints >= 0
                        ? edge_map_open(&reprl->map, error)
                        : error_set(error, "cannot set up REPRL: %s", g_strerror(errno));
    Launch extra = {.environment = (char *[]){reprl->map.setting, NULL},
                    .writable = reprl->map.path};
    launched = launched && runner_launch(runner, &wiring, extra, error);
    close_descriptor(&commands[0]);
    close_descriptor(&statuses[1]);
    return launched;
}

static bool shake_hands(Runner *runner, GError **error) {
    Reprl *reprl = runner->link;
    char word[4];
    End end = read_word(runner, word, runner_patience(runner));
    if (end != END_CLEAN || memcmp(word, "HELO", 4) != 0 || write(reprl->commands, word, 4) != 4)
        return runner_fail(
            runner, end == END_CLEAN ? END_HUNG : end,
            "made no REPRL handshake (is it built for it, and given its REPRL flag?)", error);
    runner->edge_count = edge_map_size(&reprl->map);
    if (runner->edge_count) return true;
    child_end(&runner->child, END_SKIPPED, NULL);
    return error_set(error,
                     "%s speaks REPRL but reports no coverage; build it with "
                     "-fsanitize-coverage=trace-pc-guard",
                     runner->implementation->name);
}

static bool open_reprl(Runner *runner, GError **error) {
    bool ready = launch(runner, error) && shake_hands(runner, error);
    edge_map_unlink(&((Reprl *)runner->link)->map);
    return ready;
}

/* Some engines read the files through the shared offset rather than mapping them. */
static bool send_script(Reprl *reprl, const GString *script) {
    char command[12] = "exec";
    uint64_t size = script->len;
    memcpy(command + 4, &size, sizeof size);
    lseek(reprl->script, 0, SEEK_SET);
    lseek(reprl->prints, 0, SEEK_SET);
    return pwrite(reprl->script, script->str, size, 0) == (ssize_t)size &&
           write(reprl->commands, command, sizeof command) == sizeof command;
}

static void take_text(GString *to, GString *from) {
    g_string_append_len(to, from->str, from->len);
    g_string_truncate(from, 0);
}

/* What earlier cases have left can keep a shell from making its next global, and then it exits. If
 * it had not yet read this request, the case has nothing to do with that, and gets a new process.
 */
static bool left_before_request(const Runner *runner, const Outcome *outcome) {
    int unread = 0;
    ioctl(((const Reprl *)runner->link)->commands, FIONREAD, &unread);
    return unread && runner->served && outcome->end == END_DIED && !outcome->signal &&
           !outcome->log->len;
}

static size_t exchange_one(Runner *runner, Batch batch) {
    Reprl *reprl = runner->link;
    Outcome *outcome = batch.outcomes[0];
    if (batch.requests[0]->len >= SCRIPT_MAX) {
        outcome->end = END_EXHAUSTED;
        return 1;
    }
    gint64 started = g_get_monotonic_time();
    int32_t status = 0;
    End end = send_script(reprl, batch.requests[0])
                  ? read_word(runner, &status, runner->limits.timeout)
                  : END_DIED;
    outcome->microseconds = g_get_monotonic_time() - started;
    edge_map_take(&reprl->map, outcome->edges);
    if (end == END_CLEAN && child_flooded(&runner->child)) end = END_EXHAUSTED;
    if (end != END_CLEAN) {
        child_end(&runner->child, end, outcome);
        if (!left_before_request(runner, outcome)) return 1;
        outcome_reset(outcome);
        return 0;
    }
    outcome_set_status(outcome, status);
    outcome->end = outcome->signal ? END_DIED : outcome->exit_status ? END_THREW : END_CLEAN;
    take_text(outcome->output, runner->child.output);
    take_text(outcome->log, runner->child.log);
    if (!runner->served) edge_map_drop_notices(outcome->output);
    outcome->cpu_time = child_take_cpu_time(&runner->child);
    return 1;
}

static void hang_up(Runner *runner) {
    close_descriptor(&((Reprl *)runner->link)->commands);
}

static void close_reprl(Runner *runner) {
    Reprl *reprl = runner->link;
    close_descriptor(&reprl->commands);
    close_descriptor(&reprl->statuses);
    close_descriptor(&reprl->script);
    close_descriptor(&reprl->prints);
    edge_map_close(&reprl->map);
    g_free(reprl);
}

const Channel reprl_channel = {open_reprl, exchange_one, hang_up, close_reprl};
