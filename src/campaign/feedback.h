/* Decides which of a worker's cases join the corpus, and trims them on the way. */
#pragma once

#include "campaign/scheduler.h"
#include "campaign/shared.h"
#include "trial/trial.h"

typedef struct {
    Shared *shared;
    Scheduler *scheduler;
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
} Feedback;

void feedback_init(Feedback *feedback, Shared *shared, Scheduler *scheduler);
void feedback_clear(Feedback *feedback);

/* Learns from a case of the latest batch. May run more cases on `trial`. True if it was kept. */
bool feedback_review(Feedback *feedback, Trial *trial, const Case *test, Derivation *derivation,
                     const Verdict *verdict);

/* Takes a stored tree back into the corpus, if it still reaches something of its own. */
void feedback_readmit(Feedback *feedback, const Tree *tree, const Verdict *verdict);
