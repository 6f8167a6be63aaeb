/* The one place that receives a worker's findings: from fuzzing, and also from the runs that replay
 * the corpus, trim a case or reduce another finding. It makes failures of them for the buckets. */
#pragma once

#include "campaign/buckets.h"
#include "trial/trial.h"

typedef struct {
    Buckets *buckets;
    Steering *steering;

    /* While a failure is examined. */
    const Failure *examined;
    bool has_repeated;
    unsigned strangers; /* other crashes, before it had */
} Collector;

TrialObserver collector_observer(Collector *collector);

/* The runs from now on are for this failure; NULL ends that. */
void collector_examine(Collector *collector, const Failure *failure);
