/* Examines one failure: confirm, reduce, name the cause. */
#pragma once

#include "campaign/scheduler.h"
#include "campaign/shared.h"
#include "trial/trial.h"

typedef struct {
    bool is_new;         /* it gave a cause that the buckets lacked */
    bool unconfirmed;    /* it did not repeat */
    const char *dropped; /* why it came to nothing, unless it is a known cause; interned */
    guint64 runs, cost;
    gint64 cpu_time, identity_time;
} Examination;

/* Closes the failure in the buckets. `trial` is used if it has the failure's implementations. */
bool examine_failure(Failure *failure, Shared *shared, Trial *trial, Scheduler *scheduler,
                     Examination *result, GError **error);
