/* Compile this file without -fsanitize-coverage: it holds the hooks that instrumented code calls.
 */
#include "reprl.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMMANDS = 100, ANSWERS = 101, SCRIPT = 102, NOTES = 103 };
enum { SCRIPT_LIMIT = 16 << 20, MAP_SIZE = 2 << 20 };

typedef struct {
    uint32_t edge_count;
    uint8_t edges[]; /* one bit each */
} CoverageMap;

static CoverageMap *map;
static uint32_t *guards;

/* A guard holds its edge's number until the edge is taken, and then zero. */
static void arm_guards(void) {
    for (uint32_t i = 0; map && i < map->edge_count; i++) guards[i] = i + 1;
}

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end) {
    const char *name = getenv("SHM_ID");
    if (map || !name) return;
    int file = shm_open(name, O_RDWR, 0);
    void *memory = mmap(NULL, MAP_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) {
        perror("cannot map the coverage named by SHM_ID");
        exit(EXIT_FAILURE);
    }
    close(file);
    map = memory;
    map->edge_count = end - start;
    guards = start;
}

void __sanitizer_cov_trace_pc_guard(uint32_t *guard) {
    uint32_t edge = *guard;
    if (!edge) return;
    map->edges[edge / 8] |= 1 << edge % 8;
    *guard = 0;
}

static bool receive(void *bytes, size_t size) {
    return read(COMMANDS, bytes, size) == (ssize_t)size;
}

static bool expect(const char *word) {
    char got[4];
    return receive(got, sizeof got) && memcmp(got, word, sizeof got) == 0;
}

int reprl_serve(ScriptRunner run) {
    const char *script = mmap(NULL, SCRIPT_LIMIT, PROT_READ, MAP_SHARED, SCRIPT, 0);
    if (script == MAP_FAILED || write(ANSWERS, "HELO", 4) != 4 || !expect("HELO")) {
        fputs("--reprl needs a fuzzer on descriptors 100 to 103\n", stderr);
        return EXIT_FAILURE;
    }
    uint64_t size;
    while (expect("exec") && receive(&size, sizeof size) && size <= SCRIPT_LIMIT) {
        arm_guards();
        uint32_t status = run(script, size) ? 0 : EXIT_FAILURE << 8;
        fflush(stdout);
        if (write(ANSWERS, &status, sizeof status) != sizeof status) break;
    }
    return EXIT_SUCCESS;
}

void reprl_action(const char *action, const char *argument) {
    if (strcmp(action, "FUZZILLI_CRASH") == 0) raise(SIGSEGV);
    if (strcmp(action, "FUZZILLI_PRINT") == 0 && dprintf(NOTES, "%s\n", argument) < 0)
        puts(argument);
}
