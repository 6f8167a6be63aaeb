/* This process's private temporary folder, which is removed however quarrel ends. */
#pragma once

#include "base/error.h"

/* A new, empty folder in it. */
char *scratch_folder(GError **error);

/* The descriptor of a new file that has no name, or -1. */
int scratch_file(GError **error);

/* The path of a copy of an asset, made at first use: a driver for a target to load. The copies
 * keep their names and their places relative to each other. */
const char *scratch_asset(const char *name, GError **error);
