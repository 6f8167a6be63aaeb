/* Where each pickle in a stream of them begins and ends. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the bytes begin as a pickle does. `partial` says that more of them follow. */
bool sequence_starts_pickle(const char *bytes, size_t size, bool partial);

/* The pickles in a stream, as GStrings: at least one, and no more than about `most`. Takes
 * `stream`. Whatever follows the last whole pickle stays with it. */
GPtrArray *sequence_split(GString *stream, unsigned most);
