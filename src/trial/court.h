/* A trial's state, for the files in this folder. */
#pragma once

#include "trial/trial.h"

struct Trial {
    const Panel *panel;
    GPtrArray *implementations;
    size_t sides;
    Runner *runners[SIDES_MAX];
    RequestKind served[SIDES_MAX]; /* by each runner's process, last */
    gint64 timeout;

    Venue venue;       /* of the latest outcomes */
    size_t capacity;   /* cases */
    Outcome *outcomes; /* for each case, one for each side */
    GString **encoded; /* for each case */

    /* What goes to one runner. */
    GString **requests;
    Outcome **answers;
};

static inline Implementation *trial_side(const Trial *trial, size_t side) {
    return trial->implementations->pdata[side];
}

/* Turns the outcomes of the case at `index` into a verdict. */
void trial_judge(Trial *trial, const Case *cases, size_t index, Verdict *verdict);

/* What stays the same for one crash. `implementation` tells bare signals apart. */
void crash_key(const Crash *crash, const Implementation *implementation, GString *key);
