/* The structure of a regular expression's pattern. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False if its groups do not close, or a quantifier has nothing to repeat. */
bool js_regexp_is_sound(const char *pattern, size_t size);
