#include "campaign/corpus.h"

#include <math.h>

#include "base/locked.h"
#include "campaign/spool.h"
#include "target/outcome.h"

enum {
    FEATURE_SLOTS = 1 << 22, /* more than any engine's edges; hashes may share one */
    TOURNAMENT = 192,
    FRONTIER_EDGES = 3,
    RARE_HITS = 16,      /* fewer than this make a feature little rarer */
    TRIMMING_GAIN = 3,   /* how many times cheaper it is taken to make a tree */
    GENERATIONS_MAX = 2, /* that count in an entry's favour */
    CLAIMS_MAX = 50,     /* likewise */
};

static const float cost_least = 0.3F;

#define NOBODY UINT32_MAX /* the entry of a feature that did not repeat */

/* Which entry a feature belongs to. */
typedef struct {
    uint32_t feature, entry;
} Claim;

typedef struct {
    SpoolMark tree;
    uint32_t first, end; /* its claims */
    Pedigree pedigree;
    uint32_t picks;
    bool is_trimmed;
} Entry;

typedef struct {
    SpoolMark tree;
    guint64 digest;
} Deferred;

struct Corpus {
    Spool spool;
    GMutex mutex; /* for the lists */
    GArray *entries, *claims, *deferred;
    atomic_uint kept;
    atomic_uint features, edges;
    /* Counts stop at their maximum, so workers seldom write to memory that others read. */
    _Atomic uint16_t hits[FEATURE_SLOTS];
};

Corpus *corpus_new(GError **error) {
    g_autofree Corpus *corpus = g_new0(Corpus, 1);
    if (!spool_open(&corpus->spool, error)) return NULL;
    corpus->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    corpus->claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    corpus->deferred = g_array_new(FALSE, FALSE, sizeof(Deferred));
    return g_steal_pointer(&corpus);
}

void corpus_free(Corpus *corpus) {
    spool_close(&corpus->spool);
    g_array_unref(corpus->entries);
    g_array_unref(corpus->claims);
    g_array_unref(corpus->deferred);
    g_mutex_clear(&corpus->mutex);
    g_free(corpus);
}

static _Atomic uint16_t *hits_of(Corpus *corpus, uint32_t feature) {
    return &corpus->hits[feature % FEATURE_SLOTS];
}

void corpus_observe(Corpus *corpus, const GArray *features, GArray *novel) {
    enum { HITS_MAX = 4096 };
    if (novel->len) g_array_set_size(novel, 0);
    for (guint i = 0; i < features->len; i++) {
        uint32_t feature = g_array_index(features, uint32_t, i);
        _Atomic uint16_t *hits = hits_of(corpus, feature);
        if (*hits < HITS_MAX && atomic_fetch_add(hits, 1) == 0) g_array_append_val(novel, feature);
    }
    if (novel->len) corpus->features += novel->len;
    for (guint i = 0; i < novel->len; i++)
        corpus->edges += !(g_array_index(novel, uint32_t, i) & FEATURE_HIT_COUNT);
}

static Entry *entry_at(const Corpus *corpus, uint32_t index) {
    return &g_array_index(corpus->entries, Entry, index);
}

static Claim *claim_at(const Corpus *corpus, uint32_t index) {
    return &g_array_index(corpus->claims, Claim, index);
}

/* A tree that finds the disk full is only missing from this run: the store has its own copy. */
void corpus_add(Corpus *corpus, const Tree *tree, const GArray *novel, Pedigree pedigree) {
    Entry entry = {.pedigree = pedigree};
    if (!spool_put(&corpus->spool, tree, &entry.tree)) return;
    LOCKED(&corpus->mutex);
    entry.first = corpus->claims->len;
    entry.end = entry.first + novel->len;
    for (guint i = 0; i < novel->len; i++) {
        Claim claim = {g_array_index(novel, uint32_t, i), corpus->entries->len};
        g_array_append_val(corpus->claims, claim);
    }
    g_array_append_val(corpus->entries, entry);
    corpus->kept++;
}

void parent_clear(Parent *parent) {
    tree_clear(&parent->tree);
    tree_clear(&parent->donor);
}

/* Compilers number edges in the order of the code, so those that follow an edge are mostly the
 * branches that lie just beyond it. */
static unsigned unreached_beyond(Corpus *corpus, uint32_t feature) {
    if (feature & FEATURE_HIT_COUNT) return 0;
    unsigned count = 0;
    for (uint32_t step = 1; step <= FRONTIER_EDGES; step++)
        count += !*hits_of(corpus, feature + step);
    return count;
}

/* A line of mutants that has kept finding things is on its way through nested conditions, and
 * likely to find the next. */
static float promise_trimmed(const Entry *entry) {
    float lineage = 1 + MIN(entry->pedigree.generation, GENERATIONS_MAX);
    return lineage / MAX(entry->pedigree.cost / (entry->is_trimmed ? 1 : TRIMMING_GAIN), 1);
}

/* A case that found much, late in the campaign, is about something that has had few turns. */
static float promise_whole(const Entry *entry, uint32_t index) {
    float found = sqrtf(MIN(entry->end - entry->first, CLAIMS_MAX));
    return found * (1.0F + index) / MAX(entry->pedigree.cost, cost_least);
}

