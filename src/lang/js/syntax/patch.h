/* Changes to a script at the places that its syntax tree gives, made all at once. */
#pragma once

#include "lang/js/syntax/tree.h"

typedef GArray Patch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patch, g_array_unref)

/* Nodes must be patched in the tree's order, and the texts must outlive the patch. */
Patch *patch_new(void);
void patch_replace(Patch *patch, size_t start, size_t end, const char *text);
void patch_wrap(Patch *patch, const JsNode *node, const char *before, const char *after);

/* Has the expression evaluated first in a block, or in the body of an arrow function. */
void patch_on_entry(Patch *patch, const JsNode *body, const char *expression);

GString *patch_apply(Patch *patch, const GString *source);
