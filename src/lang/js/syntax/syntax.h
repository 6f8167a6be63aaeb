/* What the reducer knows of JavaScript. */
#pragma once

#include "lang/syntax.h"

extern const Syntax js_syntax;
