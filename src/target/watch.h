/* Holds a running process to its limits of time and memory, by looking in /proc now and then.
 * Address-space limits would break sanitizers and WebAssembly, so resident memory is what counts.
 * Time spent waiting for a CPU does not count, so a busy machine makes no case hang. Nor does time
 * for which quarrel was suspended, by Ctrl-Z or a batch scheduler. */
#pragma once

#include <sys/types.h>

#include "target/process.h"

enum { WATCH_INTERVAL_MS = 20 };

typedef struct {
    pid_t pid;
    gint64 looked_at;
    gint64 stalled_at, queued_then; /* the first look since it made progress; its CPU wait then */
    guint64 resident;
} Watch;

void watch_begin(Watch *watch, pid_t pid);
void watch_end(Watch *watch);

/* It finished something, so its time starts again. */
static inline void watch_progress(Watch *watch) {
    watch->stalled_at = 0;
}

/* END_HUNG, END_OUT_OF_MEMORY, or END_CLEAN while it is within its limits. Cheap to call often. */
End watch_check(Watch *watch, const Limits *limits, gint64 timeout);
