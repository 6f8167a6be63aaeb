/* Child processes: confined, capped, and never left behind. */
#pragma once

#include "base/error.h"
#include "target/outcome.h"

typedef struct {
    gint64 timeout;      /* microseconds a case, not counting waits for a CPU; 0 for none */
    guint64 memory;      /* resident bytes a process; 0 for no cap */
    guint64 all_memory;  /* resident bytes for all processes together; 0 for no cap */
    size_t output;       /* bytes kept of a case's output; 0 for the default, 1 MB */
    bool confined;       /* Landlock, seccomp, a cleared environment and a scratch folder */
    bool under_valgrind; /* applied by runners, not by process_run */
} Limits;

/* Fails, naming --no-sandbox, where the kernel cannot confine. */
bool process_can_confine(GError **error);

typedef struct {
    char *const *words;
    char *const *environment; /* added to what it gets anyway; may be NULL */
    const char *folder;       /* where an unconfined one runs; NULL for the current folder */
    const char *writable;     /* a file or folder that a confined one may write to; may be NULL */
} Launch;

/* Runs a command to its end, or until a stop is requested (END_SKIPPED), with no input. False
 * only if it could not be started. An unconfined one inherits the environment. Thread-safe. */
bool process_run(const Launch *launch, const Limits *limits, Outcome *outcome, GError **error);
