/* A run's figures, and the totals in stats.json. */
#pragma once

#include "campaign/yield.h"
#include "lang/language.h"

#define DROPPED_AT_THE_END "it was not confirmed before the run ended"

enum { DROP_REASONS_MAX = 32 };

/* How many failures were taken for legitimate, for one reason. */
typedef struct {
    const char *reason; /* interned */
    guint64 count;
} Dropped;

/* What one way of making cases took, and the features that it was first to reach. */
typedef struct {
    guint64 cases, features;
    gint64 cpu_time;
} Effort;

typedef struct {
    gint64 elapsed;
    guint64 cases, bytes, compiled, clean, timeouts, out_of_memory;
    guint64 judged; /* the cases that got a verdict other than inconclusive or a timeout */
    Dropped dropped[DROP_REASONS_MAX];
    guint64 tallies[TALLIES_MAX];
    Effort origins[ORIGINS];
    guint64 reruns;                   /* for confirmation, reduction and trimming */
    guint64 unconfirmed;              /* mismatches that did not repeat */
    gint64 target_time, timeout_time; /* microseconds in targets; the part lost to timeouts */
    gint64 identity_time;             /* microseconds spent on telling reduced cases apart */
    unsigned findings, ignored;       /* distinct causes met; `findings` leaves out the ignored */
    unsigned features, edges;         /* features reached; edges that an instrumented build has */
    unsigned corpus, seeds, seeds_skipped;
    unsigned reducing; /* workers */
} Progress;

void progress_count(Progress *progress, const Case *test, const Verdict *verdict);
void progress_count_time(Progress *progress, const Verdict *verdict); /* of a run that is no case */
void progress_count_origin(Progress *progress, Origin origin, const Verdict *verdict,
                           unsigned novelty);

/* Returns how many have now been dropped for the reason, which is interned. */
guint64 progress_drop(Progress *progress, const char *reason, guint64 count);

guint64 progress_dropped(const Progress *progress);

/* Adds what a worker has counted. */
void progress_add(Progress *progress, const Progress *more);

/* The `earlier` runs' statistics with this run's added. `rules` is an array of RuleCount. */
json_t *progress_totals(const Progress *progress, const GArray *rules, const Language *language,
                        const json_t *earlier);
