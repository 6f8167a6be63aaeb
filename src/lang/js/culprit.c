/* What a reduced case is about. */
#include "lang/js/compare.h"
#include "lang/js/syntax/tree.h"

char *js_culprit(const GString *text, G_GNUC_UNUSED bool across_engines) {
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    JS_EACH_NODE (node, tree->nodes)
        if (node->kind == NODE_PROPERTY && js_length(node) > 1)
            return g_strndup(js_source(tree, node), js_length(node));
    return g_strdup("operators");
}
