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

    char *fault;    /* of a crash: "heap-use-after-free (read)" */
    char *site;     /* and the function that it struck in */
    char *party;    /* who fails and how, in words that no file name changes: "js: v8 tiers" */
    GStrv parts;    /* that the case cannot do without: "slice", "string" */
    GStrv cured_by; /* flags that each make it go away */

    /* Findings that share one of these may be one bug. */
    GStrv clues;
} Evidence;

/* From and to the members of a finding's JSON object. */
void evidence_read(Evidence *evidence, const json_t *object);
void evidence_write(const Evidence *evidence, json_t *object);
void evidence_clear(Evidence *evidence);

/* `name` may be a path, as in -t. */
bool blame_falls_on(char *const *blamed, const char *name);
