/* A worker's source of cases: fresh ones and mutants, by the rules and mutators that pay. */
#pragma once

#include "campaign/yield.h"
#include "choice/shrink.h"
#include "choice/steering.h"
#include "lang/language.h"

typedef struct Scheduler Scheduler;

/* How a case was made. Zeroed, it is ready for use. */
typedef struct {
    Tree tree;
    Origin origin;
    unsigned generation; /* see Pedigree */
} Derivation;

void derivation_clear(Derivation *derivation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Derivation, derivation_clear)

Scheduler *scheduler_new(const Panel *panel, Rng rng);
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

Steering *scheduler_steering(Scheduler *scheduler);

/* Whether the next case should be a mutant. */
bool scheduler_prefers_mutant(Scheduler *scheduler);

/* Makes a fresh case that it has not made lately. */
void scheduler_next(Scheduler *scheduler, Case *test, Derivation *derivation);

/* Makes a mutant. False if it finds none that it has not made lately. */
bool scheduler_mutate(Scheduler *scheduler, const Tree *parent, const Tree *donor, Case *test,
                      Derivation *derivation);

/* Makes the case that `source` stands for. */
Rendering scheduler_replay(Scheduler *scheduler, const Tree *source, Case *test, Tree *record);

/* The same with one part drawn afresh. False if it has no parts, or the generator regrets it. */
bool scheduler_redraw(Scheduler *scheduler, const Tree *source, Case *test, Tree *record);

/* Whether that source asked for a row that this target or these options do not offer. */
bool scheduler_refused(const Scheduler *scheduler);

/* The case took the time of `cost` average ones, and was first to reach `novelty` things. */
void scheduler_learn(Scheduler *scheduler, const Derivation *derivation, float cost,
                     unsigned novelty);
