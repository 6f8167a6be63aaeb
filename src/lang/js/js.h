/* JavaScript, on shells and on instrumented hosts. */
#pragma once

#include "lang/language.h"

extern const Language js_language;
