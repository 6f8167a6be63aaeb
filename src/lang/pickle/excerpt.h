/* A stretch of a long pickle, made into a pickle of its own. */
#pragma once

#include <glib.h>

/* Appends a pickle of the values that are built wholly between bytes `start` and `end`. */
void excerpt_append(const GString *payload, size_t start, size_t end, GString *excerpt);
