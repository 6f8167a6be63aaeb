/* What each way of making a case has found lately for its time, and so how often to use it. */
#pragma once

#include "choice/mutate.h"

/* The first mutator's is ORIGIN_MUTANT, and the others' follow. */
typedef enum {
    ORIGIN_FRESH,
    ORIGIN_TRIM,
    ORIGIN_MUTANT,
    ORIGINS = ORIGIN_MUTANT + MUTATORS
} Origin;

const char *origin_name(Origin origin);

typedef struct {
    float cases;
    float spent; /* the same, with each weighed by its time */
    float gains; /* the worth of their discoveries */
} Yield;

/* Zeroed, it is ready for use. */
typedef struct {
    Yield of[ORIGINS];
    float usual_novelty; /* of a case that has any */
    unsigned discoveries;
} Yields;

/* A case took the time of `cost` average ones, and was first to reach `novelty` features. Returns
 * what that is worth, where 1 is a usual discovery at this stage of the campaign. */
float yields_count(Yields *yields, Origin origin, float cost, unsigned novelty);

/* How many of the next cases should be mutants, given the most of the time that they may take. */
float yields_mutant_share(const Yields *yields, float most);

size_t yields_pick_mutator(const Yields *yields, Rng *rng);
