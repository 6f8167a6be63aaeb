/* Existing tests to draw on, from any test tree. Only a test's path and what its header says are
 * kept; its text is read again when its turn comes, so a large suite takes little memory. */
#pragma once

#include "lang/js/gen/generator.h"

/* A file that tests need loaded before them. */
typedef struct {
    GString *text;
    GPtrArray *needs;      /* Helper */
    const char *specifier; /* by which it is imported; NULL unless it is a module */
} Helper;

typedef struct {
    char *path;       /* or else NULL, and it is */
    GBytes *text;     /* a case from an older corpus */
    size_t size;      /* in bytes */
    GPtrArray *needs; /* Helper */
    bool strict, module, invalid;

    /* These are interned, or NULL. */
    const char *flags;     /* for the shell, with spaces between */
    const char *variants;  /* other sets of flags to run it with, a set a line */
    const char *condition; /* an expression that is true where it should be skipped */
} Seed;

typedef struct JsSeeds {
    GArray *tests;       /* Seed, in the order of their paths */
    GHashTable *helpers; /* by path: the Helper there or in the nearest folder above, or NULL */
    GPtrArray *loaded;   /* owns them */
    Menu *menu;          /* of the tests; made at first use, and kept by the steering */
} JsSeeds;

JsSeeds *seeds_new(void);
void seeds_free(JsSeeds *seeds);

/* False if it is no test, is too large or too slow, or needs a file that is missing. */
bool seeds_add(JsSeeds *seeds, const char *path, GBytes *text);

/* A test, steered like any row of the grammar: less often if it is slow or keeps showing a known
 * bug, and more often if it reaches new code. */
const Seed *seeds_pick(JsSeeds *seeds, Choices *choices);

/* Another test, as a rule from the same part of the suite. */
const Seed *seeds_pick_donor(const JsSeeds *seeds, const Seed *seed, Choices *choices);

/* As valid UTF-8, with no byte-order mark, hashbang, carriage returns or comments. A file that has
 * gone since reads as empty. */
GString *seed_text(const Seed *seed);

/* Whether the text has one of the words that data/js/seeds.ini lists under `list`. */
bool seed_mentions(const char *text, size_t size, const char *list);

/* Copies the next word, in code and strings alike, and returns its end; NULL if there is none. */
enum { WORD_MAX = 48 };
const char *seed_next_word(const char *text, const char *end, char word[static WORD_MAX]);
