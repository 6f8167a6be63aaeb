/* A test's own variables, lent to generated code and to pieces of other tests. */
#include "lang/js/gen/seeds/draft.h"

#include "lang/js/gen/grammar.h"

enum { LENT_MAX = 3 };

/* The statement, or else the function or catch clause, that declares it. */
static const JsNode *declarer_of(const JsVariable *variable) {
    const JsNode *node = js_parent(variable->declaration);
    while (node->up && !js_is_statement(node) && !js_is_function(node) && node->kind != NODE_CATCH)
        node = js_parent(node);
    return node;
}

GPtrArray *draft_variables_at(const Draft *draft, const JsNode *site) {
    GPtrArray *visible = g_ptr_array_new();
    for (guint i = 0; i < draft->scopes->variables->len; i++) {
        JsVariable *variable = draft->scopes->variables->pdata[i];
        if (!variable->declaration || variable->declaration >= site) continue;
        /* A function that is lent to its own body would mostly call itself. */
        bool encloses = variable->declaration->role == ROLE_NAME &&
                        js_contains(js_parent(variable->declaration), site);
        if (js_contains(variable->scope, site) && !encloses) g_ptr_array_add(visible, variable);
    }
    return visible;
}

static const char *type_made_by(const Generator *g, const JsTree *tree, const JsNode *maker) {
    static const struct {
        const char *list, *type;
    } makers[] = {
        {"makes_realm", "realm"},       {"makes_module", "module_record"},
        {"makes_promise", "promise"},   {"makes_debugger", "own_debugger"},
        {"makes_typed_array", "typed"}, {"makes_wasm_instance", "wasm_instance"},
    };
    const char *name = js_source(tree, maker);
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++)
        if (seed_mentions(name, js_length(maker), makers[i].list)) return makers[i].type;
    g_autofree char *prototype = g_strdup_printf("%.*s.prototype", (int)js_length(maker), name);
    for (guint i = 0; i < g->grammar->symbols->len; i++) {
        const Symbol *type = g->grammar->symbols->pdata[i];
        if (type->prototype && g_str_equal(type->prototype, prototype)) return type->name;
    }
    return "object";
}

/* A guess, from what it starts as. */
static const char *type_of(const Generator *g, const JsTree *tree, const JsVariable *variable) {
    const JsNode *owner = js_parent(variable->declaration);
    const JsNode *value = owner->kind == NODE_DECLARATOR ? js_child(owner, ROLE_VALUE) : owner;
    switch (value && variable->declaration->role == ROLE_NAME ? value->kind : NODE_OTHER) {
    case NODE_NUMBER: return "number";
    case NODE_STRING:
    case NODE_TEMPLATE: return "string";
    case NODE_ARRAY: return "array";
    case NODE_OBJECT: return "plain";
    case NODE_REGEXP: return "regexp";
    case NODE_FUNCTION_DECLARATION:
    case NODE_FUNCTION:
    case NODE_ARROW: return "function";
    case NODE_GENERATOR_DECLARATION:
    case NODE_GENERATOR: return "generator_function";
    case NODE_CLASS_DECLARATION:
    case NODE_CLASS: return "constructor";
    case NODE_NEW:
    case NODE_CALL: return type_made_by(g, tree, value + 1);
    case NODE_MEMBER: return type_made_by(g, tree, value + value->size - 1);
    default: return "object";
    }
}

static bool is_counter(const JsVariable *variable) {
    for (guint i = 0; i < variable->mentions->len; i++)
        if (steers_loop(js_mention(variable, i))) return true;
    return false;
}

/* The nearer its declaration, the likelier. */
static const JsVariable *pick_variable(Choices *choices, const GPtrArray *visible) {
    return visible->pdata[visible->len - 1 - choice_small(choices, visible->len)];
}

static void rename_generated(GString *code, unsigned name, const char *own_name) {
    g_autofree char *word = g_strdup_printf("v%u", name);
    size_t length = strlen(word);
    for (const char *found = code->str; (found = strstr(found, word));) {
        size_t at = found - code->str, size = length;
        if (!g_ascii_isdigit(found[length])) {
            g_string_insert(g_string_erase(code, at, length), at, own_name);
            size = strlen(own_name);
        }
        found = code->str + at + size;
    }
}

