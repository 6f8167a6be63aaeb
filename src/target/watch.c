#include "target/watch.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FAMILY_MAX = 64, NUMBERS_MAX = 32, SUSPENSION_LEAST = G_USEC_PER_SEC / 2 };

static _Atomic guint64 all_resident;
static atomic_uint watched;

/* The numbers at the start of one of a process's files in /proc; returns how many. */
static size_t read_numbers(pid_t pid, const char *name, guint64 numbers[NUMBERS_MAX]) {
    char text[400];
    snprintf(text, sizeof text, "/proc/%d/task/%d/%s", pid, pid, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[MAX(size, 0)] = '\0';
    size_t count = 0;
    for (char *at = text, *end; count < NUMBERS_MAX; at = end, count++) {
        numbers[count] = strtoull(at, &end, 10);
        if (end == at) break;
    }
    return count;
}

typedef struct {
    guint64 resident; /* bytes */
    gint64 queued;    /* microseconds that its longest-waiting member has waited for a CPU */
} Usage;

/* Descendants count too: a target may be a wrapper script, or run under a debugger. */
static Usage measure_family(pid_t root) {
    Usage usage = {0};
    pid_t family[FAMILY_MAX] = {root};
    guint64 numbers[NUMBERS_MAX];
    for (size_t i = 0, count = 1; i < count; i++) {
        if (read_numbers(family[i], "statm", numbers) > 1)
            usage.resident += numbers[1] * getpagesize();
        if (read_numbers(family[i], "schedstat", numbers) > 1)
            usage.queued = MAX(usage.queued, (gint64)numbers[1] / 1000);
        size_t children = read_numbers(family[i], "children", numbers);
        while (children && count < FAMILY_MAX) family[count++] = numbers[--children];
    }
    return usage;
}

void watch_begin(Watch *watch, pid_t pid) {
    *watch = (Watch){.pid = pid, .looked_at = g_get_monotonic_time()};
    watched++;
}

void watch_end(Watch *watch) {
    all_resident -= watch->resident;
    watched--;
}

/* Over the shared cap, only those that hold more than their share are to blame. */
static bool takes_too_much(const Watch *watch, const Limits *limits) {
    if (limits->memory && watch->resident > limits->memory) return true;
    return limits->all_memory && all_resident > limits->all_memory &&
           watch->resident > limits->all_memory / watched;
}

End watch_check(Watch *watch, const Limits *limits, gint64 timeout) {
    gint64 now = g_get_monotonic_time();
    gint64 unseen = now - watch->looked_at;
    if (unseen < WATCH_INTERVAL_MS * 1000) return END_CLEAN;
    watch->looked_at = now;
    if (watch->stalled_at && unseen > SUSPENSION_LEAST) watch->stalled_at += unseen;

    Usage usage = measure_family(watch->pid);
    all_resident += usage.resident - watch->resident;
    watch->resident = usage.resident;
    if (takes_too_much(watch, limits)) return END_OUT_OF_MEMORY;

    if (!watch->stalled_at) {
        watch->stalled_at = now;
        watch->queued_then = usage.queued;
    }
    gint64 spent = now - watch->stalled_at - MAX(usage.queued - watch->queued_then, 0);
    return timeout && spent >= timeout ? END_HUNG : END_CLEAN;
}
