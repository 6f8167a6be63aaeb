/* What is in sight and what is valid at the place being written. Every variable is treated as if
 * it had block scope, which is safe for `var` too. */
#include "lang/js/gen/expand.h"

enum {
    LOOPS_MAX = 2, /* within one another */

    /* What stops at the edge of any function, and of one that is no arrow. */
    LOCAL = NEED_CONTINUE | NEED_BREAK | NEED_YIELD | NEED_AWAIT | NEED_GUARDED | NEED_ONCE |
            NEED_FAULTS | NEED_ODD,
    BOUND = NEED_THIS | NEED_SUPER,
    CALLED = NEED_RETURN | NEED_ARGUMENTS,
    /* What code that is compiled on its own lacks. */
    APART = LOCAL | BOUND | CALLED | NEED_PRIVATE | NEED_MODULE,
};

static const Context contexts[] = {
    {"block"},
    {"loop", NEED_ONCE, NEED_CONTINUE | NEED_BREAK, .repeats = true},
    {"switch", 0, NEED_BREAK},
    {"try", 0, NEED_GUARDED},
    {"faults", 0, NEED_FAULTS},
    {"odd", 0, NEED_ODD},
    {"strict", NEED_SLOPPY},
    {"once", 0, NEED_ONCE},
    {"taints", 0, NEED_TAINTS},
    {"alone", 0, NEED_ALONE},
    {"straight", NEED_CONTINUE | NEED_BREAK | NEED_RETURN}, /* control leaves only at its end */
    {"closed", .hides_variables = true},

    {"function", LOCAL | BOUND, CALLED},
    {"generator", LOCAL | BOUND, CALLED | NEED_YIELD},
    {"async", LOCAL | BOUND, CALLED | NEED_AWAIT},
    {"async_generator", LOCAL | BOUND, CALLED | NEED_YIELD | NEED_AWAIT},
    {"arrow", LOCAL, NEED_RETURN},
    {"async_arrow", LOCAL, NEED_RETURN | NEED_AWAIT},
    {"constructor", LOCAL | BOUND, CALLED | NEED_THIS},
    {"method", LOCAL, CALLED | BOUND},
    {"bound", 0, BOUND}, /* makes a method of a generator or an async function */
    {"unbound", BOUND | NEED_PRIVATE},
    {"class", NEED_SLOPPY},
    {"private", 0, NEED_PRIVATE},
    {"field", LOCAL | CALLED, BOUND},

    {"eval", (LOCAL & ~NEED_GUARDED & ~NEED_ONCE) | CALLED | NEED_MODULE},
    {"realm", APART, NEED_SLOPPY, .hides_variables = true},
    {"module", APART | NEED_SLOPPY, NEED_MODULE, .hides_variables = true},
    {"awaiting", 0, NEED_AWAIT},
};

const Context *context_named(const Grammar *grammar, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++)
        if (g_str_equal(contexts[i].name, name)) return &contexts[i];
    return g_hash_table_lookup(grammar->scopes, name);
}

Scope context_enter(Generator *g, const Context *context) {
    Scope outer = g->scope;
    g->scope.allowed = (outer.allowed & ~context->drops) | context->adds;
    g->scope.loops += context->repeats;
    if (g->scope.loops >= LOOPS_MAX) g->scope.allowed &= ~(uint64_t)NEED_LOOP;
    if (!context->hides_variables) return outer;
    g->scope.first = g->scope.end;
    if (context->drops) g->scope.allowed &= ~g->grammar->in_realm;
    return outer;
}

Scope js_enter(Generator *g, const char *context) {
    return context_enter(g, context_named(g->grammar, context));
}

void js_emit_name(Generator *g, unsigned name) {
    char text[16], *start = text + sizeof text;
    do *--start = '0' + name % 10;
    while (name /= 10);
    *--start = 'v';
    g_string_append_len(g->out, start, text + sizeof text - start);
}

void scope_declare(Generator *g, unsigned name, const Symbol *type, bool constant) {
    uint32_t id = choice_new_id(g->choices);
    if (g->scope.end < VARIABLES_MAX)
        g->variables[g->scope.end++] = (Variable){id, name, type, constant};
}

const Variable *scope_pick(Generator *g, const Symbol *type, bool assignable) {
    uint32_t ids[VARIABLES_MAX];
    const Variable *fitting[VARIABLES_MAX];
    size_t count = 0;
    for (unsigned i = g->scope.first; i < g->scope.end; i++) {
        const Variable *variable = &g->variables[i];
        if (!type_is(variable->type, type) || (assignable && variable->constant)) continue;
        if (variable == g->scope.hidden) continue;
        ids[count] = variable->id;
        fitting[count++] = variable;
    }
    if (!count) return NULL;
    const Variable *picked = fitting[choice_id(g->choices, ids, count)];
    g->touches += !type_is(picked->type, g->grammar->primitive);
    return picked;
}

static const Symbol *type_named(const Generator *g, const char *name) {
    const Symbol *type = g_hash_table_lookup(g->grammar->by_name, name);
    if (!type || !type->is_type) g_error("there is no type %s", name);
    return type;
}

void js_declare(Generator *g, unsigned name, const char *type, bool constant) {
    scope_declare(g, name, type_named(g, type), constant);
}

const Variable *js_pick_variable(Generator *g, const char *type, bool assignable) {
    return scope_pick(g, type_named(g, type), assignable);
}

bool js_variable_is(const Generator *g, const Variable *variable, const char *type) {
    return type_is(variable->type, type_named(g, type));
}
