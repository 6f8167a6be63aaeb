/* Accepted findings: counted and stored, but not a reason to fail. */
#pragma once

#include "base/error.h"
#include "store/finding.h"

typedef struct IgnoreList IgnoreList;

/* Each path is a list of ids and titles, a FuzzManager signature, or a folder of signatures.
 * `paths` may be NULL. */
IgnoreList *ignore_load(char *const *paths, GError **error);
void ignore_free(IgnoreList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IgnoreList, ignore_free)

bool ignore_matches(const IgnoreList *list, const Finding *finding);

/* Those of its ids that are from before 0.4.0. */
char *const *ignore_old_ids(const IgnoreList *list);
