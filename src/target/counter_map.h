/* The edge coverage of a build that links runtime/coverage.c or comes from AFL++'s compilers: a
 * hit counter for each edge, in System V shared memory that it finds through its environment. */
#pragma once

#include "target/process.h"

typedef struct {
    int id;
    GStrv settings; /* for the target's environment */
    struct Segment *segment;
} CounterMap;

/* Does nothing to a map that is open already. */
bool counter_map_open(CounterMap *map, GError **error);
void counter_map_close(CounterMap *map);

/* How many edges the build has that `launch` has just run with this map; 0 if it counts none. */
guint32 counter_map_measure(CounterMap *map, const Launch *launch, const Limits *limits);

/* Moves the counts of edges 1 to `edge_count` into a list like Outcome.edges. */
void counter_map_take(CounterMap *map, guint32 edge_count, GArray *features);

/* Drops them. Does nothing to a map that is not open. */
void counter_map_reset(CounterMap *map, guint32 edge_count);
