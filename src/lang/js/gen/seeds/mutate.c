/* Changes a test at its syntax nodes. The heads of loops are left alone, so that it still ends. */
#include "lang/js/gen/seeds/seeds.h"

#include "lang/js/syntax/tree.h"

enum { PIECE_MAX = 2000 }; /* bytes that are copied from one place to another */

typedef struct {
    size_t start, end;
    char *text;
} Edit;

typedef struct {
    Generator *g;
    const JsSeeds *seeds;
    const JsTree *tree;
    GArray *edits; /* Edit, in the order of the text */
    GString *foreign;
} Mutation;

typedef bool Fits(const JsNode *node);

static bool steers_loop(const JsNode *node) {
    for (; node->up; node = js_parent(node)) {
        JsKind outer = js_parent(node)->kind;
        if (outer == NODE_WHILE || outer == NODE_DO) return true;
        if (outer == NODE_FOR && node->role != ROLE_BODY) return true;
    }
    return false;
}

static bool is_listed_statement(const JsNode *node) {
    JsKind outer = js_parent(node)->kind;
    return js_is_statement(node) && node->kind != NODE_IMPORT && node->kind != NODE_EXPORT &&
           (outer == NODE_PROGRAM || outer == NODE_BLOCK);
}

/* One that declares nothing, so that it can be dropped or repeated. */
static bool is_action(const JsNode *node) {
    return is_listed_statement(node) && node->kind != NODE_VAR && node->kind != NODE_LEXICAL &&
           node->kind < NODE_CLASS_DECLARATION;
}

/* An expression whose value is used, unlike a name that is declared, assigned to or called. */
static bool is_value(const JsNode *node) {
    JsKind outer = js_parent(node)->kind;
    return js_is_expression(node) &&
           (outer == NODE_ARGUMENTS || outer == NODE_ARRAY || outer == NODE_RETURN ||
            outer == NODE_BINARY || outer == NODE_TERNARY || outer == NODE_PARENTHESES ||
            node->role == ROLE_INDEX || node->role == ROLE_RIGHT ||
            (node->role == ROLE_VALUE && outer != NODE_PAIR_PATTERN));
}

static bool is_literal(const JsNode *node) {
    return is_value(node) && (js_is_primitive(node) || node->kind == NODE_REGEXP);
}

static bool is_binary(const JsNode *node) {
    return node->kind == NODE_BINARY && js_child(node, ROLE_LEFT) && js_child(node, ROLE_RIGHT);
}

static bool is_member_name(const JsNode *node) {
    return node->kind == NODE_PROPERTY;
}

static bool is_declared_name(const JsNode *node) {
    const JsNode *declarator = js_parent(node);
    return node->kind == NODE_IDENTIFIER && node->role == ROLE_NAME &&
           declarator->kind == NODE_DECLARATOR && is_listed_statement(js_parent(declarator));
}

/* NULL if none fits. */
static const JsNode *any_node(Generator *g, const JsTree *tree, Fits *fits) {
    size_t first = choice_below(g->choices, tree->count);
    for (size_t i = 0; i < tree->count; i++) {
        const JsNode *node = &tree->nodes[(first + i) % tree->count];
        if (js_length(node) <= PIECE_MAX && fits(node) && !steers_loop(node)) return node;
    }
    return NULL;
}

static void copy(Mutation *m, const JsTree *tree, const JsNode *node) {
    g_string_append_len(m->g->out, js_source(tree, node), js_length(node));
}

/* Each of these writes what is to stand in the node's place. */

static void delete (Mutation *m, G_GNUC_UNUSED const JsNode *node) {
    js_emit(m->g, ";");
}

static void repeat(Mutation *m, const JsNode *node) {
    unsigned name = js_new_name(m->g);
    js_emitf(m->g, ";for (var v%u = 0; v%u < ", name, name);
    js_write(m->g, js_parent(node)->up ? "2" : "@turns");
    js_emitf(m->g, "; v%u++) ", name);
    copy(m, m->tree, node);
}

static void insert_statement(Mutation *m, const JsNode *node) {
    js_write(m->g, ";@guarded_statement\n");
    copy(m, m->tree, node);
}

static void replace_value(Mutation *m, G_GNUC_UNUSED const JsNode *node) {
    js_write(m->g, "(@any)");
}

static void replace_literal(Mutation *m, const JsNode *node) {
    js_write(m->g, node->kind == NODE_NUMBER   ? "(@maths_value)"
                   : node->kind == NODE_STRING ? "(@string)"
                   : node->kind == NODE_REGEXP ? "(@regexp)"
                                               : "(@primitive)");
}

static void wrap_value(Mutation *m, const JsNode *node) {
    js_write(m->g, "(@value_wrapper)(");
    copy(m, m->tree, node);
    js_emit(m->g, ")");
}

static void replace_operator(Mutation *m, const JsNode *node) {
    js_emit(m->g, "((");
    copy(m, m->tree, js_child(node, ROLE_LEFT));
    js_write(m->g, ") @binary_sign (");
    copy(m, m->tree, js_child(node, ROLE_RIGHT));
    js_emit(m->g, "))");
}

