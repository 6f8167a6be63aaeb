/* Keeping a store's findings in step with a source that moves. */
#pragma once

#include "history/bisect.h"
#include "store/ignore.h"

typedef struct {
    const Builder *builder;
    Store *store;
    Retest retest; /* all but its finding */
    char *const *skipped;
    const IgnoreList *ignored; /* retested, but not worth a bisection */
    bool bisects;

    const char *revision, *variant; /* what was fuzzed just now */
    const char *previous;           /* the revision before that, or NULL */
} Follower;

/* Retests a finding on the newest revision, marks it fixed or open again, and bisects whatever is
 * not yet explained. */
bool follow_finding(const Follower *follower, const char *id, GError **error);
