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

/* It has nothing but variables, numbers and operators: `i == 59`, `var i = 0`. */
static bool is_arithmetic(const JsNode *root) {
    JS_EACH_NODE (node, root) switch (node->kind) {
        case NODE_EXPRESSION_STATEMENT:
        case NODE_VAR:
        case NODE_LEXICAL:
        case NODE_DECLARATOR:
        case NODE_ASSIGNMENT:
        case NODE_COMPOUND_ASSIGNMENT:
        case NODE_UPDATE:
        case NODE_BINARY:
        case NODE_PARENTHESES:
        case NODE_IDENTIFIER:
        case NODE_NUMBER: break;
        default: return false;
        }
    return true;
}

static bool is_in_loop_or_function(const JsNode *node) {
    while (node->up && !js_is_loop(node) && !js_is_function(node)) node = js_parent(node);
    return node->up;
}

bool js_counts_turns(const JsNode *node) {
    const JsNode *parent = js_parent(node);
    bool steers = (js_is_loop(parent) && parent->kind != NODE_FOR_IN && node->role != ROLE_BODY) ||
                  (node->role == ROLE_CONDITION && is_in_loop_or_function(node));
    return steers && is_arithmetic(node);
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

/* A plus sign may be one already. */
static bool is_conversion(const JsTree *tree, const JsNode *node) {
    JsSpan span = js_operator_of(tree, node);
    return (node->kind == NODE_UNARY || node->kind == NODE_BINARY) &&
           tree->text->str[span.start] == '+';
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

/* `RegExp("\\\\d", "g")` is `/\\d/g`. */
static void propose_regexp_literal(const Rewrite *r, const JsNode *call) {
    const JsNode *arguments = js_child(call, ROLE_ARGUMENTS);
    const JsNode *pattern = arguments ? js_first_child(arguments) : NULL;
    if (!pattern || pattern->kind != NODE_STRING || !js_node_is(r->tree, call + 1, "RegExp"))
        return;
    const JsNode *flags = js_next_sibling(pattern);
    if (flags && flags->kind != NODE_STRING) return;
    g_autoptr(GString) literal =
        g_string_new_len(js_source(r->tree, pattern), (gssize)js_length(pattern));
    literal->str[0] = literal->str[literal->len - 1] = '/';
    g_string_replace(literal, "\\\\", "\\", 0);
    if (flags)
        g_string_append_len(literal, js_source(r->tree, flags) + 1, (gssize)js_length(flags) - 2);
    if (js_length(pattern) > 2) js_propose(r, call, literal->str);
}

void js_propose_plainer(const Rewrite *r) {
    const JsNode *root = r->tree->nodes;
    for (const JsNode *node = root; node < root + root->size; node++) {
        if (node->kind == NODE_CALL || node->kind == NODE_NEW) propose_regexp_literal(r, node);
        if (js_counts_turns(node)) {
            node += node->size - 1;
        } else if (is_value(r, node)) {
            propose_fillers(r, node);
            propose_conversion_of_operands(r, node);
            if (node->kind == NODE_BINARY) propose_operators(r, node);
            if (is_filler(r->tree, node)) node += node->size - 1;
        }
    }
}
