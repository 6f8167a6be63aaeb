/* One walk that carries down what each place allows, and asks each node whether it belongs. */
#include "lang/js/syntax/validity.h"

#include "lang/js/syntax/regexp.h"
#include "lang/js/syntax/rewrite.h"
#include "lang/js/syntax/token.h"

#include <string.h>

enum {
    MAY_RETURN = 1 << 0,
    MAY_BREAK = 1 << 1,
    MAY_CONTINUE = 1 << 2,
    MAY_YIELD = 1 << 3,
    MAY_AWAIT = 1 << 4,
    MAY_SUPER = 1 << 5,
    MAY_NEW_TARGET = 1 << 6,
    MAY_SUPER_CALL = 1 << 7,
};

/* Whether `word` is among the keywords before a node's first child. */
static bool has_modifier(const JsTree *tree, const JsNode *node, const char *word) {
    return node->size > 1 &&
           memmem(js_source(tree, node), node[1].start - node->start, word, strlen(word));
}

static bool is_derived_constructor(const JsTree *tree, const JsNode *function) {
    if (function->kind != NODE_METHOD || !js_node_is(tree, function + 1, "constructor"))
        return false;
    JS_EACH_CHILD (part, js_parent(js_parent(function)))
        if (part->kind == NODE_HERITAGE) return true;
    return false;
}

static uint8_t allowed_inside(const JsTree *tree, const JsNode *node, uint8_t outside) {
    if (js_is_loop(node)) return outside | MAY_BREAK | MAY_CONTINUE;
    if (node->kind == NODE_SWITCH) return outside | MAY_BREAK;
    if (node->kind == NODE_CLASS_BODY) return outside | MAY_SUPER | MAY_NEW_TARGET;
    if (!js_is_function(node)) return outside;
    uint8_t inherited = outside & (MAY_SUPER | MAY_SUPER_CALL | MAY_NEW_TARGET);
    uint8_t inside = MAY_RETURN | (node->kind == NODE_ARROW ? inherited : MAY_NEW_TARGET);
    if (is_derived_constructor(tree, node)) inside |= MAY_SUPER_CALL;
    if (node->kind == NODE_METHOD) inside |= MAY_SUPER | (outside & (MAY_YIELD | MAY_AWAIT));
    if (has_modifier(tree, node, "*")) inside |= MAY_YIELD;
    if (has_modifier(tree, node, "async")) inside |= MAY_AWAIT;
    return inside;
}

static bool has_label(const JsTree *tree, const JsNode *jump) {
    const JsNode *label = jump + 1;
    for (const JsNode *node = jump; node->up && !js_is_function(node); node = js_parent(node))
        if (node->kind == NODE_LABELED && js_length(node + 1) == js_length(label) &&
            !memcmp(js_source(tree, node + 1), js_source(tree, label), js_length(label)))
            return true;
    return false;
}

/* Only arrays may have holes. */
static bool has_stray_comma(const JsTree *tree, const JsNode *list) {
    const char *text = tree->text->str;
    size_t at = list->start + 1;
    for (const JsNode *item = js_first_child(list);; item = js_next_sibling(item)) {
        size_t commas = at == list->start + 1;
        for (size_t end = item ? item->start : list->end; at < end && text[at] != '/'; at++)
            commas += text[at] == ',';
        if (commas > 1 || !item) return commas > 1;
        at = item->end;
    }
}

static bool is_assignable(const JsNode *node) {
    node = js_unparenthesized(node);
    return node->kind == NODE_IDENTIFIER || node->kind == NODE_MEMBER ||
           node->kind == NODE_SUBSCRIPT || node->kind == NODE_UNDEFINED ||
           node->kind == NODE_CALL || !js_is_expression(node);
}

static bool is_reserved(const JsTree *tree, const JsNode *name) {
    return js_is_keyword(js_source(tree, name), js_length(name)) &&
           !js_node_is(tree, name, "let") && !js_node_is(tree, name, "static") &&
           !js_node_is(tree, name, "await") && !js_node_is(tree, name, "yield");
}

static bool accessor_is_sound(const JsTree *tree, const JsNode *method) {
    const JsNode *list = js_child(method, ROLE_PARAMETERS);
    if (!list || has_modifier(tree, method, "/")) return true;
    if (has_modifier(tree, method, "get")) return list->size == 1;
    return !has_modifier(tree, method, "set") || (list->size > 1 && !js_next_sibling(list + 1));
}

static bool may_be_operand(const JsNode *node) {
    JsKind parent = js_parent(node)->kind;
    return parent != NODE_BINARY && parent != NODE_UNARY && parent != NODE_AWAIT &&
           node->role != ROLE_OBJECT && node->role != ROLE_FUNCTION;
}

