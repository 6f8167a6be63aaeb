#include "lang/js/syntax/syntax.h"

#include "lang/js/syntax/tree.h"

static void delete_statements(const GString *text, Edits *edits) {
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    for (const JsNode *node = tree->nodes + tree->count - 1; node > tree->nodes; node--)
        if (js_is_statement(node)) edits_propose(edits, node->start, node->end, "", 0);
}

static bool parses(const GString *text) {
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    return !tree->has_errors;
}

static const Pass passes[] = {{"statements", delete_statements, .combines = true}, {NULL}};

const Syntax js_syntax = {passes, parses};
