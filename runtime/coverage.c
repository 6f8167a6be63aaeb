/* Gives quarrel the edge counts of an engine built with clang -fsanitize-coverage=trace-pc-guard,
 * or with gcc -fsanitize-coverage=trace-pc. Compile this file as C, with or without that flag, and
 * link it into the shell. Outside quarrel it does nothing. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/shm.h>

#ifdef __clang__
#define PLAIN __attribute__((no_sanitize("coverage", "address", "memory", "thread", "undefined")))
#else
#define PLAIN __attribute__((no_sanitize_coverage, no_sanitize("address", "thread", "undefined")))
#endif
#define HOOK PLAIN __attribute__((visibility("default")))

enum { COUNTERS = 1 << 23 };

/* A System V segment, whose id is in QUARREL_COVERAGE. */
typedef struct {
    uint8_t counters[COUNTERS];
    uint32_t edge_count; /* edges are numbered from 1 */
} Segment;

static Segment *segment;

PLAIN static void attach(void) {
    const char *id = getenv("QUARREL_COVERAGE");
    void *memory = id && !segment ? shmat((int)strtol(id, NULL, 10), NULL, 0) : (void *)-1;
    if (memory != (void *)-1) segment = memory;
}

#define COUNT(edge) (segment->counters[edge] += segment->counters[edge] < UINT8_MAX)

/* Called for the program and each of its libraries, some more than once. */
HOOK void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end) {
    static uint32_t edges;
    attach();
    if (!segment || start == end || *start) return;
    while (start < end && edges < COUNTERS - 1) *start++ = ++edges;
    segment->edge_count = edges;
}

HOOK void __sanitizer_cov_trace_pc_guard(const uint32_t *guard) {
    uint32_t edge = *guard;
    if (edge) COUNT(edge);
}

/* trace-pc does not number its edges, so each is known by its place in the code. No call is shorter
 * than this. */
enum { CALL_SIZE = 4 };

extern const char __ehdr_start[] __attribute__((visibility("hidden"))), etext[];

PLAIN static uintptr_t place_of(const void *address) {
    return ((uintptr_t)address - (uintptr_t)__ehdr_start) / CALL_SIZE;
}

HOOK void __sanitizer_cov_trace_pc(void) {
    static uintptr_t places = UINTPTR_MAX;
    if (places == UINTPTR_MAX) {
        attach();
        places = !segment ? 0 : place_of(etext) < COUNTERS ? place_of(etext) : COUNTERS - 1;
        if (segment) segment->edge_count = (uint32_t)places;
    }
    uintptr_t edge = place_of(__builtin_return_address(0));
    if (edge < places) COUNT(edge);
}
