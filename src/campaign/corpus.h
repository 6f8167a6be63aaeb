/* The trees that reached something new, and how often each feature has been reached. Shared by all
 * workers. */
#pragma once

#include "base/error.h"
#include "choice/tree.h"

typedef struct Corpus Corpus;

Corpus *corpus_new(GError **error);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

/* Counts a case's features, and leaves in `novel` those that no case had reached. */
void corpus_observe(Corpus *corpus, const GArray *features, GArray *novel);

/* Keeps a copy of a tree for the sake of `novel`, which is not empty. `cost` is how many average
 * cases it takes the time of. */
void corpus_add(Corpus *corpus, const Tree *tree, const GArray *novel, float cost);

/* Copies out a promising tree, and any other to splice from. False while the corpus is empty. */
bool corpus_pick(Corpus *corpus, Rng *rng, Tree *parent, Tree *donor);

/* The trees of earlier runs wait here to be run again, since edge numbers change with each build.
 * They come back in the order given. */
void corpus_defer(Corpus *corpus, const Tree *tree);
bool corpus_take_deferred(Corpus *corpus, Tree *tree);

unsigned corpus_size(Corpus *corpus);
unsigned corpus_features(Corpus *corpus);
unsigned corpus_edges(Corpus *corpus); /* the features that are not hit counts */
