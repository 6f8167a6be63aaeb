/* A running process and its pipes: what every channel is built on. */
#pragma once

#include <poll.h>

#include "target/spawn.h"
#include "target/watch.h"

typedef struct {
    pid_t pid; /* 0 when there is none */
    int pidfd, output_pipe, log_pipe;
    GString *output, *log; /* what it printed and nobody has taken yet */
    Digest excess;         /* of the output past the limit */
    const Limits *limits;
    Watch watch;
    gint64 cpu_taken; /* of its CPU time, by child_take_cpu_time() */
    char *folder;
    _Atomic pid_t *listing;
} Child;

/* What a channel adds to a launch. */
typedef struct {
    int input; /* its standard input; 0 for none */
    const Descriptor *descriptors;
    size_t descriptor_count;
} Wiring;

bool child_start(Child *child, const Launch *launch, const Wiring *wiring, const Limits *limits,
                 GError **error);

/* Gathers what the child prints until there is news: more output, or `also` (may be NULL) is ready.
 * Returns END_CLEAN for news, or else how the child's life ends: END_DIED for any exit, END_HUNG,
 * END_OUT_OF_MEMORY, or END_SKIPPED for an overdue stop. */
End child_wait(Child *child, struct pollfd *also, gint64 timeout);

/* Whether it printed more than the limit, so that some was dropped. */
bool child_flooded(const Child *child);

/* The microseconds of CPU that it has used since the last call. */
gint64 child_take_cpu_time(Child *child);

/* Kills it and all that it started. With an `outcome`, records `end` there, along with its exit
 * status and all that it printed. Does nothing if there is no child. */
void child_end(Child *child, End end, Outcome *outcome);

/* Sets the signal and exit status from a wait status. */
void outcome_set_status(Outcome *outcome, int status);

/* Closes it unless it is -1, and sets it to -1. */
void close_descriptor(int *descriptor);
