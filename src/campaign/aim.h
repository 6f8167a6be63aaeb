/* --diff: leads a worker to the changed code. For each edge in or near it, one trimmed case that
 * reaches it is held. Mutants of those get half of the time, and the rules that reach the change
 * gain weight. Every function here takes a NULL Aim, and then does nothing. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/scheduler.h"
#include "trial/trial.h"

typedef struct Aim Aim;

/* NULL unless the options have a change. Without feedback, it only notes what is reached. */
Aim *aim_new(const CampaignOptions *options, Scheduler *scheduler, Rng rng);
void aim_free(Aim *aim);

/* Makes the next case, if it is the aim's turn. */
bool aim_next(Aim *aim, Case *test, Derivation *derivation);

/* Learns from a case of the latest batch. */
void aim_review(Aim *aim, const Results *results, const Derivation *derivation);

/* After a batch, trims the best of its cases and holds it. Returns the runs that this took. */
unsigned aim_adopt(Aim *aim, Trial *trial);
