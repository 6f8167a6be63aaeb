/* The nested integers of a statistics object, as flat text. A grammar has thousands of them, and
 * adding up a thousand runs would spend nearly all of its time parsing them as JSON.
 *
 * Each is a record of its keys and then its value, with ASCII's separators: "rules" US "a/b" US
 * "chosen" US "17" RS. */
#pragma once

#include "base/json.h"

/* How far each has grown since `earlier`, which may be NULL. */
char *counters_since(const json_t *stats, const json_t *earlier);

void counters_add(json_t *stats, const char *counters);
