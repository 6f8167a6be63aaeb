/* Finds the pickles in a file by its content, through compression, archives and NumPy's header. */
#pragma once

#include "base/error.h"

enum { UNPACKED_MAX = 1 << 30, PICKLES_MAX = 100000 };

/* Takes `stream`, which holds one or more pickles. `name` is like "model.zip:data.pkl". */
typedef bool (*Receiver)(void *context, const char *name, GString *stream, GError **error);

/* False if the file cannot be read, or holds neither a pickle nor a NumPy array. A plain file of no
 * known format is taken for a pickle. Without a receiver, only what begins as a pickle counts, and
 * reading ends there. */
bool unpack_file(const char *path, Receiver receive, void *context, GError **error);
