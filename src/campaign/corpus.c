#include "campaign/corpus.h"

#include <math.h>
#include <stdatomic.h>

enum {
    FEATURE_SLOTS = 1 << 22, /* more than any engine's edges; hashes may share one */
    ITEMS_MAX = 4 << 20,     /* 32 MB of trees; beyond it a new entry displaces old ones */
    OWN_FEATURES = 4,
    TOURNAMENT = 4,
};

typedef struct {
    Tree tree;
    uint32_t own[OWN_FEATURES]; /* some of the features that it was first to reach */
    float cost;
    uint32_t picks;
} Entry;

struct Corpus {
    GMutex mutex;
    GArray *entries;
    size_t items;
    atomic_uint features;
    /* Counts stop at their maximum, so workers seldom write to memory that others read. */
    _Atomic uint16_t hits[FEATURE_SLOTS];
};

static void clear_entry(void *entry) {
    tree_clear(&((Entry *)entry)->tree);
}

Corpus *corpus_new(void) {
    Corpus *corpus = g_new0(Corpus, 1);
    corpus->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(corpus->entries, clear_entry);
    return corpus;
}

void corpus_free(Corpus *corpus) {
    g_array_unref(corpus->entries);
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
}

/* High for a cheap entry that reaches something rare and has had few turns. */
static float promise(Corpus *corpus, const Entry *entry) {
    uint16_t rarest = UINT16_MAX;
    for (size_t i = 0; i < OWN_FEATURES; i++) rarest = MIN(rarest, *hits_of(corpus, entry->own[i]));
    return 1 / (sqrtf(rarest) * (4.0F + entry->picks) * MAX(entry->cost, 0.5F));
}

static guint tournament(Corpus *corpus, Rng *rng, bool worst) {
    guint winner = 0;
    float best = 0;
    for (int round = 0; round < TOURNAMENT; round++) {
        guint index = rng_below(rng, corpus->entries->len);
        float score = promise(corpus, &g_array_index(corpus->entries, Entry, index));
        if (round && (score < best) != worst) continue;
        winner = index;
        best = score;
    }
    return winner;
}

void corpus_add(Corpus *corpus, const Tree *tree, const GArray *novel, float cost) {
    Entry entry = {.cost = cost};
    tree_copy(&entry.tree, tree);
    for (size_t i = 0; i < OWN_FEATURES; i++)
        entry.own[i] = g_array_index(novel, uint32_t, i * novel->len / OWN_FEATURES);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&corpus->mutex);
    Rng rng = rng_new(entry.own[0], 0);
    for (corpus->items += tree->count; corpus->items > ITEMS_MAX && corpus->entries->len;) {
        guint displaced = tournament(corpus, &rng, true);
        corpus->items -= g_array_index(corpus->entries, Entry, displaced).tree.count;
        g_array_remove_index_fast(corpus->entries, displaced);
    }
    g_array_append_val(corpus->entries, entry);
}

bool corpus_pick(Corpus *corpus, Rng *rng, Tree *parent, Tree *donor) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&corpus->mutex);
    if (!corpus->entries->len) return false;
    Entry *entries = &g_array_index(corpus->entries, Entry, 0);
    Entry *chosen = &entries[tournament(corpus, rng, false)];
    chosen->picks++;
    tree_copy(parent, &chosen->tree);
    tree_copy(donor, &entries[rng_below(rng, corpus->entries->len)].tree);
    return true;
}

unsigned corpus_size(Corpus *corpus) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&corpus->mutex);
    return corpus->entries->len;
}

unsigned corpus_features(Corpus *corpus) {
    return corpus->features;
}
