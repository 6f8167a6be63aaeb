/* A guess from names alone. A wrong one only costs a timeout, or leaves a loop less reduced. */
#include "lang/js/syntax/loops.h"

#include "lang/js/syntax/rewrite.h"

#include <string.h>

enum { LOOP_NODES_MAX = 1000 };

/* The `a` of `a.b[c]`. */
static const JsNode *base_of(const JsNode *node) {
    while (node->size > 1 && (node->kind == NODE_MEMBER || node->kind == NODE_SUBSCRIPT ||
                              node->kind == NODE_PARENTHESES))
        node++;
    return node;
}

static bool mentions(const JsTree *tree, const JsNode *condition, const JsNode *name) {
    if (!condition) return false;
    if (!js_is_expression(name)) return true; /* a pattern */
    JS_EACH_NODE (node, condition)
        if (node->kind == name->kind && js_length(node) == js_length(name) &&
            !memcmp(js_source(tree, node), js_source(tree, name), js_length(name)))
            return true;
    return false;
}

static bool may_end(const JsTree *tree, const JsNode *loop) {
    const JsNode *condition = js_child(loop, ROLE_CONDITION);
    if (condition && js_node_is(tree, js_unparenthesized(condition), "0")) return true;
    bool counts = js_child(loop, ROLE_INCREMENT);
    for (const JsNode *node = loop + 1; node < loop + loop->size;
         node += node->role == ROLE_INITIALIZER ? node->size : 1) {
        if (node->role == ROLE_INITIALIZER) continue;
        switch (node->kind) {
        case NODE_BREAK:
        case NODE_RETURN:
        case NODE_THROW:
        case NODE_YIELD: return true;
        case NODE_CALL:
            if (counts) break;
            if (node[1].kind == NODE_IDENTIFIER && !js_node_is(tree, node + 1, "print"))
                return true;
            if (mentions(tree, condition, base_of(node + 1))) return true;
            break;
        case NODE_ASSIGNMENT:
        case NODE_COMPOUND_ASSIGNMENT:
        case NODE_UPDATE: {
            bool resets = counts && node->kind == NODE_ASSIGNMENT && js_last_child(node)->size == 1;
            if (!resets && mentions(tree, condition, base_of(node + 1))) return true;
            break;
        }
        default: break;
        }
    }
    return false;
}

unsigned js_count_endless_loops(const JsTree *tree) {
    unsigned count = 0;
    JS_EACH_NODE (node, tree->nodes)
        if (!tree->has_errors && js_is_loop(node) && node->kind != NODE_FOR_IN &&
            node->size <= LOOP_NODES_MAX)
            count += !may_end(tree, node);
    return count;
}
