/* A case, and what a panel of implementations made of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "choice/tree.h"
#include "lang/settings.h"
#include "target/runner.h"

typedef struct {
    GString *text; /* the bytes of its standalone file */
    CaseSettings settings;
    bool comparable;  /* the implementations must agree on it; if not, only crashes count */
    bool foreign;     /* a user's own file, which keeps none of the generator's promises */
    char *origin;     /* that file's absolute path, if the case may load others beside it */
    const Tree *tree; /* that it was just generated from; borrowed, so no copy has it */
} Case;

Case case_blank(void);
void case_reset(Case *test); /* empty, comparable and not foreign */
void case_copy(Case *to, const Case *from);
void case_clear(Case *test);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

Case *case_new(void);
Case *case_dup(const Case *test);
void case_free(Case *test);

bool case_runs_alone(const Case *test);

/* How to run it as a user would. */
CaseFile case_file(const Case *test);

typedef enum {
    VERDICT_OK,
    VERDICT_INCONCLUSIVE,
    VERDICT_CRASH,
    VERDICT_MISMATCH,
    VERDICT_HANG,
    VERDICT_MEMORY,
} VerdictKind;

enum { TALLIES_MAX = 4, SIDES_MAX = 32 };

typedef struct {
    VerdictKind kind;

    /* Verdicts of one family may have the same cause though their keys differ; 0 for none. */
    GQuark family;

    /* The coarse key: who disagrees with whom, and how. Reduction holds it. A verdict without one,
     * such as a script that is slow everywhere, is counted but is no finding. */
    GString *key;

    /* Held as well while text is reduced, where the generator no longer keeps a case clear of what
     * may differ. For an inconclusive verdict, the reason. */
    GString *detail;

    uint32_t sides;     /* a bit for each implementation that it takes to show this; 0 for all */
    uint32_t odd_sides; /* those of them that are the odd one out; 0 if any may be */
    const char *odd_readers[2];    /* the same within a side that has several; interned, or NULL */
    uint32_t tallies[TALLIES_MAX]; /* see Language.tallies */
    uint32_t feature_sides;        /* the bit of the implementation that gives the features */
    unsigned earlier;              /* cases that a crashed process had run before this one */
    GArray *features;              /* uint32_t, any hashes or edges; a new one keeps the case */
    gint64 microseconds, cpu_time; /* of all sides together */
    bool compiled, clean;

    /* Each of these may be the case's own doing, and counts only once fresh processes prove it. */
    bool runaway; /* the hang, or the want of memory, has no witness so far */
    bool left;    /* the crash is an exit in the middle of the case */
    bool at_exit; /* the crash came as a process exited, so any of its cases may be the cause */
    bool leaks;   /* that crash is a report of leaked memory */

    bool set_aside;       /* the failure is not the user's concern, and `detail` says why */
    const char *unjudged; /* why an ok verdict says next to nothing, if so; not owned */
} Verdict;

Verdict verdict_blank(void);
void verdict_reset(Verdict *verdict);
void verdict_copy(Verdict *to, const Verdict *from);
void verdict_clear(Verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

/* "ok", "crash" and so on. */
const char *verdict_name(VerdictKind kind);

static inline bool verdict_is_finding(const Verdict *verdict) {
    return verdict->key->len > 0;
}

static inline bool verdict_needs_proof(const Verdict *verdict) {
    return verdict->runaway || verdict->left || verdict->at_exit;
}

/* It is no finding, and `detail` says why not. */
static inline bool verdict_is_excused(const Verdict *verdict) {
    return !verdict_is_finding(verdict) && verdict->kind != VERDICT_OK && verdict->detail->len;
}

/* Which limit a runaway meets first depends on the limits. */
static inline bool verdict_is_like(const Verdict *verdict, const Verdict *other) {
    return (verdict->kind == other->kind || (verdict->runaway && other->runaway)) &&
           g_string_equal(verdict->key, other->key);
}

/* Makes it inconclusive, for this reason. */
void verdict_give_up(Verdict *verdict, const char *format, ...) G_GNUC_PRINTF(2, 3);
