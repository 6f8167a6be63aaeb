/* REPRL, the protocol of builds instrumented for Fuzzilli. Commands and statuses pass on two pipes,
 * the script in a memory file, and coverage in a bitmap in POSIX shared memory. */
#include "target/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THEIR_COMMANDS = 100, THEIR_STATUSES, THEIR_SCRIPT, THEIR_PRINTS };
enum { SCRIPT_MAX = 16 << 20, MAP_SIZE = 2 << 20 };

typedef struct {
    uint32_t edge_count;
    uint8_t bits[];
} CoverageMap;

typedef struct {
    int commands, statuses, script, prints;
    CoverageMap *map;
} Reprl;

static End read_word(Runner *runner, void *word, gint64 timeout) {
    Reprl *reprl = runner->link;
    struct pollfd status = {reprl->statuses, POLLIN};
    watch_progress(&runner->child.watch);
    for (;;) {
        End end = child_wait(&runner->child, &status, timeout);
        if (status.revents && read(status.fd, word, 4) == 4) return END_CLEAN;
        if (status.revents) status.fd = -1; /* closed; wait for it to exit */
        if (end != END_CLEAN) return end;
    }
}

static int memory_file(void) {
    int file = memfd_create("reprl", MFD_CLOEXEC);
    if (file >= 0 && ftruncate(file, SCRIPT_MAX) < 0) close_descriptor(&file);
    return file;
}

static CoverageMap *create_map(const char *name) {
    int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file < 0) return NULL;
    void *map = ftruncate(file, MAP_SIZE) < 0
                    ? MAP_FAILED
                    : mmap(NULL, MAP_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return map == MAP_FAILED ? NULL : map;
}

static bool launch(Runner *runner, const char *map_name, GError **error) {
    Reprl *reprl = runner->link = g_new(Reprl, 1);
    int commands[2] = {-1, -1}, statuses[2] = {-1, -1};
    bool piped = pipe2(commands, O_CLOEXEC) == 0 && pipe2(statuses, O_CLOEXEC) == 0;
    *reprl = (Reprl){commands[1], statuses[0], memory_file(), memory_file(), create_map(map_name)};

    g_autofree char *setting = g_strconcat("SHM_ID=", map_name, NULL);
    g_autofree char *map_path = g_build_filename("/dev/shm", map_name, NULL);
    Descriptor descriptors[] = {{commands[0], THEIR_COMMANDS},
                                {statuses[1], THEIR_STATUSES},
                                {reprl->script, THEIR_SCRIPT},
                                {reprl->prints, THEIR_PRINTS}};
    Wiring wiring = {0, descriptors, G_N_ELEMENTS(descriptors)};
    Launch extra = {.environment = (char *[]){setting, NULL}, .writable = map_path};
    bool launched = piped && reprl->map && reprl->script >= 0 && reprl->prints >= 0
                        ? runner_launch(runner, &wiring, extra, error)
                        : error_set(error, "cannot set up REPRL: %s", g_strerror(errno));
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
    /* Edges are numbered from 1, and the last word of the map is read whole. */
    runner->edge_count = MIN(reprl->map->edge_count, (MAP_SIZE - 16) * 8);
    if (runner->edge_count) return true;
    child_end(&runner->child, END_SKIPPED, NULL);
    return error_set(error,
                     "%s speaks REPRL but reports no coverage; build it with "
                     "-fsanitize-coverage=trace-pc-guard",
                     runner->implementation->name);
}

static bool open_reprl(Runner *runner, GError **error) {
    static atomic_uint maps;
    g_autofree char *name = g_strdup_printf("quarrel-%s-%u", runner_token(), maps++);
    bool ready = launch(runner, name, error) && shake_hands(runner, error);
    shm_unlink(name);
    return ready;
}

/* Moves the map's bits into a list, and leaves it clear for the next case. */
static void take_edges(CoverageMap *map, uint32_t edge_count, GArray *edges) {
    size_t size = (edge_count / 64 + 1) * sizeof(uint64_t), reached = 0;
    uint64_t word;
    for (size_t at = 0; at < size; at += sizeof word) {
        memcpy(&word, map->bits + at, sizeof word);
        if (!word) continue;
        memset(map->bits + at, 0, sizeof word);
        if (edges->len < reached + 64) g_array_set_size(edges, 2 * reached + 64);
        for (word = GUINT64_FROM_LE(word); word; word &= word - 1)
            g_array_index(edges, uint32_t, reached++) = at * 8 + __builtin_ctzll(word);
    }
    g_array_set_size(edges, reached);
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
    take_edges(reprl->map, runner->edge_count, outcome->edges);
    if (end == END_CLEAN && child_flooded(&runner->child)) end = END_EXHAUSTED;
    if (end != END_CLEAN) {
        child_end(&runner->child, end, outcome);
        return 1;
    }
    outcome_set_status(outcome, status);
    outcome->end = outcome->signal ? END_DIED : outcome->exit_status ? END_THREW : END_CLEAN;
    take_text(outcome->output, runner->child.output);
    take_text(outcome->log, runner->child.log);
    return 1;
}

static void close_reprl(Runner *runner) {
    Reprl *reprl = runner->link;
    close_descriptor(&reprl->commands);
    close_descriptor(&reprl->statuses);
    close_descriptor(&reprl->script);
    close_descriptor(&reprl->prints);
    if (reprl->map) munmap(reprl->map, MAP_SIZE);
    g_free(reprl);
}

const Channel reprl_channel = {open_reprl, exchange_one, close_reprl};
