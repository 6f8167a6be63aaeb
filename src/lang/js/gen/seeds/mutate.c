/* Changes a test at its syntax nodes. What takes a node's place comes from seeds.rules, or from a
 * test. The heads of loops are left alone. */
#include "lang/js/gen/seeds/draft.h"

#include "lang/js/gen/dialect.h"

enum { DONOR_TURNS = 60 };

typedef struct {
    Generator *g;
    Draft *draft;
    GPtrArray *donors;
    GString *foreign;
} SeedMutation;

typedef bool Fits(const Draft *draft, const JsNode *node);

static bool is_listed(const JsNode *node) {
    JsKind outer = js_parent(node)->kind;
    return js_is_statement(node) && node->kind != NODE_IMPORT && node->kind != NODE_EXPORT &&
           (outer == NODE_PROGRAM || outer == NODE_BLOCK);
}

bool is_action(const JsNode *node) {
    return is_listed(node) && node->kind != NODE_VAR && node->kind != NODE_LEXICAL &&
           node->kind < NODE_CLASS_DECLARATION && !js_is_directive(node);
}

/* Whether it is still valid as the body of an arrow function, or in another test. */
static bool can_move(const JsNode *node) {
    JS_EACH_NODE (inner, node) {
        if (js_is_function(inner) || inner->kind == NODE_CLASS_BODY) {
            inner += inner->size - 1;
            continue;
        }
        switch (inner->kind) {
        case NODE_BREAK:
        case NODE_CONTINUE:
            if (!js_is_loop(node) || inner->size > 1) return false;
            break;
        case NODE_RETURN:
        case NODE_YIELD:
        case NODE_AWAIT:
        case NODE_SUPER:
        case NODE_META_PROPERTY:
        case NODE_PRIVATE_NAME: return false;
        default: break;
        }
    }
    return true;
}

static bool fits_statement(G_GNUC_UNUSED const Draft *draft, const JsNode *node) {
    return is_listed(node);
}

/* Often in a hook or a callback, and so in the middle of what the test is about. */
static bool fits_inner_statement(G_GNUC_UNUSED const Draft *draft, const JsNode *node) {
    return is_listed(node) && js_is_function(js_parent(js_parent(node)));
}

static bool fits_action(G_GNUC_UNUSED const Draft *draft, const JsNode *node) {
    return is_action(node) && can_move(node);
}

/* An expression whose value is used, unlike a name that is declared, assigned to or called. */
static bool fits_value(G_GNUC_UNUSED const Draft *draft, const JsNode *node) {
    JsKind outer = js_parent(node)->kind;
    return js_is_expression(node) && can_move(node) &&
           (outer == NODE_ARGUMENTS || outer == NODE_ARRAY || outer == NODE_RETURN ||
            outer == NODE_BINARY || outer == NODE_TERNARY || node->role == ROLE_INDEX ||
            node->role == ROLE_RIGHT || (node->role == ROLE_VALUE && outer != NODE_PAIR_PATTERN));
}

static bool fits_number(const Draft *draft, const JsNode *node) {
    return node->kind == NODE_NUMBER && fits_value(draft, node);
}

static bool fits_literal(const Draft *draft, const JsNode *node) {
    return (js_is_primitive(node) || node->kind == NODE_REGEXP) && fits_value(draft, node);
}

static bool fits_computation(const Draft *draft, const JsNode *node) {
    return node->kind > NODE_CLASS && node->kind < NODE_REGEXP && fits_value(draft, node);
}

static bool fits_variable(const Draft *draft, const JsNode *node) {
    return node->kind == NODE_IDENTIFIER && (node->role == ROLE_OBJECT || fits_value(draft, node));
}

static bool fits_built_in(const Draft *draft, const JsNode *node) {
    const JsVariable *variable = js_variable_of(draft->scopes, node);
    return variable && !variable->declaration && g_ascii_isupper(*variable->name) &&
           node->kind == NODE_IDENTIFIER && !js_is_target(node);
}

/* Tests keep much of their code in strings, for another global or a module. */
static bool fits_code_string(const Draft *draft, const JsNode *node) {
    if (node->kind != NODE_STRING && node->kind != NODE_TEMPLATE) return false;
    const JsNode *call = js_parent(js_parent(node)), *callee = call + 1;
    return js_parent(node)->kind == NODE_ARGUMENTS && node->up == 1 &&
           seed_mentions(js_source(draft->tree, callee), js_length(callee), "compiles");
}

static bool fits_binary(G_GNUC_UNUSED const Draft *draft, const JsNode *node) {
    return node->kind == NODE_BINARY && js_child(node, ROLE_LEFT) && js_child(node, ROLE_RIGHT);
}

static bool fits_member_name(G_GNUC_UNUSED const Draft *draft, const JsNode *node) {
    return node->kind == NODE_PROPERTY;
}

/* NULL if none fits. */
static const JsNode *pick_node(Generator *g, const Draft *draft, Fits *fits) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    JS_EACH_NODE (node, draft->tree->nodes)
        if (js_length(node) <= PIECE_MAX && fits(draft, node) && !steers_loop(node))
            g_ptr_array_add(nodes, (JsNode *)node);
    size_t index = choice_below(g->choices, nodes->len);
    return nodes->len ? nodes->pdata[index] : NULL;
}

static void apply_template(SeedMutation *m, const JsNode *node, const char *template) {
    g_autofree char *text = draft_generate_at(m->draft, m->g, node, template);
    draft_apply(m->draft, node, text);
}

static void place_piece(SeedMutation *m, const JsNode *node, const char *template,
                        const char *piece) {
    g_autofree char *form = draft_generate_at(m->draft, m->g, node, template);
    g_autoptr(GString) placed = g_string_new(form);
    g_string_replace(placed, SEED_PIECE, piece, 1);
    draft_apply(m->draft, node, placed->str);
}

