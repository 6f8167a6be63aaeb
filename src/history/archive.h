/* Archives, by path or URL. Nothing is unpacked before its checksum is verified. */
#pragma once

#include "base/error.h"

char *archive_file_name(const char *location);

/* A path or URL for messages and logs, without any password or token. */
char *location_shown(const char *location);

/* The SHA-256 that the archive should have. `checksums` is that itself, or the path or URL of a
 * list in sha256sum's format. */
char *archive_checksum(const char *location, const char *checksums, GError **error);

/* Unpacks a zip file, a tar file or a bare program into the new folder `tree`. A single folder
 * around everything is left out. */
bool archive_unpack(const char *location, const char *checksum, const char *tree, GError **error);
