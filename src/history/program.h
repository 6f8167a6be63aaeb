/* Finding the target in a built tree, so that the user need not name it. */
#pragma once

#include "base/error.h"

/* The tree's only compiled program, or else the only one that a profile knows by name. */
char *program_find(const char *tree, GError **error);
