/* The writing side of pickle, and callbacks that interfere with either side. */
#pragma once

#include "lang/language.h"

extern const Language pickler_language;

/* Whether the file is a case of this language, and not just any Python program. */
bool pickler_recognizes(const char *path);
