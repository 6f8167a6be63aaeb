/* Python's pickle format, as read by pickle.py, _pickle, pickletools and anything with an adapter.
 * docs/pickle.md describes what is generated and compared. */
#pragma once

#include "lang/language.h"

extern const Language pickle_language;

/* Whether the file is a pickle or holds one, whatever its name. */
bool pickle_recognizes(const char *path);