/* High for a rare feature whose tree is cheap and has had few turns. */
static float promise(Corpus *corpus, Breeding breeding, const Claim *claim) {
    if (claim->entry == NOBODY) return 0;
    const Entry *entry = entry_at(corpus, claim->entry);
    float rarity = 1 / sqrtf(sqrtf(RARE_HITS + *hits_of(corpus, claim->feature)));
    float prospect =
        breeding == BREED_FOR_EDGE ? 0.5F + unreached_beyond(corpus, claim->feature) : 1;
    float own =
        breeding == BREED_WHOLE ? promise_whole(entry, claim->entry) : promise_trimmed(entry);
    return rarity * prospect * own / (1 + entry->picks);
}

/* NULL if it meets no feature that has a tree. */
static const Claim *tournament(Corpus *corpus, Breeding breeding, Rng *rng) {
    const Claim *winner = NULL;
    float best = 0;
    for (int round = 0; round < TOURNAMENT && corpus->claims->len; round++) {
        const Claim *rival = claim_at(corpus, rng_below(rng, corpus->claims->len));
        float score = promise(corpus, breeding, rival);
        if (score <= best) continue;
        winner = rival;
        best = score;
    }
    return winner;
}

static SpoolMark take_turn(Corpus *corpus, const Claim *claim, Parent *parent) {
    Entry *entry = entry_at(corpus, claim->entry);
    parent->feature = claim->feature;
    parent->entry = claim->entry;
    parent->pedigree = entry->pedigree;
    parent->is_trimmed = entry->is_trimmed;
    entry->picks++;
    return entry->tree;
}

bool corpus_pick(Corpus *corpus, Breeding breeding, Rng *rng, Parent *parent) {
    SpoolMark tree, donor;
    {
        LOCKED(&corpus->mutex);
        const Claim *claim = tournament(corpus, breeding, rng);
        if (!claim) return false;
        tree = take_turn(corpus, claim, parent);
        donor = entry_at(corpus, rng_below(rng, corpus->entries->len))->tree;
    }
    return spool_get(&corpus->spool, tree, &parent->tree) &&
           spool_get(&corpus->spool, donor, &parent->donor);
}

static int compare_features(const void *left, const void *right) {
    uint32_t one = *(const uint32_t *)left, other = *(const uint32_t *)right;
    return (one > other) - (one < other);
}

/* Gives `heir` the entry's claims that are in `sorted`, or without `if_listed` those that are not.
 * They are moved to the end of the entry's range, which then stops short of them. */
static void bequeath(Corpus *corpus, Entry *entry, GArray *sorted, bool if_listed, uint32_t heir) {
    for (uint32_t at = entry->end; at-- > entry->first;) {
        Claim *claim = claim_at(corpus, at);
        uint32_t feature = claim->feature;
        if (g_array_binary_search(sorted, &feature, compare_features, NULL) != if_listed) continue;
        Claim *last = claim_at(corpus, --entry->end);
        *claim = *last;
        *last = (Claim){feature, heir};
    }
}

void corpus_confirm(Corpus *corpus, const Parent *parent, GArray *reached) {
    g_array_sort(reached, compare_features);
    LOCKED(&corpus->mutex);
    bequeath(corpus, entry_at(corpus, parent->entry), reached, false, NOBODY);
}

void corpus_hand_over(Corpus *corpus, const Parent *parent, GArray *reached) {
    Entry heir = {.pedigree = parent->pedigree, .picks = 1, .is_trimmed = true};
    if (!spool_put(&corpus->spool, &parent->tree, &heir.tree)) return;
    g_array_sort(reached, compare_features);
    LOCKED(&corpus->mutex);
    Entry *whole = entry_at(corpus, parent->entry);
    heir.end = whole->end;
    bequeath(corpus, whole, reached, true, corpus->entries->len);
    heir.first = whole->end;
    whole->picks--; /* its other features have not had this turn */
    g_array_append_val(corpus->entries, heir);
}

void corpus_defer(Corpus *corpus, const Tree *tree, guint64 digest) {
    Deferred deferred = {.digest = digest};
    if (!spool_put(&corpus->spool, tree, &deferred.tree)) return;
    LOCKED(&corpus->mutex);
    g_array_append_val(corpus->deferred, deferred);
}

bool corpus_take_deferred(Corpus *corpus, Tree *tree, guint64 *digest) {
    LOCKED(&corpus->mutex);
    if (!corpus->deferred->len) return false;
    Deferred last = g_array_index(corpus->deferred, Deferred, corpus->deferred->len - 1);
    g_array_set_size(corpus->deferred, corpus->deferred->len - 1);
    *digest = last.digest;
    return spool_get(&corpus->spool, last.tree, tree);
}

bool corpus_has_deferred(Corpus *corpus) {
    LOCKED(&corpus->mutex);
    return corpus->deferred->len;
}

unsigned corpus_size(Corpus *corpus) {
    return corpus->kept;
}

unsigned corpus_features(Corpus *corpus) {
    return corpus->features;
}

unsigned corpus_edges(Corpus *corpus) {
    return corpus->edges;
}
