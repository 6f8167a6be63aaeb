/* JavaScript laid out to be read. */
#pragma once

#include "lang/js/syntax/tree.h"

/* Appends the tree's tokens with fresh white space, and with the semicolons that were left out.
 * A tree with errors is appended as it stands. */
void js_format(const JsTree *tree, GString *formatted);
