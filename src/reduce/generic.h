/* Passes for any text or bytes. */
#pragma once

#include "lang/syntax.h"

/* Largest steps first; ends with a NULL name. */
extern const Pass generic_passes[];
