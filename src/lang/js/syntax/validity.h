/* The early errors of JavaScript: what tree-sitter accepts and an engine would not. */
#pragma once

#include "lang/js/syntax/tree.h"

/* It knows the errors that deleting and moving code can cause, which are not all that there are. */
bool js_tree_is_valid(const JsTree *tree);

/* Whether it imports or exports at its top level. */
bool js_tree_is_module(const JsTree *tree);