static void take_from(Mutation *m, const JsTree *donor, const JsNode *node) {
    bool statement = js_is_statement(node), member = is_member_name(node);
    const JsNode *piece = any_node(m->g, donor,
                                   statement ? is_action
                                   : member  ? is_member_name
                                             : is_value);
    js_emit(m->g, statement ? ";try { " : member ? "" : "(");
    copy(m, piece ? donor : m->tree, piece ? piece : node);
    js_write(m->g, statement ? "\n} catch (e) { @caught }" : member ? "" : ")");
}

static void take_from_same(Mutation *m, const JsNode *node) {
    take_from(m, m->tree, node);
}

static void take_from_other(Mutation *m, const JsNode *node) {
    const GArray *tests = m->seeds->tests;
    g_autoptr(GString) text =
        seed_text(&g_array_index(tests, Seed, choice_below(m->g->choices, tests->len)));
    g_autoptr(JsTree) donor = js_tree_parse(text->str, text->len);
    size_t start = m->g->out->len;
    take_from(m, donor, node);
    g_string_append(m->foreign, m->g->out->str + start);
}

static const char *type_of(const JsNode *value) {
    switch (value ? value->kind : NODE_OTHER) {
    case NODE_ARRAY: return "array";
    case NODE_REGEXP: return "regexp";
    case NODE_FUNCTION:
    case NODE_ARROW: return "function";
    case NODE_OBJECT:
    case NODE_NEW: return "object";
    default: return "any";
    }
}

/* Generated code gets to work on one of the test's own variables. */
static void use_variable(Mutation *m, const JsNode *node) {
    unsigned name = js_new_name(m->g);
    js_emitf(m->g, ";var v%u = ", name);
    copy(m, m->tree, node);
    js_declare(m->g, name, type_of(js_child(js_parent(node), ROLE_VALUE)), true);
    js_write(m->g, "; @guarded_operation\n");
}

static const struct {
    Option option;
    Fits *fits;
    void (*write)(Mutation *m, const JsNode *node);
} mutators[] = {
    {{"delete statement", 6}, is_action, delete},
    {{"repeat statement", 8}, is_action, repeat},
    {{"insert statement", 8}, is_listed_statement, insert_statement},
    {{"copy statement", 4}, is_action, take_from_same},
    {{"splice statement", 5}, is_action, take_from_other},
    {{"replace literal", 16}, is_literal, replace_literal},
    {{"replace value", 10}, is_value, replace_value},
    {{"wrap value", 6}, is_value, wrap_value},
    {{"copy value", 10}, is_value, take_from_same},
    {{"splice value", 4}, is_value, take_from_other},
    {{"copy member name", 4}, is_member_name, take_from_same},
    {{"replace operator", 5}, is_binary, replace_operator},
    {{"use variable", 10, NEED_UNSTABLE}, is_declared_name, use_variable},
};
static Menu mutator_menu = MENU("seed.mutation", mutators);

/* One that overlaps an earlier edit is dropped. */
static void add_edit(Mutation *m, size_t start, size_t end, const char *text) {
    guint at = 0;
    for (; at < m->edits->len; at++) {
        const Edit *other = &g_array_index(m->edits, Edit, at);
        if (end <= other->start) break;
        if (start < other->end) return;
    }
    Edit edit = {start, end, g_strdup(text)};
    g_array_insert_val(m->edits, at, edit);
}

static void mutate(Mutation *m) {
    Generator *g = m->g;
    size_t row = choice_pick(g->choices, &mutator_menu, g->scope.allowed), start = g->out->len;
    const JsNode *node = any_node(g, m->tree, mutators[row].fits);
    if (!node) return;
    Scope outer = js_enter(g, "realm");
    js_enter(g, "strict");
    mutators[row].write(m, node);
    js_leave(g, outer);
    size_t after = js_parent(js_parent(node))->end;
    if (mutators[row].write == use_variable)
        add_edit(m, after, after, g->out->str + start);
    else
        add_edit(m, node->start, node->end, g->out->str + start);
    g_string_truncate(g->out, start);
}

static void unlink_module(Mutation *m) {
    JS_EACH_CHILD (node, m->tree->nodes) {
        if (node->kind != NODE_IMPORT && node->kind != NODE_EXPORT) continue;
        const JsNode *inner = js_first_child(node);
        bool declares = inner && js_is_statement(inner);
        add_edit(m, node->start, declares ? inner->start : node->end, ";");
    }
}

static void write_edited(Mutation *m) {
    size_t done = 0;
    for (guint i = 0; i < m->edits->len; i++) {
        const Edit *edit = &g_array_index(m->edits, Edit, i);
        g_string_append_len(m->g->out, m->tree->text->str + done, edit->start - done);
        js_emit(m->g, edit->text);
        g_free(edit->text);
        done = edit->end;
    }
    js_emit(m->g, m->tree->text->str + done);
}

bool seed_write_mutant(Generator *g, const JsSeeds *seeds, const Seed *seed, GString *foreign) {
    g_autoptr(GString) text = seed_text(seed);
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    g_autoptr(GArray) edits = g_array_new(false, false, sizeof(Edit));
    Mutation m = {g, seeds, tree, edits, foreign};
    g_string_append_printf(foreign, "%s\n", text->str);
    unlink_module(&m);
    choice_open(g->choices, node_kind("seed.mutations", 0));
    for (unsigned i = 0;
         choice_open_next(g->choices, node_kind("seed.mutation", 0), i, (Length){0, 8, 62}); i++) {
        mutate(&m);
        choice_close(g->choices);
    }
    choice_close(g->choices);
    write_edited(&m);
    return !tree->has_errors;
}
