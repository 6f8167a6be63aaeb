/* One case on a panel of implementations, giving a verdict. `fuzz`, `check`, `reduce` and `bisect`
 * all judge through this. One thread owns a trial, and with it a process for each implementation.
 * Functions return false only when a target cannot be run at all. */
#pragma once

#include "lang/language.h"

typedef struct Trial Trial;

/* `implementations` is the panel's own list or a variation of it. */
Trial *trial_new(const Panel *panel, GPtrArray *implementations);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* The fast path: a batch, in persistent processes. */
bool trial_run_batch(Trial *trial, const Case *cases, Verdict *verdicts, size_t count,
                     GError **error);

typedef enum {
    VENUE_PERSISTENT, /* isolated, but in the processes that are running */
    VENUE_FRESH,      /* in new processes, by the commands that a report gives */
} Venue;

/* One case, on the implementations in `sides` (0 for all). */
bool trial_run(Trial *trial, const Case *test, Venue venue, uint32_t sides, Verdict *verdict,
               GError **error);

typedef struct {
    unsigned runs, hits;
} Reproduction;

/* The careful judgement: repeated in fresh processes. A mismatch stands only if it repeats and some
 * side always agrees with itself; otherwise the verdict is inconclusive, with the reason. */
bool trial_confirm(Trial *trial, const Case *test, Verdict *verdict, Reproduction *reproduction,
                   GError **error);

/* The finding for a case that trial_confirm has just upheld: named, with an id and a count of 1. */
Finding *trial_finding(Trial *trial, const Case *test, const Verdict *verdict,
                       Reproduction reproduction);