static bool statement_is_valid(const JsTree *tree, const JsNode *node, uint8_t allowed) {
    const JsNode *parent = js_parent(node);
    switch (node->kind) {
    case NODE_RETURN: return allowed & MAY_RETURN;
    case NODE_BREAK: return node->size > 1 ? has_label(tree, node) : allowed & MAY_BREAK;
    case NODE_CONTINUE: return allowed & MAY_CONTINUE && (node->size == 1 || has_label(tree, node));
    case NODE_FOR_IN: return allowed & MAY_AWAIT || !has_modifier(tree, node, "await");
    case NODE_TRY: return js_next_sibling(node + 1);
    case NODE_EXPRESSION_STATEMENT: return !js_misleads(js_source(tree, node), js_length(node));
    case NODE_FUNCTION_DECLARATION: return !js_is_loop(parent);
    case NODE_GENERATOR_DECLARATION:
    case NODE_CLASS_DECLARATION:
    case NODE_LEXICAL:
        return js_holds_statements(parent) || parent->kind == NODE_EXPORT ||
               node->role == ROLE_INITIALIZER;
    default: return true;
    }
}

static bool node_is_valid(const JsTree *tree, const JsNode *node, uint8_t allowed) {
    const char *source = js_source(tree, node);
    if (js_is_statement(node)) return statement_is_valid(tree, node, allowed);
    switch (node->kind) {
    case NODE_JSX:
    case NODE_JSX_EMPTY:
    case NODE_DECORATOR: return false;
    case NODE_IDENTIFIER:
    case NODE_SHORTHAND: return !is_reserved(tree, node);
    case NODE_NUMBER: return !js_is_name_byte(source[js_length(node)]);
    case NODE_REGEXP_PATTERN: return js_regexp_is_sound(source, js_length(node));
    case NODE_ARGUMENTS:
    case NODE_OBJECT:
    case NODE_OBJECT_PATTERN: return !has_stray_comma(tree, node);
    case NODE_DECLARATOR:
        return js_next_sibling(node + 1) || (node->size == 2 && js_is_expression(node + 1) &&
                                             *js_source(tree, js_parent(node)) != 'c');
    case NODE_REST_PATTERN: return !js_next_sibling(node);
    case NODE_METHOD: return accessor_is_sound(tree, node);
    case NODE_SUPER:
        return allowed & (node->role == ROLE_OBJECT ? MAY_SUPER
                          : js_call_of(node)        ? MAY_SUPER_CALL
                                                    : 0);
    case NODE_META_PROPERTY: return *source != 'n' || allowed & MAY_NEW_TARGET;
    case NODE_AWAIT: return allowed & MAY_AWAIT;
    case NODE_YIELD: return node->size == 1 || (allowed & MAY_YIELD && may_be_operand(node));
    case NODE_ARROW: return may_be_operand(node);
    case NODE_ASSIGNMENT:
    case NODE_COMPOUND_ASSIGNMENT: return may_be_operand(node) && is_assignable(node + 1);
    case NODE_UPDATE: return is_assignable(node + 1);
    default: return true;
    }
}

static bool private_names_are_declared(const JsTree *tree) {
    if (!memchr(tree->text->str, '#', tree->text->len)) return true;
    g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JS_EACH_NODE (node, tree->nodes)
        if (node->kind == NODE_PRIVATE_NAME && !js_is_expression(js_parent(node)))
            g_hash_table_add(declared, g_strndup(js_source(tree, node), js_length(node)));
    JS_EACH_NODE (node, tree->nodes) {
        if (node->kind != NODE_PRIVATE_NAME) continue;
        g_autofree char *name = g_strndup(js_source(tree, node), js_length(node));
        if (!g_hash_table_contains(declared, name)) return false;
    }
    return true;
}

bool js_tree_is_module(const JsTree *tree) {
    JS_EACH_CHILD (statement, tree->nodes)
        if (statement->kind == NODE_IMPORT || statement->kind == NODE_EXPORT) return true;
    return false;
}

bool js_tree_is_valid(const JsTree *tree) {
    if (tree->has_errors || !private_names_are_declared(tree)) return false;
    g_autofree uint8_t *allowed = g_malloc(tree->count);
    bool has_lexical = false;
    allowed[0] = js_tree_is_module(tree) ? MAY_AWAIT : 0;
    for (size_t i = 1; i < tree->count; i++) {
        const JsNode *node = &tree->nodes[i];
        uint8_t outside = allowed[i - node->up];
        if (!node_is_valid(tree, node, outside)) return false;
        allowed[i] = allowed_inside(tree, node, outside);
        has_lexical |= node->kind == NODE_LEXICAL || node->kind == NODE_CLASS_DECLARATION;
    }
    if (!has_lexical) return true;
    g_autoptr(JsScopes) scopes = js_scopes_new(tree);
    return !scopes->has_clash;
}
