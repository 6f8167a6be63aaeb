/* What the passes share: finding nodes, and edits that keep the text around them well-formed. */
#pragma once

#include "lang/js/syntax/scope.h"
#include "lang/syntax.h"

/* The text that a pass works on, and the list that it adds to. */
typedef struct {
    const JsTree *tree;
    const JsScopes *scopes;
    Edits *edits;
} Rewrite;

/* The nodes that `matches` accepts: those inside fewer of the others first, and among equals the
 * later first, so that uses come before what they use. */
GPtrArray *js_outermost_first(const JsTree *tree, bool (*matches)(const JsNode *));

/* What parentheses, if any, enclose; and the outermost parentheses around a node. */
const JsNode *js_unparenthesized(const JsNode *node);
const JsNode *js_parenthesized(const JsNode *node);

/* The call whose callee is `node`, or NULL. */
const JsNode *js_call_of(const JsNode *node);

const JsNode *js_last_child(const JsNode *node);
bool js_holds_statements(const JsNode *node);

/* Whether an expression statement that began with these bytes would be read as something else. */
bool js_misleads(const char *source, size_t size);

/* Whether `value` needs parentheses to stand where `place` does. */
bool js_needs_parentheses(const JsTree *tree, const JsNode *value, const JsNode *place);

/* Opens a proposal. The functions below add to it. */
void js_begin(const Rewrite *r);

void js_cut(const Rewrite *r, size_t start, size_t end);

/* Replaces bytes, with a space on either side if tokens would otherwise run together. */
void js_splice(const Rewrite *r, size_t start, size_t end, const char *text);
void js_replace(const Rewrite *r, const JsNode *node, const char *text);

/* Puts the text of the expression `value`, or `text` in its stead, where `place` is. */
void js_substitute(const Rewrite *r, const JsNode *place, const JsNode *value, const char *text);

/* Puts an expression in the place of an expression or statement that contains it. */
void js_hoist(const Rewrite *r, const JsNode *place, const JsNode *value);

/* Removes a statement, or an item of a list with its comma. */
void js_remove(const Rewrite *r, const JsNode *node);

/* Proposes just one replacement. */
void js_propose(const Rewrite *r, const JsNode *node, const char *text);
void js_propose_cut(const Rewrite *r, size_t start, size_t end);
