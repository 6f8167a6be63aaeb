/* The pass for code that nests far deeper than people write it. The other passes have several
 * proposals for each level and so descend one level at a time. This one has just one, to keep the
 * deepest part, so that runs of them succeed and the depth halves with each test. */
#include "lang/js/syntax/passes.h"

enum { DEEP = 40 };

static bool is_statement(const JsNode *node) {
    return js_is_statement(node) && node->kind != NODE_BLOCK && node->role != ROLE_INITIALIZER;
}

static bool is_expression(const JsNode *node) {
    return js_is_expression(node) && node->kind != NODE_PARENTHESES;
}

static bool is_curried(const JsNode *function) {
    const JsNode *body = js_child(function, ROLE_BODY);
    return body && js_is_function(body);
}

static uint32_t *measure_heights(const JsNode *root) {
    uint32_t *heights = g_new0(uint32_t, root->size);
    for (size_t i = root->size - 1; i; i--)
        heights[i - root[i].up] = MAX(heights[i - root[i].up], heights[i] + 1);
    return heights;
}

/* Down the deepest path, each statement gives way to the next, and each expression to the next
 * in the same statement. A function would not run in place of its call, so its body goes there. */
void js_collapse_nesting(const Rewrite *r) {
    const JsNode *root = r->tree->nodes, *statement = NULL, *expression = NULL;
    g_autofree uint32_t *heights = measure_heights(root);
    for (const JsNode *node = root; heights[node - root] >= DEEP;) {
        uint32_t height = heights[node++ - root];
        while (heights[node - root] + 1 < height) node += node->size;
        if (is_statement(node)) {
            if (statement) {
                js_begin(r);
                js_cut(r, statement->start, node->start);
                js_cut(r, node->end, statement->end);
            }
            statement = node;
            expression = NULL;
        } else if (is_expression(node)) {
            bool is_operand = expression && js_is_function(node) && !js_is_function(expression);
            if (is_operand && !is_curried(node)) continue;
            if (expression && !is_operand) {
                js_begin(r);
                js_hoist(r, expression, node);
            }
            expression = node;
        }
    }
}
