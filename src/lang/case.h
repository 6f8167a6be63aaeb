/* A case, and what a panel of implementations made of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    GString *text;     /* the bytes of its standalone file */
    GString *settings; /* how to run it, as words that reduction may drop: "encoding=utf-8" */
    bool comparable;   /* the implementations must agree on it; if not, only crashes count */
    bool foreign;      /* a user's own file, which keeps none of the generator's promises */
} Case;

Case case_blank(void);
void case_reset(Case *test); /* empty, comparable and not foreign */
void case_copy(Case *to, const Case *from);
void case_clear(Case *test);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

Case *case_new(void);
Case *case_dup(const Case *test);
void case_free(Case *test);

/* Two settings mean the same in every language. With the first, a case gets a process of its own.
 * The second, as in "flag=--no-ggc", also gives that process a flag. */
#define SETTING_ALONE "alone"
#define SETTING_FLAG "flag="

/* Does nothing if it has the setting already. */
void case_add_setting(Case *test, const char *setting);
bool case_has_setting(const Case *test, const char *setting);

bool case_runs_alone(const Case *test);
GStrv case_flags(const Case *test);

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

    /* The coarse key: who disagrees with whom, and how. Reduction holds it. A verdict without one,
     * such as a script that is slow everywhere, is counted but is no finding. */
    GString *key;

    /* Held as well while text is reduced, where the generator no longer keeps a case clear of what
     * may differ. For an inconclusive verdict, the reason. */
    GString *detail;

    /* Verdicts of one family may have the same cause though their keys differ; 0 for none. */
    GQuark family;

    uint32_t sides; /* a bit for each implementation that it takes to show this; 0 for all */
    bool compiled, clean;
    uint32_t tallies[TALLIES_MAX]; /* see Language.tallies */
    GArray *features;              /* uint32_t, any hashes or edges; a new one keeps the case */
    uint32_t feature_sides;        /* the bit of the implementation that they come from */
    gint64 microseconds, cpu_time; /* of all sides together */
    unsigned earlier;              /* cases that a crashed process had run before this one */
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

static inline bool verdict_is_like(const Verdict *verdict, const Verdict *other) {
    return verdict->kind == other->kind && g_string_equal(verdict->key, other->key);
}
