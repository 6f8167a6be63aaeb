/* What was observed of a case: all that it takes to run it again, and to group it with others. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

typedef enum { PROOF_NONE, PROOF_RUNAWAY, PROOF_EXIT } Proof;

/* It rises when cases come to have other normal forms, and so other ids. That of 0.4.0 was 0. */
enum { NORMAL_FORM_EDITION = 1 };

/* What experiments on a reduced case have shown; see triage/generalize.h. */
typedef struct {
    char *normal_form;
    int edition;    /* of the normal form */
    GStrv parts;    /* that the case cannot do without: "slice", "string" */
    GStrv cured_by; /* flags that each make it go away */
    GStrv clues;    /* findings that share one of these may be one bug */
} Traits;

/* Every field is owned, and a list may be NULL. */
typedef struct {
    char *symptom;       /* the verdict's key */
    Proof proof;         /* what it took a control to believe */
    bool only_run;       /* the case makes no promise that sides agree on it */
    unsigned runs, hits; /* in fresh processes */
    GStrv targets;       /* the -t arguments */
    GPtrArray *flags;    /* GStrv, for each implementation of the panel */
    GStrv blamed;        /* each name of the odd one out, or of both sides if there is none */

    char *fault; /* of a crash: "heap-use-after-free (read)" */
    char *site;  /* and the function that it struck in */
    Traits traits;
} Evidence;

/* From and to the members of a finding's JSON object. */
void evidence_read(Evidence *evidence, const json_t *object, bool is_crash);
void evidence_write(const Evidence *evidence, json_t *object);
void evidence_clear(Evidence *evidence);

/* A crash that left neither a message nor a stack. */
static inline bool evidence_is_bare_signal(const Evidence *evidence) {
    return evidence->fault && g_str_has_prefix(evidence->fault, "SIG") && !evidence->site;
}

/* `name` may be a path, as in -t. */
bool blame_falls_on(char *const *blamed, const char *name);
