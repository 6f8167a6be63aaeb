/* A worker's dealings with the corpus: which cases join it, and which of them have mutants.
 *
 * Mutants are made for one feature at a time. At its first turn, the case is trimmed to what that
 * feature needs. On a slow target cases are mutated whole, and their mutants are refined. */
#pragma once

#include "campaign/budget.h"
#include "campaign/scheduler.h"
#include "campaign/shared.h"
#include "trial/trial.h"

typedef struct {
    Shared *shared;
    Scheduler *scheduler;
    const Budget *budget;
    Progress *progress; /* the worker's, to count in */
    Rng rng;
    GArray *novel;

    Parent parent;
    int litter_left; /* the effort of the mutants still to come from it */

    /* While the parent is trimmed. */
    Trial *trial;
    Case test;
    Derivation derivation;
    Verdict verdict, kept; /* of the latest run, and of the smallest case that will do */
    uint32_t sides;
    unsigned runs_left;
} Feedback;

void feedback_init(Feedback *feedback, Shared *shared, Scheduler *scheduler, const Budget *budget,
                   Progress *progress, Rng rng);
void feedback_clear(Feedback *feedback);

/* Makes a mutant of the corpus, if it is their turn. May run cases on `trial`, to trim a parent. */
bool feedback_next(Feedback *feedback, Trial *trial, Case *test, Derivation *derivation);

/* Learns from a case of the latest batch. True if it was kept. */
bool feedback_review(Feedback *feedback, Trial *trial, const Case *test,
                     const Derivation *derivation, const Verdict *verdict);

/* A deferred tree. */
typedef struct {
    guint64 digest;  /* see corpus_defer() */
    bool is_partial; /* it has parts that this run cannot generate */
} Provenance;

/* Takes it into the corpus if it reaches something of its own, and else out of the store. */
void feedback_readmit(Feedback *feedback, const Case *test, Provenance provenance,
                      const Verdict *verdict);
