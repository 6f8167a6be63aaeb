/* One sweep: the proposals of one pass, tried on the best text so far. */
#pragma once

#include "reduce/judge.h"
#include "reduce/region.h"
#include "reduce/rejected.h"

typedef struct {
    const Reducer *reducer;
    Judge *judge;
    Rejected *rejected;
    GString *text; /* the best so far */
    Region region;
    const Syntax *guard; /* while the generic passes work on a text that parses */
    bool gave_up;
} Reduction;

/* Makes an interesting text the best so far. */
void reduction_adopt(Reduction *reduction, const GString *text);

/* A pass in a schedule, with what its sweeps have shown. */
typedef struct {
    const Pass *pass;
    size_t patience; /* failures after which a sweep breaks off, to give other passes a turn */
    bool bold;       /* most proposals are expected to succeed */
    bool broke_off;
} SweepStep;

/* True if the text has improved. */
bool sweep_run(Reduction *reduction, SweepStep *step);
