/* The flags that a shell says it has, read from what its --help and the like print. The profile
 * says how to read them, so a flag that is newer than quarrel is used all the same. */
#pragma once

#include "target/process.h"
#include "target/target.h"

typedef struct {
    GPtrArray *flags;    /* as they can be given: "--ion-gvn=off"; "--gc-zeal=" lacks its value */
    GHashTable *options; /* their names: "--ion-gvn" */
} Listing;

/* Empty if the profile names no listing, or the shell prints none. */
Listing *js_listing_read(const Implementation *shell, const Limits *limits);
void js_listing_free(Listing *listing);

/* The name of the option that `flag` sets, as the listing has it; NULL if it is not there. */
const char *js_listing_find(const Listing *listing, const char *flag);

/* Those of `flags` that are worth trying: the listed ones, or all if nothing is listed. */
GStrv js_listing_filter(const Listing *listing, char *const *flags);

/* The flags that match the regular expression under `key` in the profile's [listing]. */
GStrv js_listing_select(const Listing *listing, const Profile *profile, const char *key);
