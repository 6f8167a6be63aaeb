/* The one place that hears of a worker's findings: from fuzzing, and also from the runs that replay
 * the corpus, trim a case or reduce another finding. It makes suspects of them for the ledger. */
#pragma once

#include "campaign/ledger.h"
#include "trial/trial.h"

typedef struct {
    Ledger *ledger;
    Steering *steering;
    const Suspect *examined; /* while one is */
} Triage;

TrialObserver triage_observer(Triage *triage);
