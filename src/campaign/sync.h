/* --sync: shards pass their discoveries to each other through a folder that they all see.
 *
 * Each run has a folder of its own there, LANGUAGE/RUN, and only it writes to that: files named 0,
 * 1, 2 and so on, each renamed into place when whole and never changed. That needs no lock, and is
 * safe on a network file system, where a file may only show up late. */
#pragma once

#include "campaign/corpus.h"

typedef struct Sync Sync;

Sync *sync_open(const char *folder, const char *language, GError **error);
void sync_close(Sync *sync);

/* Adds a packed tree to the next file. */
void sync_offer(Sync *sync, GBytes *tree);

/* Writes that file. If the folder is away, a later call will. */
void sync_publish(Sync *sync);

/* Defers the trees in the files that it has not read yet. */
void sync_fetch(Sync *sync, Corpus *corpus);
