/* Names a place in a stripped program in a way that outlasts a rebuild. Addresses move with every
 * change, but the unwind table still gives each function's bounds, and a function that did not
 * change keeps its size. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint32 size;    /* of the function */
    guint32 ordinal; /* how many functions of that size come before it */
    guint32 offset;  /* into the function */
} Landmark;

/* False unless `path` is a 64-bit ELF file with a function at the link-time `address`. */
bool landmark_find(const char *path, guint64 address, Landmark *landmark);
