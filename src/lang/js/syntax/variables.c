/* Passes over variables: delete those that nothing reads, and put values in the place of names. */
#include "lang/js/syntax/passes.h"

/* The statement or declarator whose whole job is to give `name` a value; NULL if there is none. */
static const JsNode *definition_of(const JsNode *name) {
    const JsNode *parent = js_parent(name);
    if (name->role == ROLE_NAME)
        return parent->kind == NODE_DECLARATOR || js_is_statement(parent) ? parent : NULL;
    bool assigns = parent->kind == NODE_UPDATE ||
                   (name->role == ROLE_LEFT &&
                    (parent->kind == NODE_ASSIGNMENT || parent->kind == NODE_COMPOUND_ASSIGNMENT));
    const JsNode *statement = js_parent(js_parenthesized(parent));
    return assigns && statement->kind == NODE_EXPRESSION_STATEMENT ? statement : NULL;
}

static const JsNode *value_of(const JsNode *name) {
    const JsNode *parent = js_parent(name);
    if (js_is_statement(parent)) return parent;
    if (parent->kind != NODE_DECLARATOR && parent->kind != NODE_ASSIGNMENT) return NULL;
    const JsNode *value = js_next_sibling(name);
    return value ? js_unparenthesized(value) : NULL;
}

/* Whether every mention lies in one of the variable's own definitions. */
static bool is_unused(const JsVariable *variable) {
    const JsNode *definition = NULL;
    for (guint i = 0; i < variable->mentions->len; i++) {
        if (definition && js_contains(definition, js_mention(variable, i))) continue;
        definition = definition_of(js_mention(variable, i));
        if (!definition) return false;
    }
    return true;
}

/* The function that `name` is being given, if it is. */
static const JsNode *function_of(const JsNode *name) {
    const JsNode *value = definition_of(name) ? value_of(name) : NULL;
    return value && js_is_function(value) ? value : NULL;
}

/* What the code that can run does with a variable. */
typedef enum { REACH_NONE, REACH_DEFINES, REACH_READS } Reach;

static Reach reach_of(GHashTable *reaches, const JsVariable *variable) {
    return GPOINTER_TO_INT(g_hash_table_lookup(reaches, variable));
}

/* Follows the code from the top, and enters a named function only once its name is read. A library
 * thus loses all its dead functions in one sweep, however they call each other. */
static GHashTable *trace_reach(const Rewrite *r) {
    GHashTable *reaches = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    g_ptr_array_add(due, r->tree->nodes);
    while (due->len) {
        const JsNode *code = g_ptr_array_steal_index(due, due->len - 1);
        for (const JsNode *node = code + 1; node < code + code->size; node++) {
            const JsVariable *variable = js_variable_of(r->scopes, node);
            if (!variable) continue;
            Reach before = reach_of(reaches, variable);
            Reach reach = definition_of(node) ? REACH_DEFINES : REACH_READS;
            if (reach > before)
                g_hash_table_insert(reaches, (void *)variable, GINT_TO_POINTER(reach));
            const JsNode *function = function_of(node);
            if (function && function != code) node = function + function->size - 1;
            if (reach != REACH_READS || before == REACH_READS) continue;
            for (guint i = 0; i < variable->mentions->len; i++)
                if ((function = function_of(js_mention(variable, i))))
                    g_ptr_array_add(due, (void *)function);
        }
    }
    return reaches;
}

void js_delete_unused(const Rewrite *r) {
    g_autoptr(GHashTable) reaches = trace_reach(r);
    for (guint i = r->scopes->variables->len; i--;) {
        const JsVariable *variable = r->scopes->variables->pdata[i];
        const JsNode *name = js_mention(variable, 0), *definition = NULL;
        if (variable->mentions->len == 1 && name->role == ROLE_NAME &&
            js_is_expression(js_parent(name)))
            js_propose(r, name, "");
        if (!is_unused(variable) && reach_of(reaches, variable) != REACH_DEFINES) continue;
        js_begin(r);
        for (guint k = 0; k < variable->mentions->len; k++) {
            if (definition && js_contains(definition, js_mention(variable, k))) continue;
            definition = definition_of(js_mention(variable, k));
            if (definition) js_remove(r, definition);
        }
    }
}

static bool is_bare_declaration(const JsNode *name) {
    return js_parent(name)->kind == NODE_DECLARATOR && js_parent(name)->size == 2;
}

static bool is_write(const JsNode *mention) {
    return js_is_target(mention) && !is_bare_declaration(mention);
}

/* The mentions that read what mention `index` wrote, going by source order alone: all of them if
 * it is the only write, and else those up to the end of the next. */
static GPtrArray *find_readers(const JsVariable *variable, guint index, bool is_only_write) {
    GPtrArray *readers = g_ptr_array_new();
    const JsNode *definition = definition_of(js_mention(variable, index)), *next_write = NULL;
    for (guint i = is_only_write ? 0 : index + 1; i < variable->mentions->len; i++) {
        const JsNode *mention = js_mention(variable, i);
        if (next_write && (!js_contains(next_write, mention) || is_write(mention))) break;
        if (js_contains(definition, mention)) continue;
        if (is_write(mention))
            next_write = js_parent(mention);
        else if (!js_is_target(mention))
            g_ptr_array_add(readers, (void *)mention);
    }
    return readers;
}

static void inline_write(const Rewrite *r, const JsVariable *variable, guint index,
                         bool is_only_write) {
    const JsNode *name = js_mention(variable, index), *definition = definition_of(name);
    const JsNode *value = definition ? value_of(name) : NULL;
    if (!value || js_length(value) > INLINED_BYTES_MAX) return;
    g_autoptr(GPtrArray) readers = find_readers(variable, index, is_only_write);
    size_t saved = js_length(definition) + sizeof "var " + readers->len * js_length(name);
    if (!readers->len || readers->len * js_length(value) > saved) return;
    /* A declared function reads better than one that is called where it stands. */
    if (js_is_statement(value) && js_call_of(readers->pdata[0])) return;
    js_begin(r);
    if (definition->kind == NODE_DECLARATOR && !is_only_write)
        js_cut(r, name->end, definition->end);
    else
        js_remove(r, definition);
    for (guint i = 0; i < readers->len; i++) js_substitute(r, readers->pdata[i], value, NULL);
}

/* `var a; a = 1;` becomes `var a = 1;`. */
static void declare_where_assigned(const Rewrite *r, const JsVariable *variable) {
    if (variable->mentions->len < 2 || !is_bare_declaration(js_mention(variable, 0))) return;
    const JsNode *name = js_mention(variable, 1), *statement = definition_of(name);
    if (!statement || statement->start != name->start || js_parent(name)->kind != NODE_ASSIGNMENT)
        return;
    js_begin(r);
    js_remove(r, js_parent(js_mention(variable, 0)));
    js_splice(r, name->start, name->start, "var ");
}

void js_inline_variables(const Rewrite *r) {
    for (guint i = r->scopes->variables->len; i--;) {
        const JsVariable *variable = r->scopes->variables->pdata[i];
        guint writes = 0;
        for (guint k = 0; k < variable->mentions->len; k++)
            writes += is_write(js_mention(variable, k));
        for (guint k = 0; k < variable->mentions->len; k++)
            if (is_write(js_mention(variable, k))) inline_write(r, variable, k, writes == 1);
        declare_where_assigned(r, variable);
    }
}
