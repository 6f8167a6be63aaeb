/* What a file is, by its first bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { FORMAT_HEAD = 4096 }; /* bytes that are enough to tell */

/* Those from FORMAT_PICKLE on may hold a pickle, and those from FORMAT_ZLIB on need unpacking. */
typedef enum {
    FORMAT_UNKNOWN,
    FORMAT_OTHER,       /* known to hold none */
    FORMAT_PLAIN_ARRAY, /* NumPy's, without objects: np.load has nothing to unpickle */
    FORMAT_PICKLE,
    FORMAT_OBJECT_ARRAY, /* NumPy's header, and then a pickle */
    FORMAT_ZLIB,
    FORMAT_ARCHIVE, /* or compressed, in a way that libarchive reads */
} Format;

/* `partial` says that the file goes on after `head`. */
Format format_of(const GString *head, bool partial);

/* For FORMAT_OTHER: "an HDF5 file, which holds no pickle". */
const char *format_describe(const GString *head);

/* For FORMAT_OBJECT_ARRAY: where its pickle starts. */
size_t format_array_start(const GString *file);