static bool runs_once(const JsNode *site) {
    for (const JsNode *node = js_parent(site); node->up; node = js_parent(node))
        if (js_is_loop(node) || js_is_function(node) || node->kind == NODE_CLASS_BODY) return false;
    return true;
}

char *draft_generate_at(const Draft *draft, Generator *g, const JsNode *site,
                        const char *template) {
    Scope outer = js_enter(g, "eval");
    if (!runs_once(site)) js_enter(g, "field");
    js_enter(g, "unbound");
    js_enter(g, "strict");

    g_autoptr(GPtrArray) visible = draft_variables_at(draft, site);
    const JsVariable *lent[LENT_MAX];
    unsigned wanted = 1 + choice_below(g->choices, LENT_MAX);
    unsigned count = MIN(visible->len, wanted), first = g->names;
    for (unsigned i = 0; i < count; i++) {
        lent[i] = pick_variable(g->choices, visible);
        g_ptr_array_remove(visible, (JsVariable *)lent[i]);
        js_declare(g, js_new_name(g), type_of(g, draft->tree, lent[i]),
                   lent[i]->lexical || is_counter(lent[i]));
    }
    g_autofree char *generated = draft_generate(g, template);
    js_leave(g, outer);

    GString *code = g_string_new(generated);
    for (unsigned i = 0; i < count; i++) rename_generated(code, first + i, lent[i]->name);
    return g_string_free(code, false);
}

char *draft_generate_work(const Draft *draft, Generator *g, const JsNode *site) {
    g_autoptr(GPtrArray) visible = draft_variables_at(draft, site);
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < visible->len; i++) {
        const JsVariable *variable = visible->pdata[i];
        g_autofree char *menu = g_strconcat("@", type_of(g, draft->tree, variable), "_work", NULL);
        if (js_has(g, menu))
            g_ptr_array_add(calls, g_strdup_printf("(%s)(%s)", menu, variable->name));
    }
    size_t index = choice_below(g->choices, calls->len);
    return calls->len ? draft_generate_at(draft, g, site, calls->pdata[index]) : NULL;
}

static gboolean has_name(gconstpointer variable, gconstpointer name) {
    return g_str_equal(((const JsVariable *)variable)->name, name);
}

static void rename_within(Draft *donor, const JsNode *piece, const JsVariable *variable,
                          const char *name) {
    for (guint i = 0; i < variable->mentions->len; i++) {
        const JsNode *mention = js_mention(variable, i);
        if (js_contains(piece, mention) && mention->kind == NODE_IDENTIFIER)
            draft_replace(donor, mention, js_length(mention), name);
    }
}

static bool is_free_in(const JsVariable *variable, const JsNode *piece) {
    if (!variable->declaration || js_contains(piece, variable->declaration)) return false;
    for (guint i = 0; i < variable->mentions->len; i++)
        if (js_contains(piece, js_mention(variable, i))) return true;
    return false;
}

static bool can_come_along(const JsVariable *variable, const JsNode *piece) {
    const JsNode *declarer = declarer_of(variable);
    return js_is_statement(piece) && !js_parent(declarer)->up && js_length(declarer) <= PIECE_MAX &&
           !js_contains(declarer, piece);
}

char *draft_transplant(Draft *donor, const JsNode *piece, const Draft *draft, const JsNode *site,
                       Choices *choices) {
    g_autoptr(GPtrArray) visible = draft_variables_at(draft, site);
    GString *text = g_string_new(NULL);
    const JsNode *brought = NULL;
    for (guint i = 0; i < donor->scopes->variables->len; i++) {
        const JsVariable *variable = donor->scopes->variables->pdata[i];
        /* Tests of one area give the same names to the same things. */
        if (!is_free_in(variable, piece) ||
            g_ptr_array_find_with_equal_func(visible, variable->name, has_name, NULL))
            continue;
        if (can_come_along(variable, piece) && (!visible->len || choice_chance(choices, 2, 3))) {
            if (declarer_of(variable) == brought) continue;
            brought = declarer_of(variable);
            draft_write(donor, brought, text);
            g_string_append(text, ";\n");
        } else if (visible->len) {
            const JsVariable *own = pick_variable(choices, visible);
            if (!is_counter(own)) rename_within(donor, piece, variable, own->name);
        }
    }
    draft_write(donor, piece, text);
    return g_string_free(text, false);
}
