/* Examines one suspect: confirm, reduce, name the cause. */
#pragma once

#include "campaign/breeder.h"
#include "campaign/shared.h"
#include "trial/trial.h"

typedef struct {
    bool is_new;         /* it gave a cause that the ledger lacked */
    bool unconfirmed;    /* it did not repeat */
    const char *dropped; /* why it came to nothing, unless it is a known cause; interned */
    guint64 runs, cost;
    gint64 cpu_time;
} InquiryResult;

/* Closes the suspect in the ledger. `trial` is used if it has the suspect's implementations. */
bool inquiry_run(Suspect *suspect, Shared *shared, Trial *trial, Breeder *breeder,
                 InquiryResult *result, GError **error);
