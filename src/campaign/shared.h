/* What a campaign's workers share with each other and with the thread that owns the store. */
#pragma once

#include <stdatomic.h>

#include "campaign/buckets.h"
#include "campaign/campaign.h"
#include "campaign/corpus.h"

/* A case for the stored corpus, or else the digest of one to take out of it. */
typedef struct {
    GBytes *tree, *text;
    bool is_own; /* other shards have not seen it */
    guint64 pruned;
} CorpusChange;

typedef struct {
    const Panel *panel;
    const CampaignOptions *options;
    guint64 earlier_cases; /* of earlier runs */
    Buckets *buckets;
    Corpus *corpus;
    GHashTable *weights;         /* of earlier runs; NULL without feedback */
    GAsyncQueue *corpus_changes; /* CorpusChange */
    GAsyncQueue *traces;         /* text for a verbose panel */
    _Atomic guint64 claimed;     /* cases handed out */

    /* Time is up. Work ends, but for the confirming of what has been reduced so far. */
    atomic_bool closing;
    atomic_uint examining; /* workers */

    GMutex mutex; /* for what follows */
    GCond worker_done;
    unsigned running;
    Progress progress;
    GArray *rules; /* RuleCount */
    GError *error;
} Shared;

/* The body of a worker's thread. */
bool worker_run(Shared *shared, unsigned number, GError **error);
