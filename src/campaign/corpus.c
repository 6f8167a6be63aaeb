#include "campaign/corpus.h"

#include <math.h>

#include "base/locked.h"
#include "campaign/spool.h"
#include "target/outcome.h"

enum {
    FEATURE_SLOTS = 1 << 22, /* more than any engine's edges; hashes may share one */
    OWN_FEATURES = 4,
    TOURNAMENT = 4,
};

typedef struct {
    SpoolMark tree;
    uint32_t own[OWN_FEATURES]; /* some of the features that it was first to reach */
    float cost;
    uint32_t picks;
} Entry;

struct Corpus {
    Spool spool;
    GMutex mutex; /* for the two lists */
    GArray *entries;
    GArray *deferred; /* SpoolMark */
    guint deferred_taken;
    atomic_uint features, edges;
    /* Counts stop at their maximum, so workers seldom write to memory that others read. */
    _Atomic uint16_t hits[FEATURE_SLOTS];
};

Corpus *corpus_new(GError **error) {
    g_autofree Corpus *corpus = g_new0(Corpus, 1);
    if (!spool_open(&corpus->spool, error)) return NULL;
    corpus->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    corpus->deferred = g_array_new(FALSE, FALSE, sizeof(SpoolMark));
    return g_steal_pointer(&corpus);
}

void corpus_free(Corpus *corpus) {
    spool_close(&corpus->spool);
    g_array_unref(corpus->entries);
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

/* High for a cheap entry that reaches something rare and has had few turns. */
static float promise(Corpus *corpus, const Entry *entry) {
    uint16_t rarest = UINT16_MAX;
    for (size_t i = 0; i < OWN_FEATURES; i++) rarest = MIN(rarest, *hits_of(corpus, entry->own[i]));
    return 1 / (sqrtf(rarest * MAX(entry->cost, 0.5F)) * (4.0F + entry->picks));
}

static Entry *any_entry(Corpus *corpus, Rng *rng) {
    return &g_array_index(corpus->entries, Entry, rng_below(rng, corpus->entries->len));
}

static Entry *tournament(Corpus *corpus, Rng *rng) {
    Entry *winner = any_entry(corpus, rng);
    for (int round = 1; round < TOURNAMENT; round++) {
        Entry *rival = any_entry(corpus, rng);
        if (promise(corpus, rival) > promise(corpus, winner)) winner = rival;
    }
    return winner;
}

/* A tree that finds the disk full is only missing from this run: the store has its own copy. */
void corpus_add(Corpus *corpus, const Tree *tree, const GArray *novel, float cost) {
    Entry entry = {.cost = cost};
    if (!spool_put(&corpus->spool, tree, &entry.tree)) return;
    for (size_t i = 0; i < OWN_FEATURES; i++)
        entry.own[i] = g_array_index(novel, uint32_t, i * novel->len / OWN_FEATURES);
    LOCKED(&corpus->mutex);
    g_array_append_val(corpus->entries, entry);
}

static bool choose(Corpus *corpus, Rng *rng, SpoolMark *parent, SpoolMark *donor) {
    LOCKED(&corpus->mutex);
    if (!corpus->entries->len) return false;
    Entry *chosen = tournament(corpus, rng);
    chosen->picks++;
    *parent = chosen->tree;
    *donor = any_entry(corpus, rng)->tree;
    return true;
}

bool corpus_pick(Corpus *corpus, Rng *rng, Tree *parent, Tree *donor) {
    SpoolMark first, second;
    return choose(corpus, rng, &first, &second) && spool_get(&corpus->spool, first, parent) &&
           spool_get(&corpus->spool, second, donor);
}

void corpus_defer(Corpus *corpus, const Tree *tree) {
    SpoolMark mark;
    if (!spool_put(&corpus->spool, tree, &mark)) return;
    LOCKED(&corpus->mutex);
    g_array_append_val(corpus->deferred, mark);
}

bool corpus_take_deferred(Corpus *corpus, Tree *tree) {
    LOCKED(&corpus->mutex);
    return corpus->deferred_taken < corpus->deferred->len &&
           spool_get(&corpus->spool,
                     g_array_index(corpus->deferred, SpoolMark, corpus->deferred_taken++), tree);
}

unsigned corpus_size(Corpus *corpus) {
    LOCKED(&corpus->mutex);
    return corpus->entries->len;
}

unsigned corpus_features(Corpus *corpus) {
    return corpus->features;
}

unsigned corpus_edges(Corpus *corpus) {
    return corpus->edges;
}
