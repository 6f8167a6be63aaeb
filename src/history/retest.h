/* Whether another build or version of a target still shows a finding. */
#pragma once

#include "lang/language.h"

typedef enum {
    SIGHT_UNKNOWN, /* it does not start, or it fails in some other way */
    SIGHT_ABSENT,
    SIGHT_SHOWN,
} Sight;

/* One of `command`, `finding` and `file` says what to look for, in that order. In `command` and
 * `targets`, @@ stands for the program under test. */
typedef struct {
    char *const *command; /* the user's own test, which succeeds where it shows */
    const Finding *finding;
    const char *file; /* a case, any failure of which counts */

    char *const *targets; /* NULL for the finding's own, with the program swapped in */
    Limits limits;
    unsigned repeats; /* before it counts as absent; 0 for as many as its flakiness calls for */
} Retest;

/* `form` is the -t argument to use where nothing else gives one. `reason` explains SIGHT_UNKNOWN.
 * False for trouble that no other program would mend. */
bool retest_run(const Retest *retest, const char *program, const char *form, Sight *sight,
                char **reason, GError **error);

/* A text that differs between retests that may see differently. */
char *retest_identity(const Retest *retest);

/* The -t arguments `forms`, with `program` for @@. */
GStrv retest_targets(char *const *forms, const char *program);

/* "shows it", "does not show it", "cannot be tested". */
const char *sight_name(Sight sight);
