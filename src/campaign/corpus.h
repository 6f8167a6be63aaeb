/* The trees that reached something new, and how often each feature has been reached. Shared by all
 * workers. Each feature belongs to one tree: at first to the case that found it, and once that has
 * been trimmed for its sake, to what is left of that case. */
#pragma once

#include "base/error.h"
#include "choice/tree.h"

typedef struct Corpus Corpus;

Corpus *corpus_new(GError **error);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

/* Counts a case's features, and leaves in `novel` those that no case had reached. */
void corpus_observe(Corpus *corpus, const GArray *features, GArray *novel);

/* What is known of a tree. */
typedef struct {
    float cost;          /* how many average cases it takes the time of */
    unsigned generation; /* how many kept mutants lie between it and a fresh case */
} Pedigree;

/* Keeps a copy of a tree for the sake of `novel`, which is not empty. */
void corpus_add(Corpus *corpus, const Tree *tree, const GArray *novel, Pedigree pedigree);

/* Zeroed, it is ready for use. */
typedef struct {
    Tree tree, donor; /* the second is any other, to splice from */
    uint32_t feature; /* that it was picked for */
    uint32_t entry;
    Pedigree pedigree;
    bool is_trimmed;
} Parent;

void parent_clear(Parent *parent);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parent, parent_clear)

/* What a parent's mutants are for. */
typedef enum {
    BREED_FOR_FEATURE, /* one that is a hash, and so has no neighbours */
    BREED_FOR_EDGE,    /* the code just beyond one edge, for which the parent is trimmed */
    BREED_WHOLE,       /* anything near the case as it is */
} Breeding;

/* The tree of a rare feature that has had few turns. False while the corpus is empty. */
bool corpus_pick(Corpus *corpus, Breeding breeding, Rng *rng, Parent *parent);

/* The parent was run again: it loses the features that are not in `reached`, which gets sorted. */
void corpus_confirm(Corpus *corpus, const Parent *parent, GArray *reached);

/* The parent's tree has been trimmed, and takes over its features that are in `reached`. */
void corpus_hand_over(Corpus *corpus, const Parent *parent, GArray *reached);

/* The trees of earlier runs and of other shards wait here to be run, since edge numbers change with
 * each build. The latest comes back first: it may reach all that earlier ones were kept for.
 * `digest` is that of a stored case that may be pruned, or 0. */
void corpus_defer(Corpus *corpus, const Tree *tree, guint64 digest);
bool corpus_take_deferred(Corpus *corpus, Tree *tree, guint64 *digest);
bool corpus_has_deferred(Corpus *corpus);

unsigned corpus_size(Corpus *corpus);
unsigned corpus_features(Corpus *corpus);
unsigned corpus_edges(Corpus *corpus); /* the features that are not hit counts */
