/* The pass for a wrong value: print it where it arises, and the code that carries it on can go. */
#include "base/words.h"
#include "lang/js/syntax/passes.h"

/* With more, the passes that delete have work left. */
enum { PRINTS_MAX = 3, EXECUTED_NODES_MAX = 200 };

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

/* What goes around the printer's name, and after the value. */
typedef struct {
    const char *before, *after, *closing;
} Observer;

static char *printer_among(const JsTree *tree, const GPtrArray *prints) {
    if (!prints->len) return g_strdup("print");
    const JsNode *printer = (const JsNode *)prints->pdata[0] + 2;
    return g_strndup(js_source(tree, printer), js_length(printer));
}

static void propose_print(const Rewrite *r, const JsNode *statement, const JsNode *value,
                          const GPtrArray *prints, Observer observer) {
    g_autofree char *name = printer_among(r->tree, prints);
    g_autofree char *opening = g_strconcat(observer.before, name, observer.after, NULL);
    g_auto(GStrv) closing =
        words_replace((char *[]){(char *)observer.closing, NULL}, "print", name);
    js_begin(r);
    js_splice(r, statement->start, value->start, opening);
    js_splice(r, value->end, statement->end, *closing);
    for (guint i = 0; i < prints->len; i++)
        if (!js_contains(statement, prints->pdata[i]) && !js_contains(prints->pdata[i], statement))
            js_remove(r, prints->pdata[i]);
}

/* The statement that each node is in, by the node's index. */
static const JsNode **find_statements(const JsTree *tree) {
    const JsNode **statements = g_new0(const JsNode *, tree->count);
    for (size_t i = 1; i < tree->count; i++) {
        const JsNode *node = &tree->nodes[i];
        bool is_statement =
            js_is_statement(node) && node->role != ROLE_INITIALIZER && node->role != ROLE_CONDITION;
        statements[i] = is_statement ? node : statements[i - node->up];
    }
    return statements;
}

void js_print_earlier(const Rewrite *r) {
    g_autoptr(GPtrArray) prints = find_prints(r->tree);
    if (!prints->len || prints->len > PRINTS_MAX) return;
    g_autofree const JsNode **statements = find_statements(r->tree);
    for (size_t i = 1; i < r->tree->count; i++) {
        const JsNode *node = &r->tree->nodes[i];
        bool is_a_print =
            statements[i] == node - 1 && g_ptr_array_find(prints, statements[i], NULL);
        if (statements[i] && is_computed(node) && !is_a_print)
            propose_print(r, statements[i], node, prints, (Observer){"", "(", ");"});
    }
}

static int in_order_of_evaluation(const void *a, const void *b) {
    const JsNode *one = *(const JsNode *const *)a, *other = *(const JsNode *const *)b;
    return one->end != other->end ? (one->end < other->end ? -1 : 1) : (int)(other - one);
}

/* Every way of using a regular expression comes down to exec. */
static void propose_executions(const Rewrite *r) {
    const JsNode *root = r->tree->nodes;
    JS_EACH_NODE (regexp, root) {
        if (regexp->kind != NODE_REGEXP) continue;
        JS_EACH_NODE (subject, root) {
            if (subject->kind != NODE_STRING && subject->kind != NODE_NUMBER) continue;
            g_autofree char *text = g_strdup_printf(
                "print(%.*s.exec(%.*s));", (int)js_length(regexp), js_source(r->tree, regexp),
                (int)js_length(subject), js_source(r->tree, subject));
            js_propose(r, root, text);
        }
    }
}

void js_propose_observers(const Rewrite *r) {
    static const Observer observers[] = {
        {"", "(", ");"}, {"try { ", "(", "); } catch (e) { print(e); }"}, {"", "(typeof (", "));"}};
    g_autoptr(GPtrArray) prints = find_prints(r->tree);
    if (r->tree->count < EXECUTED_NODES_MAX) propose_executions(r);
    /* That a print is reached may be all that matters. */
    for (guint i = 0; i < prints->len; i++) {
        const JsNode *arguments = js_child((const JsNode *)prints->pdata[i] + 1, ROLE_ARGUMENTS);
        if (arguments) js_propose(r, arguments, "(0)");
    }
    g_autofree const JsNode **statements = find_statements(r->tree);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    JS_EACH_NODE (node, r->tree->nodes) g_ptr_array_add(nodes, (void *)node);
    g_ptr_array_sort(nodes, in_order_of_evaluation);
    for (guint n = 0; n < nodes->len; n++) {
        const JsNode *node = nodes->pdata[n];
        size_t i = node - r->tree->nodes;
        bool is_a_print =
            statements[i] == node - 1 && g_ptr_array_find(prints, statements[i], NULL);
        if (!statements[i] || is_a_print || !(is_computed(node) || node->kind == NODE_REGEXP))
            continue;
        for (size_t k = 0; k < G_N_ELEMENTS(observers); k++)
            propose_print(r, statements[i], node, prints, observers[k]);
    }
}
