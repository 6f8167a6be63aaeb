/* The one place that hears of a worker's findings: from fuzzing, and also from the runs that replay
 * the corpus, trim a case or reduce another finding. It makes suspects of them for the ledger. */
#pragma once

#include "campaign/ledger.h"
#include "trial/trial.h"

typedef struct {
    Ledger *ledger;
    Steering *steering;

    /* While a suspect is examined. */
    const Suspect *examined;
    bool has_repeated;
    unsigned strangers; /* other crashes, before it had */
} Triage;

TrialObserver triage_observer(Triage *triage);

/* The runs from now on are for this suspect; NULL ends that. */
void triage_examine(Triage *triage, const Suspect *suspect);
