/* How a program was made, if quarrel made it. */
#pragma once

#include "base/json.h"

/* {revision, variant, compiler} for a program in the cache of builds; NULL for any other. */
json_t *provenance_of(const char *program);
