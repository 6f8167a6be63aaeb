/* What a runner shares with its channels. Only src/target includes this. */
#pragma once

#include <sys/stat.h>

#include "target/child.h"
#include "target/counter_map.h"
#include "target/runner.h"

typedef struct {
    GString *const *requests;
    Outcome *const *outcomes;
    size_t count;
} Batch;

/* A way to talk to a persistent process. */
typedef struct {
    /* Starts `runner->child`, sets `runner->link`, and waits until the child is ready. */
    bool (*open)(Runner *runner, GError **error);

    /* Runs the first requests of a batch, until the child ends; returns how many it settled. */
    size_t (*exchange)(Runner *runner, Batch batch);

    /* Tells the child that no more requests will come. */
    void (*hang_up)(Runner *runner);

    /* Frees `runner->link`. */
    void (*close)(Runner *runner);
} Channel;

extern const Channel pipe_channel, reprl_channel;

struct Runner {
    Implementation *implementation;
    Limits limits;
    GStrv environment;
    const char *extension;
    char *folder; /* for case files; the target cannot write there */
    char *mirror; /* in that folder, for changed copies of `mirrored` */
    char *mirrored;
    struct stat program; /* as it was at first */
    gint64 start_up;     /* the quickest run of a whole process so far */
    gint64 patience;     /* with a driver that is starting */

    Child child;
    void *link;      /* the channel's own state for this child */
    unsigned served; /* requests that this child has been through */
    size_t suspects; /* requests to send singly, since one killed a driver that holds replies */
    bool is_spent;   /* the driver has asked for a new process */
    guint32 edge_count;
    CounterMap counter_map; /* for all its children */

    bool watches_exits;
    gint64 serving_time, exiting_time; /* of all its children */
};

/* Starts the persistent process, with whatever `extra` adds to its environment and permissions. */
bool runner_launch(Runner *runner, const Wiring *wiring, Launch extra, GError **error);

/* How long a process may take to become ready. */
gint64 runner_patience(const Runner *runner);

/* Ends the child and fails with `problem`, how the child ended and its last words. */
bool runner_fail(Runner *runner, End end, const char *problem, GError **error);
