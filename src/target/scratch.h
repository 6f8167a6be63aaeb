/* This process's private temporary folder, which is removed however quarrel ends. A week-long run
 * may see it cleaned away, so what is needed there is put back. */
#pragma once

#include "base/error.h"

/* A new, empty folder in it. */
char *scratch_folder(GError **error);

/* The descriptor of a new file that has no name, or -1. */
int scratch_file(GError **error);

/* Writes a file into such a folder. */
bool scratch_write(const char *path, const void *bytes, size_t size, GError **error);

/* The path of a script that will be there whenever a process starts. A name stands for one text. */
const char *scratch_keep(const char *name, const void *bytes, size_t size, GError **error);

/* The path of a kept copy of an asset, made at first use: a driver for a target to load. The copies
 * keep their names and their places relative to each other. */
const char *scratch_asset(const char *name, GError **error);

/* Puts back the kept files that are missing. */
bool scratch_mend(GError **error);
