/* What was observed of a case: all that it takes to run it again, and to group it with others. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

typedef enum { PROOF_NONE, PROOF_RUNAWAY, PROOF_EXIT } Proof;

/* Every field is owned, and a list may be NULL. */
typedef struct {
    char *symptom;       /* the verdict's key */
    Proof proof;         /* what it took a control to believe */
    bool only_run;       /* the case makes no promise that sides agree on it */
    unsigned runs, hits; /* in fresh processes */
    GStrv targets;       /* the -t arguments */
    GPtrArray *flags;    /* GStrv, for each implementation of the panel */
    GStrv blamed;        /* each name of the odd one out, or of both sides if there is none */

    char *fault;       /* of a crash: "heap-use-after-free (read)" */
    char *site;        /* and the function that it struck in */
    char *normal_form; /* of the case; see triage/generalize.h */
    GStrv parts;       /* that the case cannot do without: "slice", "string" */
    GStrv calls;       /* those that are built-ins which it calls */
    char *party;       /* who fails and how, if that and the parts make the key: "js: v8 tiers" */
    GStrv cured_by;    /* flags that each make it go away */

    /* Findings that share one of these may be one bug. */
    GStrv clues;
} Evidence;

/* From and to the members of a finding's JSON object. */
void evidence_read(Evidence *evidence, const json_t *object, bool is_crash);
void evidence_write(const Evidence *evidence, json_t *object);
void evidence_clear(Evidence *evidence);

/* Moves over all that generalising a case gives. */
void evidence_take_parts(Evidence *to, Evidence *from);

char *evidence_key(const char *party, char *const *parts);

/* The keys of the more general bugs that this would be a case of, should they be found: those that
 * do without one of its calls, and little else. So if `/\x30/` is wrong, that explains
 * `/\x30/.test("0")`. But `"a".slice(1)` does not explain `"a".slice(-1)`: had the sign made no
 * difference, it would have gone on the way to the normal form. */
GStrv evidence_general_keys(const Evidence *evidence);

/* `name` may be a path, as in -t. */
bool blame_falls_on(char *const *blamed, const char *name);
