/* Existing tests to draw on, from any test tree. Only a test's path and what its header says are
 * kept; its text is read again when its turn comes, so a large suite takes little memory. */
#pragma once

#include "lang/js/gen/generator.h"

/* A file that tests need loaded before them. */
typedef struct {
    GString *text;
    GPtrArray *needs; /* Helper */
} Helper;

typedef struct {
    char *path;       /* or else NULL, and it is */
    GBytes *text;     /* a case from an older corpus */
    GPtrArray *needs; /* Helper */
    bool strict, module, invalid;
} Seed;

typedef struct JsSeeds {
    GArray *tests;       /* Seed */
    GHashTable *helpers; /* by path: the Helper there or in the nearest folder above, or NULL */
    GPtrArray *loaded;   /* owns them */
} JsSeeds;

JsSeeds *seeds_new(void);
void seeds_free(JsSeeds *seeds);

/* False if it is no test, is too large or too slow, or needs a file that is missing. */
bool seeds_add(JsSeeds *seeds, const char *path, GBytes *text);

/* As valid UTF-8, with no byte-order mark, hashbang, carriage returns or comments. A file that has
 * gone since reads as empty. */
GString *seed_text(const Seed *seed);

/* Appends the test, changed at a few of its syntax nodes, and for a module with its imports and
 * exports taken out. Returns whether the test parsed. All foreign text that went into it is
 * appended to `foreign`. */
bool seed_write_mutant(Generator *g, const JsSeeds *seeds, const Seed *seed, GString *foreign);
