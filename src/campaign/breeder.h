/* A worker's source of cases: fresh ones, and mutants of the corpus, in the mix that pays. */
#pragma once

#include "campaign/corpus.h"
#include "choice/shrink.h"
#include "choice/steering.h"
#include "lang/language.h"

typedef struct Breeder Breeder;

typedef enum { ORIGIN_FRESH, ORIGIN_MUTANT, ORIGINS } Origin;

/* How a case was made. Zeroed, it is ready for use. */
typedef struct {
    Tree tree;
    Origin origin;
} Specimen;

void specimen_clear(Specimen *specimen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Specimen, specimen_clear)

/* Without a corpus, every case is fresh. */
Breeder *breeder_new(const Panel *panel, Corpus *corpus, Rng rng);
void breeder_free(Breeder *breeder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Breeder, breeder_free)

Steering *breeder_steering(Breeder *breeder);

/* Makes a case that it has not made lately. */
void breeder_next(Breeder *breeder, Case *test, Specimen *specimen);

/* Makes the case that `source` stands for. */
Rendering breeder_replay(Breeder *breeder, const Tree *source, Case *test, Tree *record);

/* The case took the time of `cost` average ones, and was first to reach `novelty` things. */
void breeder_learn(Breeder *breeder, const Specimen *specimen, float cost, unsigned novelty);
