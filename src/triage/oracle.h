/* The test that a reduction asks: does this candidate still show the same finding? It never lets a
 * case slide to another symptom. */
#pragma once

#include <stdatomic.h>

#include "base/interest.h"
#include "trial/trial.h"

typedef struct {
    Trial *trial;    /* borrowed; it serves lane 0 */
    Case test;       /* the best so far, which the caller keeps up to date */
    Verdict verdict; /* what is held */
    Verdict latest; /* what came instead, when the finding last failed to show in fresh processes */
    ExecMode mode;
    bool screens;     /* a candidate gets a fresh process only if it shows in a persistent one */
    unsigned repeats; /* runs that a candidate gets in which to show a flaky finding */
    _Atomic gint64 timeout;

    guint64 budget;        /* in runs, the slow kinds counting for more; 0 for no limit */
    _Atomic guint64 spent; /* the same */
    _Atomic guint64 runs;
    _Atomic gint64 cpu_time;
    gint64 cpu_limit; /* for that; 0 for none */

    const atomic_bool *closing; /* once it is true, every candidate gives up; may be NULL */

    GHashTable *passed; /* digests of the candidates with which all was well; NULL with lanes */
    GPtrArray *lanes;   /* Trial, for lanes from 1 up */
    GError *_Atomic error;
} Oracle;

void oracle_init(Oracle *oracle, Trial *trial, const Case *test, const Verdict *verdict,
                 unsigned lanes);
void oracle_clear(Oracle *oracle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Oracle, oracle_clear)

/* Each chooses where candidates run, and says whether the finding shows there. The persistent
 * channel is far quicker; fresh processes are what a result must be confirmed in. */
bool oracle_in_persistent(Oracle *oracle);
bool oracle_in_fresh(Oracle *oracle);

/* After oracle_in_fresh: has the persistent channel screen candidates, if the case shows there. */
void oracle_screen(Oracle *oracle);

/* Whether it shows in one fresh run. Chooses nothing. */
bool oracle_glimpse(Oracle *oracle);

/* trial_reproduce on the oracle's case, with its cost counted. False if the finding does not stand.
 */
bool oracle_reproduce(Oracle *oracle, Trial *trial, Verdict *verdict, Reproduction *rate);

/* The same for trial_explain. */
bool oracle_explain(Oracle *oracle, Trial *trial, Verdict *verdict);

/* Whether reduction is to end now. */
bool oracle_is_closing(const Oracle *oracle);

/* For a Reducer whose context is the Oracle. It holds the verdict's detail as well as its key. */
Interest oracle_test_text(void *context, unsigned lane, const GString *text);

typedef enum {
    LATITUDE_NONE,
    LATITUDE_ANY_VALUES, /* the verdict's detail may change */
    LATITUDE_ANY_WAY,    /* so may its key, while the same side is the odd one out */
} Latitude;

/* A looser test. What an interesting candidate shows is held from then on. */
Interest oracle_follow(Oracle *oracle, const GString *text, Latitude latitude);

/* Whether all is well with another text, run as the case is. */
bool oracle_passes(Oracle *oracle, const char *text);

/* Whether all is well with the case in one fresh run on this trial. */
bool oracle_is_cured_on(Oracle *oracle, Trial *trial);

/* For what the generator made, which may change in detail. Keeps it if it is interesting. */
Interest oracle_offer_generated(Oracle *oracle, const Case *candidate);

/* Drops each setting that the finding does not need, but perhaps not its own process. */
void oracle_drop_settings(Oracle *oracle, bool stays_alone);

/* The trial's implementations without the flags that the finding does not need; NULL if it needs
 * them all. */
GPtrArray *oracle_drop_flags(Oracle *oracle);

/* False, passing the error on, if a target could not be run at some point. */
bool oracle_succeeded(Oracle *oracle, GError **error);
