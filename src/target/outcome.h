/* How one run of one case ended, and what it printed. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "target/digest.h"

typedef enum {
    END_SKIPPED,      /* not run: not meant for this implementation, or quarrel is stopping */
    END_CLEAN,        /* ran to the end */
    END_THREW,        /* an uncaught error, or a non-zero exit status */
    END_SYNTAX_ERROR, /* only drivers can tell this from END_THREW */
    END_EXHAUSTED,    /* overflowed the stack, failed to allocate, or printed past the limit */
    END_HUNG,
    END_OUT_OF_MEMORY, /* killed at the memory cap */
    END_DIED,          /* by a signal; or a persistent process left in the middle of a case */
} End;

/* Among a case's edges, this marks a number that stands for an edge and how often it was taken. */
#define FEATURE_HIT_COUNT (1U << 31)

typedef struct {
    End end;
    int signal, exit_status;
    unsigned earlier;    /* cases that the same process had run before */
    GString *output;     /* standard output, or the driver's reply */
    GString *log;        /* standard error; from a persistent process, only if it died */
    GArray *edges;       /* uint32_t: the coverage that an instrumented build reported */
    gint64 microseconds; /* spent on the case */
    gint64 cpu_time;     /* in microseconds too, but the same on a busy machine */
    Digest excess;       /* of the output past the limit */
    guint32 counters;    /* that the build has, if its implementation `seeks_counters` */
    bool at_exit;        /* the process answered, and died only as it exited */
} Outcome;

Outcome outcome_blank(void);
void outcome_reset(Outcome *outcome);
void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* "clean", "threw", "hung" and so on. */
const char *end_name(End end);

/* For messages: "exited with status 2, saying: unknown option". */
char *outcome_describe(const Outcome *outcome);
