/* Whole files, with errors that name the path. */
#pragma once

#include "base/error.h"

/* Reads a regular file; one over `limit` bytes is refused unread. */
GString *file_read(const char *path, size_t limit, GError **error);

/* Reads a settings file (16 MB at most) without its byte-order mark, and with \n for every kind
 * of line ending. */
char *file_read_text(const char *path, GError **error);

/* Replaces the file in one step, so that a reader or a crash never meets half of it. A link,
 * a device or a pipe stays what it is, and is written through. */
bool file_write(const char *path, const void *bytes, size_t size, GError **error);

bool file_make_folder(const char *path, GError **error);
void file_remove_tree(const char *path);

/* Appends the regular files at or under `path` to `paths`, sorted, skipping hidden ones. */
bool file_list(const char *path, GPtrArray *paths, GError **error);
