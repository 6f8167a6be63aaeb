/* Gives other payloads to two readers that differ, to learn what the difference needs. This uses
 * the processes that are running already. */
#pragma once

#include "lang/pickle/discrepancy.h"

typedef struct {
    const Panel *panel;
    const Results *results;  /* of the case, whose settings every payload gets */
    Discrepancy discrepancy; /* names the readers */
    bool results_only;       /* their memos and stacks are not compared */
} ReaderPair;

typedef struct {
    GString *payload;
    Discrepancy discrepancy; /* between the same readers; DISCREPANCY_NONE if they agree */
    Readings readings;
    Outcome outcomes[SIDES_MAX];
} Experiment;

/* Takes `payload`. */
Experiment *experiment_run(const ReaderPair *pair, GString *payload);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

/* Whether the readers differ on it in the pair's own way: the same kind, and the same one accepts.
 * Takes `payload`. */
bool experiment_reproduces(const ReaderPair *pair, GString *payload);
