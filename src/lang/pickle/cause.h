/* Names a dispute by its cause. The name is the finding's key and its title. */
#pragma once

#include "lang/pickle/dispute.h"
#include "lang/pickle/site.h"

typedef enum {
    RANK_DIFFERENT_RESULT = 10, /* values or globals */
    RANK_LOADERS = 20,
    RANK_MEMORY = 25,
    RANK_OTHER_READERS = 30,
} Rank;

typedef struct {
    Site site; /* where the readers part */
    Rank rank;
    bool by_design; /* a loader rejects for what no disassembler can know */
} Cause;

/* Appends the name. Until the payload is `reduced`, what may be incidental is left out of it. */
Cause cause_name(const Dispute *dispute, const GString *payload, bool reduced, GString *name);
