/* Decides which of a worker's cases join the corpus, and trims them on the way. */
#pragma once

#include "campaign/breeder.h"
#include "campaign/shared.h"
#include "trial/trial.h"

typedef struct {
    Shared *shared;
    Breeder *breeder;
    GArray *novel;
    double mean_time; /* of a case, in microseconds */
    guint64 cases, all_reruns;
    guint64 reruns; /* for the worker to collect */

    /* While a case is run again or trimmed. */
    Trial *trial;
    uint32_t sides;
    Case test;
    Verdict verdict;
    unsigned runs_left;
} Scout;

void scout_init(Scout *scout, Shared *shared, Breeder *breeder);
void scout_clear(Scout *scout);

/* Learns from a case of the latest batch. May run more cases on `trial`. True if it was kept. */
bool scout_review(Scout *scout, Trial *trial, const Case *test, Specimen *specimen,
                  const Verdict *verdict);

/* Takes a stored tree back into the corpus, if it still reaches something of its own. */
void scout_readmit(Scout *scout, const Tree *tree, const Verdict *verdict);
