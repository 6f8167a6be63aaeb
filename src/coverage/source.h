/* Which lines of an engine's source were run, as counted by a gcov or llvm-cov build. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *file, *name; /* interned */
    unsigned line;
    unsigned lines, missed; /* of code; those never run */
} SourceFunction;

/* Turns the counters that `program` wrote under `folder` into an lcov tracefile, with whichever of
 * gcov and llvm-cov it was built for. */
GString *source_trace(const char *program, const char *folder, GError **error);

/* What makes either kind of build write its counters under `folder`. */
GStrv source_environment(const char *folder);

/* The SourceFunctions in a tracefile, those with the most missed lines first. */
GArray *source_functions(const char *trace);
