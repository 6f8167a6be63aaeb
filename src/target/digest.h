/* A hash of output that is too long to keep. It is a polynomial, so the hashes of two stretches
 * give that of both together, wherever the cut between them fell. */
#pragma once

#include <glib.h>

/* Zeroed, it stands for no bytes. */
typedef struct {
    guint64 size, hash;
} Digest;

void digest_add(Digest *digest, const char *bytes, size_t size);

/* Cuts `kept` to whole lines within `size` bytes, and adds a line that stands for all of it and the
 * `rest` that followed. */
void digest_abridge(GString *kept, size_t size, Digest rest);
