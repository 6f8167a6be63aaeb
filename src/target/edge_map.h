/* The edge coverage of a build instrumented for Fuzzilli: a bitmap in POSIX shared memory, which
 * the build finds through its environment. */
#pragma once

#include "base/error.h"

typedef struct {
    char *setting; /* for the target's environment */
    char *path;    /* which the target must be able to write to */
    struct Bitmap *bitmap;
} EdgeMap;

bool edge_map_open(EdgeMap *map, GError **error);

/* Once the target has mapped it, so that no other process can. */
void edge_map_unlink(const EdgeMap *map);

void edge_map_close(EdgeMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EdgeMap, edge_map_close)

/* How many edges the target has said that it has. */
guint32 edge_map_size(const EdgeMap *map);

/* Moves the bits into a list of uint32_t, and leaves the map clear for the next case. */
void edge_map_take(EdgeMap *map, GArray *edges);

/* Such a build announces its map on standard output, amid what the case prints. */
void edge_map_drop_notices(GString *output);
