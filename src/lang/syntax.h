/* What a language tells the reducer: which edits of a text are worth trying. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A list of proposals, each of one or more replacements that do not overlap. */
typedef struct Edits Edits;

/* Proposes to replace bytes `start` to `end` by `size` others, which are copied. */
void edits_propose(Edits *edits, size_t start, size_t end, const char *bytes, size_t size);

/* Adds a replacement to the latest proposal. */
void edits_extend(Edits *edits, size_t start, size_t end, const char *bytes, size_t size);

/* A result counts as progress only if it is shorter, or as long and sorts earlier. */
typedef struct {
    const char *name;
    void (*propose)(const GString *text, Edits *edits); /* most promising first */
    bool combines; /* runs of its proposals can be applied at once, as with deletions */
} Pass;

typedef struct {
    const Pass *passes; /* largest steps first; ends with a NULL name */

    /* Optional. Once a text parses, candidates that do not are dropped without a run. */
    bool (*parses)(const GString *text);

    /* Optional. Lays the result out to be read; it is kept only if it is still interesting. */
    void (*format)(const GString *text, GString *formatted);
} Syntax;
