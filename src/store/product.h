/* What FuzzManager calls the program that a finding was made on. It comes from the file
 * PROGRAM.fuzzmanagerconf, or else from the finding and this machine. */
#pragma once

#include "base/error.h"
#include "store/finding.h"

/* {product, platform, os, product_version, args: [...], metadata: {...}} */
json_t *product_of(const Finding *finding);

/* Reads a .fuzzmanagerconf, in the dialect of Python's configparser, as {section: {key: value}}. */
json_t *product_read_settings(const char *path, GError **error);
