/* A worker's source of cases: fresh ones, and mutants of the corpus, in the mix that pays. */
#pragma once

#include "campaign/corpus.h"
#include "choice/shrink.h"
#include "choice/steering.h"
#include "lang/language.h"

typedef struct Scheduler Scheduler;

typedef enum { ORIGIN_FRESH, ORIGIN_MUTANT, ORIGINS } Origin;

/* How a case was made. Zeroed, it is ready for use. */
typedef struct {
    Tree tree;
    Origin origin;
} Derivation;

void derivation_clear(Derivation *derivation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Derivation, derivation_clear)

/* Without a corpus, every case is fresh. */
Scheduler *scheduler_new(const Panel *panel, Corpus *corpus, Rng rng);
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

Steering *scheduler_steering(Scheduler *scheduler);

/* Makes a case that it has not made lately. */
void scheduler_next(Scheduler *scheduler, Case *test, Derivation *derivation);

/* Makes a mutant of the caller's own tree. False if it has made that case lately. */
bool scheduler_mutate(Scheduler *scheduler, const Tree *parent, const Tree *donor, Case *test,
                      Derivation *derivation);

/* Makes the case that `source` stands for. */
Rendering scheduler_replay(Scheduler *scheduler, const Tree *source, Case *test, Tree *record);

/* The case took the time of `cost` average ones, and was first to reach `novelty` things. */
void scheduler_learn(Scheduler *scheduler, const Derivation *derivation, float cost,
                     unsigned novelty);
