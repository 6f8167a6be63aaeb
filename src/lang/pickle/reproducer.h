/* A finding as a few lines of Python that need nothing of quarrel's. */
#pragma once

#include "lang/pickle/discrepancy.h"

/* What a program is to show. */
typedef struct {
    const Case *test; /* for its settings */
    const GString *payload;
    const Readings *readings;
    const Discrepancy *discrepancy; /* NULL for a crash or a hang */
    guint64 memory_cap;
} ReproducerPlan;

/* NULL if the payload is too long to quote. */
GString *reproducer_write(const ReproducerPlan *plan);

/* reproducer_run.c: adds the program and its output to the finding, if a run of it shows the
 * difference, or with no discrepancy, ends as the case did. */
bool reproducer_add(const Panel *panel, const Results *results, const ReproducerPlan *plan,
                    Finding *finding);
