/* The commit at which a finding came or went. The version control system chooses what to try, in a
 * scratch copy of the repository. */
#pragma once

#include "history/build.h"
#include "history/retest.h"
#include "store/store.h"

typedef struct {
    const Builder *builder;
    const char *variant;
    const Retest *retest;
    char *const *skipped; /* revisions and ranges not to try, besides the recipe's; may be NULL */
    Store *store;         /* keeps the progress and the answer for the finding; may be NULL */
} Bisection;

/* Builds the revision and retests it. */
bool bisect_sight(const Bisection *bisection, const char *revision, Sight *sight, GError **error);

/* The id of the current revision, or of the nearest before it that can be tested. */
char *bisect_newest(const Bisection *bisection, Sight *sight, GError **error);

typedef struct {
    bool fixed;         /* it is absent at `new`; otherwise it shows there */
    const char *new;    /* a revision's id */
    const char *old;    /* an ancestor where the opposite holds; NULL to look for one */
    const char *hint;   /* where to look first; may be NULL */
    bool is_new_tested; /* by the caller, just now */
} Change;

/* Returns the finding's "introduced" or "fixed" mark. It is not `exact` where commits that cannot
 * be tested leave several `suspects`, or where nothing older could be found that differs. */
json_t *bisect_run(const Bisection *bisection, const Change *change, GError **error);

/* Whether the answer rests on having seen both sides of the change. */
bool bisect_is_bounded(const json_t *answer);
