/* Passes over expressions: one gives way to a constant, or to an expression inside it. */
#include "lang/js/syntax/passes.h"

#include <string.h>

enum { DEEP_NODES_MAX = 48, JOINED_TESTS_MAX = 4 };

/* Parentheses are changed along with what they hold, unless they belong to a statement. */
static bool is_grouping(const JsNode *node) {
    const JsNode *parent = js_parent(node);
    bool is_required = parent->kind == NODE_IF || parent->kind == NODE_SWITCH ||
                       parent->kind == NODE_WHILE || parent->kind == NODE_DO ||
                       parent->kind == NODE_WITH;
    return node->kind == NODE_PARENTHESES && !is_required;
}

static bool is_place(const JsNode *node) {
    if (!js_is_expression(node) || is_grouping(js_parent(node))) return false;
    if (node->kind == NODE_PARENTHESES && !is_grouping(node)) return false;
    return node->role != ROLE_ARGUMENTS && node->role != ROLE_KEY &&
           js_parent(node)->kind != NODE_OTHER && (node->size > 1 || !js_is_target(node));
}

static bool is_logical(const JsTree *tree, const JsNode *node) {
    if (node->kind != NODE_BINARY || node->size == 1) return false;
    const char *after = tree->text->str + node[1].end;
    after += strspn(after, " \t\r\n");
    return g_str_has_prefix(after, "&&") || g_str_has_prefix(after, "||");
}

/* A loop's condition, or one of the few that it joins. A part of a comparison might stay true. */
static bool is_loop_test(const JsTree *tree, const JsNode *node) {
    node = js_parenthesized(node);
    for (int i = 0; i < JOINED_TESTS_MAX && is_logical(tree, js_parent(node)); i++)
        node = js_parenthesized(js_parent(node));
    return js_is_loop(js_parent(node)) && node->role == ROLE_CONDITION;
}

static bool is_callee(const JsNode *place) {
    return place->role == ROLE_FUNCTION || place->role == ROLE_CONSTRUCTOR;
}

static bool may_be_constant(const JsNode *place) {
    return !js_is_primitive(js_unparenthesized(place)) && !js_is_target(place) &&
           !is_callee(place) && js_parent(place)->kind != NODE_EXPRESSION_STATEMENT;
}

static void propose_hoist(const Rewrite *r, const JsNode *place, const JsNode *value) {
    value = js_unparenthesized(value);
    bool is_inert = value->size == 1 || js_is_primitive(value);
    if (is_inert && js_parent(place)->kind == NODE_EXPRESSION_STATEMENT) return;
    if (js_is_primitive(value) && (is_callee(place) || is_loop_test(r->tree, place))) return;
    if (js_is_target(place) && value->kind != NODE_IDENTIFIER && value->kind != NODE_MEMBER &&
        value->kind != NODE_SUBSCRIPT)
        return;
    js_begin(r);
    js_hoist(r, place, value);
}

/* Whether what `node` holds stands for it as an operand: `[a, b][1]`, `f.call(a)`, `() => a`. */
static bool is_transparent(const JsNode *node) {
    if (!js_is_expression(node) || node->kind == NODE_PARENTHESES) return true;
    const JsNode *outer = js_parenthesized(node);
    if (node->kind == NODE_MEMBER) return outer->role == ROLE_FUNCTION;
    return (node->kind == NODE_ARRAY || node->kind == NODE_OBJECT) && outer->role == ROLE_OBJECT;
}

static void hoist_operands(const Rewrite *r, const JsNode *place) {
    const JsNode *whole = js_unparenthesized(place);
    for (const JsNode *node = whole + 1; node < whole + whole->size;) {
        bool is_skipped =
            js_is_statement(node) && node->kind != NODE_RETURN && node->kind != NODE_BLOCK;
        if (!is_skipped && is_transparent(node)) {
            node++;
            continue;
        }
        bool is_named_callee = is_callee(node) && node->kind == NODE_IDENTIFIER;
        if (!is_skipped && !is_named_callee && node->role != ROLE_KEY && node->role != ROLE_NAME)
            propose_hoist(r, place, node);
        node += node->size;
    }
}

/* `globalThis.x` becomes `x`, which can then be inlined. */
static void make_global(const Rewrite *r, const JsNode *member) {
    const JsNode *property = js_child(member, ROLE_PROPERTY);
    if (!property || !js_node_is(r->tree, member + 1, "globalThis")) return;
    js_begin(r);
    js_cut(r, member->start, property->start);
}

void js_hoist_expressions(const Rewrite *r) {
    g_autoptr(GPtrArray) places = js_outermost_first(r->tree, is_place);
    for (guint i = 0; i < places->len; i++) {
        const JsNode *place = places->pdata[i];
        if (may_be_constant(place) && place->role != ROLE_OBJECT) js_propose(r, place, "0");
        if (place->kind == NODE_MEMBER) make_global(r, place);
        if (!is_loop_test(r->tree, place) || is_logical(r->tree, js_unparenthesized(place)))
            hoist_operands(r, place);
    }
}

/* An expression gives way to any other inside it, however deep. */
void js_hoist_deeply(const Rewrite *r) {
    g_autoptr(GPtrArray) places = js_outermost_first(r->tree, is_place);
    for (guint i = 0; i < places->len; i++) {
        const JsNode *place = places->pdata[i];
        if (place->size > DEEP_NODES_MAX || is_loop_test(r->tree, place)) continue;
        for (const JsNode *node = place + 1; node < place + place->size; node++)
            if (is_place(node) && !is_callee(node)) propose_hoist(r, place, node);
    }
}

void js_substitute_constants(const Rewrite *r) {
    static const char *const constants[] = {"1", "\"\"", "[]", "{}"};
    enum { PRIMITIVES = 2 };
    g_autoptr(GPtrArray) places = js_outermost_first(r->tree, is_place);
    for (guint i = 0; i < places->len; i++) {
        const JsNode *place = places->pdata[i];
        if (!may_be_constant(place) || is_loop_test(r->tree, place)) continue;
        if (place->role == ROLE_OBJECT) {
            js_propose(r, place, "[]");
            js_propose(r, place, "\"\"");
            continue;
        }
        JsKind kind = js_unparenthesized(place)->kind;
        bool is_operation = kind >= NODE_BINARY && kind <= NODE_UPDATE;
        size_t count = is_operation ? PRIMITIVES : G_N_ELEMENTS(constants);
        for (size_t k = 0; k < count; k++) js_propose(r, place, constants[k]);
    }
}
