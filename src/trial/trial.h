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

/* Is told of every finding of every run, whatever that was made for, while its outcomes are still
 * the trial's latest. A case that crashes several sides in different ways is told of once for each.
 */
typedef struct {
    void (*found)(void *context, Trial *trial, const Case *cases, size_t index,
                  const Verdict *verdict);
    void *context;
    bool wants_history; /* see trial_history */
} TrialObserver;

void trial_observe(Trial *trial, TrialObserver observer);

/* A trial with the same panel and observer. */
Trial *trial_vary(const Trial *trial, GPtrArray *implementations);

/* The fast path: a batch, in persistent processes. */
bool trial_run_batch(Trial *trial, const Case *cases, Verdict *verdicts, size_t count,
                     GError **error);

typedef enum {
    EXEC_PERSISTENT, /* isolated, but in the processes that are running */
    EXEC_FRESH,      /* in new processes, by the commands that a report gives */
} ExecMode;

/* One case, on the implementations in `sides` (0 for all). */
bool trial_run(Trial *trial, const Case *test, ExecMode mode, uint32_t sides, Verdict *verdict,
               GError **error);

/* The same, on the sides that it takes to show `sought`. */
bool trial_seek(Trial *trial, const Case *test, ExecMode mode, const Verdict *sought,
                Verdict *verdict, GError **error);

/* Like a persistent trial_run, but with all that trial_finding needs. */
bool trial_explain(Trial *trial, const Case *test, uint32_t sides, Verdict *verdict,
                   GError **error);

static inline bool sides_include(uint32_t sides, size_t side) {
    return !sides || sides >> side & 1;
}

typedef struct {
    unsigned runs, hits;
    gint64 cpu_time;
} Reproduction;

/* Looks for `expected` again, in fresh processes. A crash may be flaky. A mismatch stands only if
 * every side agrees with itself. What does not stand is inconclusive, with the reason. */
bool trial_reproduce(Trial *trial, const Case *test, const Verdict *expected, Verdict *verdict,
                     Reproduction *reproduction, GError **error);

/* The careful judgement: up to `looks` runs on its own, and trial_reproduce for what they find. */
bool trial_confirm(Trial *trial, const Case *test, unsigned looks, Verdict *verdict,
                   Reproduction *reproduction, GError **error);

/* The finding for the case just reproduced or explained: named, with an id and a count of 1. */
Finding *trial_finding(Trial *trial, const Case *test, const Verdict *verdict,
                       Reproduction reproduction);

/* The finding for a crash in the latest batch, unconfirmed and so marked flaky. */
Finding *trial_finding_in_batch(Trial *trial, const Case *cases, size_t index,
                                const Verdict *verdict);

/* For a crash in the latest batch: the Cases that its process had run, ending with this one. NULL
 * if there were no others, or the language cannot join them. */
GPtrArray *trial_history(const Trial *trial, size_t index, const Verdict *verdict);

/* Lets the persistent processes exit, and tells the observer of what shows only then. */
void trial_finish(Trial *trial);

/* Ends the persistent processes of these sides, and with them whatever cases have left there. */
void trial_restart(Trial *trial, uint32_t sides);

/* Overrides the panel's limit for one case; 0 restores it. */
void trial_set_timeout(Trial *trial, gint64 microseconds);

/* The outcomes of one case of the latest batch. */
Results trial_results(const Trial *trial, const Case *cases, size_t index);

const Panel *trial_panel(const Trial *trial);
GPtrArray *trial_implementations(const Trial *trial);

/* The edges of its instrumented build, once that has started; else 0. */
guint32 trial_edge_count(const Trial *trial);
