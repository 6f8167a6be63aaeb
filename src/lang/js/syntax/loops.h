/* Loops that would keep a test waiting for its timeout. */
#pragma once

#include "lang/js/syntax/tree.h"

/* Counts the loops that have no way out, and change nothing that their condition looks at. */
unsigned js_count_endless_loops(const JsTree *tree);
