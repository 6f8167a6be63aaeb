/* One sweep: every proposal of one pass, tried on the best text so far. */
#pragma once

#include "reduce/judge.h"

typedef struct {
    const Reducer *reducer;
    Judge *judge;
    GString *text;     /* the best so far */
    size_t head, tail; /* bytes at either end that must stay */

    /* Proposals that have failed, known by what they change and what lies around it. They are not
     * tried again merely because the text has changed elsewhere. */
    GHashTable *doubts;
    bool doubted; /* a proposal has been passed over for that reason */
    bool gave_up;
} Reduction;

typedef enum {
    SWEEP_BOLD = 1 << 0,     /* most proposals are expected to succeed */
    SWEEP_TRUSTING = 1 << 1, /* doubts are ignored */
} SweepFlags;

/* True if the text has improved. */
bool sweep_run(Reduction *reduction, const Pass *pass, SweepFlags flags);
