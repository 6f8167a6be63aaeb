/* Errors travel up as GError. A message is one line: the cause, then the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `error` and returns false, for `return error_set(error, ...)`. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says what errno is and what to do: `remedy`, which may be NULL, unless a resource has run out. */
const char *error_advice(const char *remedy);
