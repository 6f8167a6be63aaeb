/* The patched source that a program was built from, if it can be found: in a folder above the
 * program, or in the current one. */
#pragma once

#include "coverage/patch.h"

/* What debug information calls an edit's first line. */
typedef struct {
    const char *file; /* interned */
    unsigned line;
} SourceLine;

/* A SourceLine for each FileChange, which differs from the patch's only under a #line directive.
 * Adds a sentence to `warnings` for each file that the program seems not to be built from. */
GArray *checkout_place_edits(const char *program, const GArray *edits, GPtrArray *warnings);
