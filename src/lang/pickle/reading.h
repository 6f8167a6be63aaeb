/* What each reader made of a payload, parsed from the drivers' replies without copying them. */
#pragma once

#include "lang/language.h"

typedef struct {
    const char *text; /* NULL if absent; a reply's fields end in a newline, not in a NUL */
    size_t size;
} Slice;

/* Initializes one from a literal, which may hold NULs. */
#define SLICE(literal)                                                                             \
    { literal, sizeof(literal) - 1 }

#define SLICE_FORMAT(slice) (int)(slice).size, (slice).text ? (slice).text : ""

static inline bool slice_equal(Slice a, Slice b) {
    return a.size == b.size && (!a.size || memcmp(a.text, b.text, a.size) == 0);
}

static inline bool slice_starts(Slice slice, const char *prefix) {
    return slice.size >= strlen(prefix) && memcmp(slice.text, prefix, strlen(prefix)) == 0;
}

static inline bool slice_has(Slice slice, const char *part) {
    return slice.size && memmem(slice.text, slice.size, part, strlen(part));
}

static inline guint64 slice_number(Slice slice) {
    guint64 number = 0;
    for (size_t i = 0; i < slice.size && g_ascii_isdigit(slice.text[i]); i++)
        number = 10 * number + (slice.text[i] - '0');
    return number;
}

/* Implementation.role. A Python always comes first on the panel. */
typedef enum { DRIVER_NATIVE, DRIVER_PLAIN, DRIVER_ADAPTER } Driver;

typedef enum {
    ROLE_LOADER,
    ROLE_LOOSE_LOADER,      /* its language has fewer types than Python */
    ROLE_RESTRICTED_LOADER, /* may refuse anything */
    ROLE_DISASSEMBLER,
    ROLE_SCANNER,
    ROLE_SEQUENCE, /* a Python's loader, called until the payload ends */
    ROLE_COUNT,
} Role;

typedef enum {
    FIELD_VALUE,
    FIELD_MEMO,
    FIELD_METASTACK,
    FIELD_STACK,
    FIELD_GLOBALS,
    FIELD_PERSISTENT,
    FIELD_COMPLETED,
    FIELD_REACHED,
    FIELD_ERROR,
    FIELD_OFFSET,
    FIELD_UNSUPPORTED,
    FIELD_FLAGGED,
    FIELD_REFUSED,
    FIELD_LINE,
    FIELD_SITE,
    FIELD_BINARY,
    FIELD_COUNT,
} Field;

typedef struct {
    Role role;
    Slice name;
    const Implementation *implementation;
    Slice fields[FIELD_COUNT];
} Reading;

enum { READINGS_MAX = 64 };

typedef struct {
    size_t count;
    Reading all[READINGS_MAX];
} Readings;

/* In the order of the implementations, each with its loaders first. */
void readings_parse(Readings *readings, const Results *results);

/* The first of this name from a Python's own driver; NULL if there is none. */
const Reading *readings_find(const Readings *readings, const char *name);

const char *field_name(Field field);

/* Names an implementation in a key: "cpython 3.11", or an adapter's first reader. */
void reading_append_series(const Implementation *implementation, GString *key);

static inline bool reading_loads(const Reading *reading) {
    return reading->role <= ROLE_RESTRICTED_LOADER;
}

static inline bool reading_is_adapted(const Reading *reading) {
    return reading->implementation->role == DRIVER_ADAPTER;
}

static inline bool reading_counts(const Reading *reading) {
    return !reading->fields[FIELD_UNSUPPORTED].text;
}

static inline bool reading_accepts(const Reading *reading) {
    return !reading->fields[FIELD_ERROR].text && reading_counts(reading);
}