static void take_from(SeedMutation *m, const Seed *seed, const JsNode *node) {
    g_autoptr(Draft) donor = draft_new(seed);
    bool is_name = node->kind == NODE_PROPERTY, is_statement = js_is_statement(node);
    const JsNode *piece = pick_node(m->g, donor,
                                    is_statement ? fits_action
                                    : is_name    ? fits_member_name
                                                 : fits_value);
    if (!piece || donor->tree->has_errors) return;
    draft_cap_loops(donor, m->g, donor->tree->nodes, DONOR_TURNS);
    g_autofree char *text = draft_transplant(donor, piece, m->draft, node, m->g->choices);
    g_string_append_printf(m->foreign, "%s\n", text);
    if (!is_name) g_ptr_array_add(m->donors, (Seed *)seed);

    place_piece(m, node,
                is_statement ? ";@spliced_statement\n" SEED_CODE
                : is_name    ? SEED_PIECE
                             : "(" SEED_PIECE ")",
                text);
}

static void take_from_same(SeedMutation *m, const JsNode *node) {
    take_from(m, m->draft->seed, node);
}

static void take_from_other(SeedMutation *m, const JsNode *node) {
    take_from(m, seeds_pick_donor(m->g->dialect->seeds, m->draft->seed, m->g->choices), node);
}

static void work_on_variable(SeedMutation *m, const JsNode *node) {
    g_autofree char *work = draft_generate_work(m->draft, m->g, node);
    if (work) place_piece(m, node, ";@statement_with_work", work);
}

static void swap_variable(SeedMutation *m, const JsNode *node) {
    g_autoptr(GPtrArray) visible = draft_variables_at(m->draft, node);
    size_t index = choice_below(m->g->choices, visible->len);
    if (visible->len) draft_apply(m->draft, node, ((JsVariable *)visible->pdata[index])->name);
}

static void replace_operator(SeedMutation *m, const JsNode *node) {
    g_autofree char *sign = draft_generate(m->g, "@binary_sign");
    g_autoptr(GString) text = g_string_new("((");
    draft_write(m->draft, js_child(node, ROLE_LEFT), text);
    g_string_append_printf(text, ") %s (", sign);
    draft_write(m->draft, js_child(node, ROLE_RIGHT), text);
    draft_apply(m->draft, node, g_string_append(text, "))")->str);
}

static void replace_literal(SeedMutation *m, const JsNode *node) {
    apply_template(m, node,
                   node->kind == NODE_STRING   ? "(@string)"
                   : node->kind == NODE_REGEXP ? "(@regexp)"
                                               : "(@primitive)");
}

static const struct {
    Option option;
    Fits *fits;
    const char *template; /* or else */
    void (*change)(SeedMutation *m, const JsNode *node);
} mutators[] = {
    {{"delete statement", 6}, fits_action, ";"},
    {{"wrap statement", 10}, fits_action, ";@wrapped_action"},
    {{"insert statement", 24}, fits_statement, ";@statement_with_insertion"},
    {{"insert return", 6, NEED_UNSTABLE}, fits_inner_statement, ";@statement_with_return"},
    {{"work on variable", 40, NEED_UNSTABLE}, fits_statement, .change = work_on_variable},
    {{"work in function", 30, NEED_UNSTABLE}, fits_inner_statement, .change = work_on_variable},
    {{"copy statement", 10}, fits_statement, .change = take_from_same},
    {{"splice statement", 20}, fits_statement, .change = take_from_other},
    {{"disturb statement", 12, NEED_UNSTABLE}, fits_action, ";@disturbed_action"},
    {{"disturb value", 6, NEED_UNSTABLE}, fits_computation, "@disturbed_value"},
    {{"replace number", 8}, fits_number, "(@changed_number)"},
    {{"replace literal", 6}, fits_literal, .change = replace_literal},
    {{"replace value", 8}, fits_value, "(@any)"},
    {{"wrap value", 10}, fits_value, "(@value_wrapper)(" SEED_CODE ")"},
    {{"copy value", 6}, fits_value, .change = take_from_same},
    {{"splice value", 8}, fits_value, .change = take_from_other},
    {{"swap variable", 6}, fits_variable, .change = swap_variable},
    {{"copy member name", 3}, fits_member_name, .change = take_from_same},
    {{"splice member name", 5}, fits_member_name, .change = take_from_other},
    {{"replace operator", 4}, fits_binary, .change = replace_operator},
    {{"move built-in", 4, NEED_UNSTABLE}, fits_built_in, "@moved_built_in"},
    {{"change code in string", 8, NEED_UNSTABLE}, fits_code_string, "@code_change(" SEED_CODE ")"},
};

static void mutate(SeedMutation *m) {
    static Menu menu = MENU("seed.mutation", mutators);
    size_t row = choice_pick(m->g->choices, &menu, m->g->scope.allowed);
    const JsNode *node = pick_node(m->g, m->draft, mutators[row].fits);
    if (node && mutators[row].template)
        apply_template(m, node, mutators[row].template);
    else if (node)
        mutators[row].change(m, node);
}

void draft_mutate(Draft *draft, Generator *g, GPtrArray *donors, GString *foreign) {
    SeedMutation m = {g, draft, donors, foreign};
    choice_open(g->choices, node_kind("seed.mutations", 0));
    for (unsigned i = 0;
         choice_open_next(g->choices, node_kind("seed.mutation", 0), i, (Length){1, 10, 74}); i++) {
        mutate(&m);
        choice_close(g->choices);
    }
    choice_close(g->choices);
}
