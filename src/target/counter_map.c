#include "target/counter_map.h"

#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/words.h"

enum { COUNTERS = 1 << 23, AFL_CLASSIC_COUNTERS = 1 << 16 };

/* As in runtime/coverage.c. AFL++ knows only the counters. */
typedef struct Segment {
    uint8_t counters[COUNTERS];
    uint32_t edge_count;
} Segment;

/* Linux lets a removed segment be attached, and frees it with its last user. So none is left. */
bool counter_map_open(CounterMap *map, GError **error) {
    if (map->segment) return true;
    int id = shmget(IPC_PRIVATE, sizeof(Segment), IPC_CREAT | SHM_NORESERVE | 0600);
    void *memory = id < 0 ? (void *)-1 : shmat(id, NULL, 0);
    if (memory == (void *)-1)
        error_set(error, "cannot make a coverage map: %s", error_advice("see `ipcs -l`"));
    if (id >= 0) shmctl(id, IPC_RMID, NULL);
    if (memory == (void *)-1) return false;
    g_autofree char *settings =
        g_strdup_printf("QUARREL_COVERAGE=%d __AFL_SHM_ID=%d AFL_MAP_SIZE=%d", id, id, COUNTERS);
    *map = (CounterMap){id, g_strsplit(settings, " ", -1), memory};
    return true;
}

void counter_map_close(CounterMap *map) {
    if (map->segment) shmdt(map->segment);
    g_strfreev(map->settings);
    *map = (CounterMap){0};
}

static bool was_attached(const CounterMap *map) {
    struct shmid_ds status;
    return shmctl(map->id, IPC_STAT, &status) == 0 && status.shm_lpid != getpid();
}

/* A build from afl-gcc, whose map has a fixed size, ignores the question and runs the case. */
static guint32 ask_afl(const Launch *launch, const Limits *limits) {
    g_auto(GStrv) environment =
        words_join(launch->environment, (char *[]){"AFL_DUMP_MAP_SIZE=1", NULL});
    g_auto(Outcome) outcome = outcome_blank();
    process_run(&(Launch){launch->words, environment, launch->folder}, limits, &outcome, NULL);
    guint32 size = outcome.end == END_THREW ? strtoul(outcome.output->str, NULL, 10) : 0;
    return (size ? size : AFL_CLASSIC_COUNTERS) - 1;
}

guint32 counter_map_measure(CounterMap *map, const Launch *launch, const Limits *limits) {
    if (!was_attached(map)) return 0;
    guint32 count = map->segment->edge_count ? map->segment->edge_count : ask_afl(launch, limits);
    return MIN(count, COUNTERS - 1);
}

/* The classes are coarser than AFL's, since a driver's own work shifts the counts a little. */
static uint32_t *list_word(uint64_t word, uint32_t edge, uint32_t edge_count, uint32_t *feature) {
    for (; word; word >>= 8, edge++) {
        uint8_t hits = word & UINT8_MAX;
        uint32_t class = (hits >= 2) + (hits >= 4) + (hits >= 16) + (hits >= 128);
        if (hits) *feature++ = edge;
        if (class) *feature++ = FEATURE_HIT_COUNT | (class * edge_count + edge);
    }
    return feature;
}

void counter_map_take(CounterMap *map, guint32 edge_count, GArray *features) {
    uint8_t *counters = map->segment->counters;
    uint64_t word;
    size_t listed = 0;
    counters[0] = 0; /* AFL++'s sign of life */
    for (uint32_t at = 0; at <= edge_count; at += sizeof word) {
        memcpy(&word, counters + at, sizeof word);
        if (!word) continue;
        memset(counters + at, 0, sizeof word);
        size_t room = listed + 2 * sizeof word;
        if (features->len < room) g_array_set_size(features, 2 * room);
        uint32_t *first = (uint32_t *)features->data;
        listed = list_word(GUINT64_FROM_LE(word), at, edge_count, first + listed) - first;
    }
    g_array_set_size(features, listed);
}

void counter_map_reset(CounterMap *map, guint32 edge_count) {
    if (map->segment) memset(map->segment->counters, 0, edge_count + 1);
}
