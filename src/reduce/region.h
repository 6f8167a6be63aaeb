/* The part of a file that may change: all of it, or the lines between Lithium's two markers. */
#pragma once

#include "base/error.h"

typedef struct {
    size_t head, tail; /* bytes at either end that must stay */
} Region;

/* Fails, giving the whole text, if one marker lacks the other. */
bool region_find(const GString *text, Region *region, GError **error);
