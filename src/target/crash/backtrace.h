/* The stack that Mozilla's debug builds print as they fail: return addresses without names, as in
 * "#01: ???[./js +0x6b98de]". Naming them tells crashes apart at first sight, with no debugger. */
#pragma once

#include <glib.h>

/* Appends its Frames to `stack`; none if `text` has no such stack or llvm-symbolizer is missing. */
void backtrace_read(const char *text, GArray *stack);
