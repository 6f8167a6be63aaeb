/* Passes over statements: delete one, or keep only a part of it. */
#include "lang/js/syntax/passes.h"

#include <string.h>

/* Minifiers join statements with commas: `var a = 1, b = 2;` and `return f(), g(), h();`. The parts
 * of a long one count as statements in its stead. */
static bool is_joined(const JsNode *node) {
    enum { NODES_LEAST = 200 };
    if (node->size < NODES_LEAST || node->size == node[1].size + 1) return false;
    return node->kind == NODE_VAR || node->kind == NODE_LEXICAL ||
           (node->kind == NODE_SEQUENCE && js_is_statement(js_parent(node)));
}

static bool is_deletable(const JsNode *node) {
    const JsNode *parent = js_parent(node);
    if (is_joined(parent)) return true;
    if (is_joined(node) || (node->size > 1 && node[1].kind == NODE_SEQUENCE && is_joined(node + 1)))
        return false;
    if (parent->kind == NODE_CLASS_BODY || parent->kind == NODE_SWITCH_BODY) return true;
    if (node->kind == NODE_OTHER) return js_holds_statements(parent);
    if (!js_is_statement(node)) return false;
    if (js_holds_statements(parent)) return true;
    return node->kind != NODE_BLOCK && node->kind != NODE_EMPTY && node->role != ROLE_INITIALIZER &&
           parent->kind != NODE_EXPORT;
}

void js_delete_statements(const Rewrite *r) {
    g_autoptr(GPtrArray) nodes = js_outermost_first(r->tree, is_deletable);
    for (guint i = 0; i < nodes->len; i++) {
        js_begin(r);
        js_remove(r, nodes->pdata[i]);
    }
}

/* Code that leaves its function loses each `return`. */
static void disarm_returns(const Rewrite *r, const JsNode *body) {
    for (const JsNode *node = body; node < body + body->size;
         node += js_is_expression(node) || js_is_function(node) ? node->size : 1)
        if (node->kind == NODE_RETURN) js_cut(r, node->start, node->start + strlen("return"));
}

static bool catches_jumps(const JsNode *node) {
    return js_is_loop(node) || node->kind == NODE_SWITCH;
}

/* Code that leaves its loop or switch loses each `break` and `continue`. */
static void disarm_jumps(const Rewrite *r, const JsNode *body) {
    for (const JsNode *node = body; node < body + body->size;
         node += catches_jumps(node) || js_is_function(node) ? node->size : 1)
        if ((node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) && node->size == 1)
            js_replace(r, node, ";");
}

/* What a loop's body needs of its header: "var i = 0;". */
static char *loop_variables(const JsTree *tree, const JsNode *loop) {
    const JsNode *initializer = js_child(loop, ROLE_INITIALIZER);
    if (initializer && (initializer->kind == NODE_VAR || initializer->kind == NODE_LEXICAL))
        return g_strndup(js_source(tree, initializer), js_length(initializer));
    const JsNode *left = js_child(loop, ROLE_LEFT), *right = js_child(loop, ROLE_RIGHT);
    if (!left || !right || right->kind != NODE_ARRAY || right->size == 1) return NULL;
    return g_strdup_printf("var %.*s=%.*s;", (int)js_length(left), js_source(tree, left),
                           (int)js_length(right + 1), js_source(tree, right + 1));
}

/* Proposes `prefix` and what `body` holds, in the place of `statement`. */
static void keep_body(const Rewrite *r, const JsNode *statement, const JsNode *body,
                      const char *prefix) {
    const JsNode *first = body, *last = body, *owner = js_parent(body);
    if (js_holds_statements(body)) {
        first = body->kind == NODE_CASE && body->size > 1 ? js_next_sibling(body + 1)
                                                          : js_first_child(body);
        last = js_last_child(body);
    }
    if (!first || (first == last && first->kind == NODE_EMPTY)) return;
    bool braced = (first != last || *prefix || first->kind == NODE_LEXICAL) &&
                  !js_holds_statements(js_parent(statement));
    char ending = r->tree->text->str[last->end - 1];
    bool is_open = ending != ';' && (ending != '}' || last->kind <= NODE_LEXICAL);
    g_autofree char *opening = g_strconcat(braced ? "{" : "", prefix, NULL);
    js_begin(r);
    js_splice(r, statement->start, first->start, opening);
    js_splice(r, last->end, statement->end, braced ? "}" : is_open ? ";" : "");
    if (js_is_function(owner)) disarm_returns(r, body);
    if (catches_jumps(statement)) disarm_jumps(r, body);
}

static bool is_body(const JsNode *node) {
    if (node->kind == NODE_CASE || node->kind == NODE_DEFAULT) return true;
    return js_is_statement(node) && node->role != ROLE_INITIALIZER;
}

static bool is_wrapper(const JsNode *node) {
    if (node->kind != NODE_BLOCK) return js_is_statement(node) && node->role != ROLE_INITIALIZER;
    return js_holds_statements(js_parent(node));
}

/* Any statement gives way to any body in it: a branch, a loop's, a callback's, a method's. */
void js_unwrap_statements(const Rewrite *r) {
    g_autoptr(GPtrArray) nodes = js_outermost_first(r->tree, is_wrapper);
    for (guint i = 0; i < nodes->len; i++) {
        const JsNode *statement = nodes->pdata[i];
        if (statement->kind == NODE_BLOCK) {
            keep_body(r, statement, statement, "");
            continue;
        }
        if (js_is_function(statement) && statement->size > 1) {
            const JsVariable *name = js_variable_of(r->scopes, statement + 1);
            if (name && name->mentions->len > 1) continue; /* left to js_inline_calls */
        }
        for (const JsNode *body = statement + 1; body < statement + statement->size;
             body += is_body(body) ? body->size : 1) {
            if (!is_body(body)) continue;
            keep_body(r, statement, body, "");
            g_autofree char *variables = loop_variables(r->tree, js_parent(body));
            if (variables) keep_body(r, statement, body, variables);
        }
    }
}

static bool has_own_expressions(const JsNode *node) {
    return is_wrapper(node) && node->kind != NODE_EXPRESSION_STATEMENT;
}

static bool declares_used_name(const Rewrite *r, const JsNode *value) {
    const JsNode *declarator = js_parent(value);
    if (declarator->kind != NODE_DECLARATOR) return false;
    const JsVariable *variable = js_variable_of(r->scopes, declarator + 1);
    return variable && variable->mentions->len > 1;
}

/* `if (f()) ...`, `return f()` and `var unused = f()` all become `f();`. */
void js_extract_expressions(const Rewrite *r) {
    g_autoptr(GPtrArray) nodes = js_outermost_first(r->tree, has_own_expressions);
    for (guint i = 0; i < nodes->len; i++) {
        const JsNode *statement = nodes->pdata[i];
        for (const JsNode *node = statement + 1; node < statement + statement->size;
             node += is_body(node) || js_is_expression(node) ? node->size : 1) {
            const JsNode *value = js_unparenthesized(node);
            if (!js_is_expression(node) || value->size == 1 || js_is_primitive(value) ||
                js_is_target(node) || declares_used_name(r, node))
                continue;
            js_begin(r);
            js_hoist(r, statement, value);
        }
    }
}
