/* The nested integers of a statistics object. A grammar has thousands, and every run keeps its own
 * share of them, so they are stored as two flat texts, of which runs have the first in common:
 *
 *   names   for each, its keys with ASCII's separators: "rules" US "a/b" US "chosen" US RS
 *   values  "17 0 3 "
 */
#pragma once

#include "base/json.h"

typedef struct {
    GString *names, *values;
} Counters;

void counters_clear(Counters *counters);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counters, counters_clear)

/* How far each has grown since `earlier`, which may be NULL. */
Counters counters_since(const json_t *stats, const json_t *earlier);

/* Format 1 had one text, with each value before its RS. */
Counters counters_of_format_1(const char *text);

/* Adds `values` to `sums` (guint64), which grows to hold them. */
void counters_sum(GArray *sums, const char *values);

/* Adds each sum to the member of `stats` that it is named for. */
void counters_add(json_t *stats, const char *names, const GArray *sums);
