/* The pass for a wrong value: print it where it arises, and the code that carries it on can go. */
#include "lang/js/syntax/passes.h"

/* With more, the passes that delete have work left. */
enum { PRINTS_MAX = 3 };

static GPtrArray *find_prints(const JsTree *tree) {
    GPtrArray *statements = g_ptr_array_new();
    for (const JsNode *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        if (node->kind != NODE_EXPRESSION_STATEMENT || node->size < 3 ||
            node[1].kind != NODE_CALL ||
            (!js_node_is(tree, node + 2, "print") && !js_node_is(tree, node + 2, "console.log")))
            continue;
        g_ptr_array_add(statements, (void *)node);
        node += node->size - 1;
    }
    return statements;
}

static bool is_computed(const JsNode *node) {
    bool is_operation = node->kind >= NODE_TERNARY && node->kind <= NODE_SUBSCRIPT;
    return is_operation && !js_is_target(node) && !js_call_of(node);
}

static void propose_print(const Rewrite *r, const JsNode *statement, const JsNode *value,
                          const GPtrArray *prints) {
    const JsNode *printer = (const JsNode *)prints->pdata[0] + 2;
    g_autofree char *opening =
        g_strdup_printf("%.*s(", (int)js_length(printer), js_source(r->tree, printer));
    js_begin(r);
    js_splice(r, statement->start, value->start, opening);
    js_splice(r, value->end, statement->end, ");");
    for (guint i = 0; i < prints->len; i++)
        if (!js_contains(statement, prints->pdata[i]) && !js_contains(prints->pdata[i], statement))
            js_remove(r, prints->pdata[i]);
}

void js_print_earlier(const Rewrite *r) {
    g_autoptr(GPtrArray) prints = find_prints(r->tree);
    if (!prints->len || prints->len > PRINTS_MAX) return;
    g_autofree const JsNode **statements = g_new0(const JsNode *, r->tree->count);
    for (size_t i = 1; i < r->tree->count; i++) {
        const JsNode *node = &r->tree->nodes[i];
        bool is_statement = js_is_statement(node) && node->role != ROLE_INITIALIZER;
        statements[i] = is_statement ? node : statements[i - node->up];
        bool is_a_print =
            statements[i] == node - 1 && g_ptr_array_find(prints, statements[i], NULL);
        if (statements[i] && is_computed(node) && !is_a_print)
            propose_print(r, statements[i], node, prints);
    }
}
