/* The compiler's own tools, which read what it wrote. */
#pragma once

#include "base/error.h"

/* What the command prints, however much that is; NULL if it fails. */
GString *tool_output(char *const *words, GError **error);
