/* The edits that lead to a normal form. If `Math.abs(" 1")` is wrong and so is `+" 1"`, then
 * Math.abs was only one way among many to convert a string, and is no part of the bug. */
#include <string.h>

#include "lang/js/syntax/passes.h"

/* A value gives way to the first of these that will do. */
static const char *const fillers[] = {
    "0",    "1",    "2",  "\"\"", "\"a\"", "\"0\"", "[]",   "{}",       "[0]", "undefined",
    "null", "true", "-1", "0.5",  "NaN",   "100",   "1e21", "Infinity", "/a/"};

/* An operator gives way to the first of its family, which shares its conversions. */
static const char *const families[][12] = {
    {"<", "<=", ">", ">="},
    {"==", "!="},
    {"===", "!=="},
    {"-", "*", "/", "%", "**", "|", "&", "^", "<<", ">>", ">>>"},
    {"|", "&", "^", "<<", ">>", ">>>"},
};

static bool is_counter(const JsScopes *scopes, const JsNode *node) {
    const JsVariable *variable = js_variable_of(scopes, node);
    const JsNode *declaration = variable ? variable->declaration : NULL;
    return declaration && js_parent(js_parent(declaration))->role == ROLE_INITIALIZER;
}

/* `i == 59`, where the counter may have been passed on under another name. */
static bool tests_a_turn(const JsScopes *scopes, const JsNode *test) {
    bool in_if = js_parent(js_parenthesized(test))->kind == NODE_IF, has_counter = false;
    JS_EACH_NODE (node, test) {
        if (node->kind != NODE_BINARY && node->kind != NODE_NUMBER &&
            node->kind != NODE_PARENTHESES && node->kind != NODE_IDENTIFIER)
            return false;
        if (node->kind != NODE_IDENTIFIER) continue;
        if (!in_if && !is_counter(scopes, node)) return false;
        has_counter = true;
    }
    return has_counter && test->size > 2;
}

bool js_counts_turns(const JsScopes *scopes, const JsNode *node) {
    return (node->up && js_parent(node)->kind == NODE_FOR && node->role != ROLE_BODY) ||
           (node->role == ROLE_CONDITION && tests_a_turn(scopes, node));
}

static bool is_value(const Rewrite *r, const JsNode *node) {
    const JsNode *parent = js_parent(node);
    if (!js_is_expression(node) || node->kind == NODE_PARENTHESES || js_is_target(node))
        return false;
    const JsNode *place = js_parenthesized(node);
    const JsVariable *variable = js_variable_of(r->scopes, node);
    return place->role != ROLE_FUNCTION && place->role != ROLE_CONSTRUCTOR &&
           node->role != ROLE_KEY && parent->kind != NODE_EXPRESSION_STATEMENT &&
           parent->kind != NODE_OTHER && !(variable && variable->declaration);
}

static bool is_filler(const JsTree *tree, const JsNode *node) {
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++)
        if (js_node_is(tree, node, fillers[i])) return true;
    return false;
}

static void propose_fillers(const Rewrite *r, const JsNode *node) {
    for (size_t i = 0; i < G_N_ELEMENTS(fillers) && !js_node_is(r->tree, node, fillers[i]); i++) {
        bool is_bare = node->role != ROLE_OBJECT && node->role != ROLE_BODY &&
                       (node->role != ROLE_LEFT || *fillers[i] != '{');
        g_autofree char *text = g_strdup_printf(is_bare ? "%s" : "(%s)", fillers[i]);
        js_propose(r, node, text);
    }
}

static bool is_conversion(const JsTree *tree, const JsNode *node) {
    return (node->kind == NODE_UNARY && *js_source(tree, node) == '+') ||
           (node->kind == NODE_BINARY && js_node_is(tree, node + 1, "\"\""));
}

static void propose_conversions(const Rewrite *r, const JsNode *node, const JsNode *operand) {
    static const char *const openings[] = {"(+(", "(\"\"+("};
    if (!js_is_expression(operand) || is_filler(r->tree, operand)) return;
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        js_begin(r);
        js_splice(r, node->start, operand->start, openings[i]);
        js_splice(r, operand->end, node->end, "))");
    }
}

static void propose_conversion_of_operands(const Rewrite *r, const JsNode *node) {
    const JsNode *operands = node->kind == NODE_UNARY || node->kind == NODE_BINARY
                                 ? node
                                 : js_child(node, ROLE_ARGUMENTS);
    if (!operands || is_conversion(r->tree, node)) return;
    JS_EACH_CHILD (operand, operands) propose_conversions(r, node, operand);
}

static void propose_operators(const Rewrite *r, const JsNode *node) {
    JsSpan span = js_operator_of(r->tree, node);
    g_autofree char *sign = g_strndup(r->tree->text->str + span.start, span.end - span.start);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (!g_strv_contains(families[i] + 1, sign)) continue;
        js_begin(r);
        js_splice(r, span.start, span.end, families[i][0]);
    }
}

void js_propose_plainer(const Rewrite *r) {
    const JsNode *root = r->tree->nodes;
    for (const JsNode *node = root; node < root + root->size; node++) {
        if (js_counts_turns(r->scopes, node)) {
            node += node->size - 1;
        } else if (is_value(r, node)) {
            propose_fillers(r, node);
            propose_conversion_of_operands(r, node);
            if (node->kind == NODE_BINARY) propose_operators(r, node);
            if (is_filler(r->tree, node)) node += node->size - 1;
        }
    }
}
