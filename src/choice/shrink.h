/* Shrinks a choice tree for as long as its case stays interesting. Every candidate is something
 * that the generator could have made, so it keeps all of the generator's promises. */
#pragma once

#include "base/interest.h"
#include "choice/tree.h"

typedef struct {
    size_t size;
    uint64_t hash;
} Rendering;

typedef enum {
    SHRINK_ALL,   /* to a fixed point */
    SHRINK_NODES, /* one pass over the lists and one over the nodes; values stay */
    SHRINK_LISTS, /* the first of those */
} ShrinkDepth;

typedef struct {
    /* Replays `source` into `record`, and keeps the case for `test`. */
    Rendering (*render)(void *context, const Tree *source, Tree *record);

    /* Judges the case last rendered. It is never asked about the same case twice. */
    Interest (*test)(void *context);
    void *context;
    ShrinkDepth depth;
} Shrinker;

/* False if the test gave up before a fixed point. */
bool tree_shrink(Tree *tree, const Shrinker *shrinker);
