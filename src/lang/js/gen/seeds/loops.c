/* Tests loop for long enough to warm up a JIT with its usual thresholds, or until something happens
 * that a change may prevent. Here every loop is made to end soon. */
#include "lang/js/gen/seeds/draft.h"

enum { COSTLY_TURNS = 12 };

bool steers_loop(const JsNode *node) {
    for (; node->up && !js_is_function(node); node = js_parent(node))
        if (js_is_loop(js_parent(node)) && node->role != ROLE_BODY) return true;
    return false;
}

/* The number that an expression such as `i < 100` compares a variable with, or NULL. */
static const JsNode *bound_of(const JsNode *test) {
    if (!test || test->kind != NODE_BINARY) return NULL;
    const JsNode *left = js_child(test, ROLE_LEFT), *right = js_child(test, ROLE_RIGHT);
    return left && right && left->kind == NODE_IDENTIFIER && right->kind == NODE_NUMBER ? right
                                                                                        : NULL;
}

static double number_of(const Draft *draft, const JsNode *number) {
    return g_ascii_strtod(js_source(draft->tree, number), NULL);
}

/* The test of a loop of the form `for (...; i < 100; i++)`, or NULL. */
static const JsNode *counting_test(const Draft *draft, const JsNode *loop) {
    const JsNode *test = js_child(loop, ROLE_CONDITION), *step = js_child(loop, ROLE_INCREMENT);
    if (test && test->kind == NODE_EXPRESSION_STATEMENT) test = js_first_child(test);
    if (!step || step->kind != NODE_UPDATE || !bound_of(test)) return NULL;
    bool counts_up = memchr(js_source(draft->tree, step), '+', js_length(step)) &&
                     memchr(js_source(draft->tree, test), '<', js_length(test));
    return counts_up ? test : NULL;
}

/* What the body keeps for a late turn, as in `if (i == 1900)`, still happens. */
static void scale_counter(Draft *draft, const JsNode *loop, const JsNode *test, unsigned turns) {
    const JsVariable *counter = js_variable_of(draft->scopes, js_child(test, ROLE_LEFT));
    double limit = number_of(draft, bound_of(test));
    if (limit <= turns) return;
    JS_EACH_NODE (node, loop) {
        const JsNode *bound = bound_of(node);
        if (!bound || js_variable_of(draft->scopes, js_child(node, ROLE_LEFT)) != counter) continue;
        double value = number_of(draft, bound);
        if (value <= turns || value > limit) continue;
        g_autofree char *scaled = g_strdup_printf("%d", (int)(turns * (value / limit)));
        draft_replace(draft, bound, js_length(bound), scaled);
    }
}

/* The counter is declared where it is used, so it goes wherever the loop's text does. */
static void add_counter(Draft *draft, Generator *g, const JsNode *body, unsigned turns) {
    unsigned name = js_new_name(g);
    g_autofree char *check =
        g_strdup_printf("{ var v%u = -~v%u; if (v%u %% %u === 0) break; ", name, name, name, turns);
    draft_wrap(draft, body, check, "}");
}

static bool is_asm_module(const Draft *draft, const JsNode *node) {
    const JsNode *first = node->kind == NODE_BLOCK ? js_first_child(node) : NULL;
    return first && js_length(first) &&
           g_str_has_prefix(js_source(draft->tree, first) + 1, "use asm");
}

void draft_cap_loops(Draft *draft, Generator *g, const JsNode *node, unsigned turns) {
    JS_EACH_NODE (loop, node) {
        if (is_asm_module(draft, loop)) loop += loop->size - 1;
        const JsNode *body = js_is_loop(loop) ? js_child(loop, ROLE_BODY) : NULL;
        if (!body) continue;
        bool is_costly = seed_mentions(js_source(draft->tree, body), js_length(body), "costly");
        unsigned most = is_costly ? COSTLY_TURNS : turns;
        const JsNode *test = counting_test(draft, loop);
        if (test)
            scale_counter(draft, loop, test, most);
        else
            add_counter(draft, g, body, most);
    }
}
