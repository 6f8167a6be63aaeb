/* A program's symbols and debug information, as binutils read them. */
#pragma once

#include "base/error.h"

typedef struct {
    guint64 start, end;
} AddressRange;

typedef struct {
    const char *path;
    GArray *functions;   /* AddressRange, in order */
    AddressRange guards; /* of trace-pc-guard; empty if it has none */
    guint64 base;        /* where its first byte is loaded */
} Binary;

bool binary_open(Binary *binary, const char *path, GError **error);
void binary_clear(Binary *binary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Binary, binary_clear)

/* NULL if the address is in none. */
const AddressRange *binary_function_at(const Binary *binary, guint64 address);

/* Code that comes from a line of source. The texts are interned. */
typedef struct {
    guint64 address;
    const char *file, *function;
    unsigned line;
} Location;

/* The line table's rows for files with these base names. They have no function, and their files
 * are base names too. */
GArray *binary_line_table(const Binary *binary, char *const *names, GError **error);

/* The Locations of these addresses (guint64). One in inlined code has another for each call. */
GArray *binary_locate(const Binary *binary, const GArray *addresses, GError **error);
