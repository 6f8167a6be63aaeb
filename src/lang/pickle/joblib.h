/* joblib writes each NumPy array into the middle of its pickle, right after an object that gives
 * the array's shape and type. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the stream may have such arrays. */
bool joblib_wrote(const GString *stream);

/* Adds to `pickles` the one at `start` without its arrays, and then those that its arrays of
 * objects are. Returns where it ends. Adds nothing and returns 0 if it has no array. */
size_t joblib_separate(const GString *stream, size_t start, GPtrArray *pickles);
