/* A unified diff, as git, Mercurial and `diff -u` write it: which lines the new files have anew. */
#pragma once

#include "base/error.h"

/* Lines that were added together. Where some were only removed, `count` is 0 and `first` is the
 * line that followed them. */
typedef struct {
    const char *file; /* interned, and without its first folder, as `patch -p1` takes it */
    unsigned first, count;
    GPtrArray *texts;
} FileChange;

/* The FileChanges, in the patch's order. */
GArray *patch_parse(const char *text, GError **error);
