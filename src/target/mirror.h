/* A user's script may load files by their paths from it. A changed copy of it must find them too,
 * and nothing may be written beside the original. */
#pragma once

#include "base/error.h"

/* Fills the empty folder `into` with links, and returns a folder there that looks like the one
 * which holds `path`, as do a few of its ancestors. */
char *mirror_surroundings(const char *path, const char *into, GError **error);
