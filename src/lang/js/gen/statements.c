/* The rules that look at the scope: lists of statements and parameters, and what can be done to a
 * variable, given its type. */
#include "lang/js/gen/core.h"
#include "lang/js/gen/expand.h"
#include "lang/js/gen/focus.h"

enum { BLOCKS_MAX = 5 };

/* By the number of blocks around the list. */
static const Length usual_lengths[BLOCKS_MAX] = {
    {3, 48, 76}, {1, 12, 35}, {0, 8, 48}, {0, 4, 30}, {0, 2, 15}};
static const Length short_lengths[BLOCKS_MAX] = {
    {2, 48, 35}, {0, 12, 42}, {0, 8, 25}, {0, 4, 15}, {0, 2, 5}};

/* Whether it would hide its declaration in a try block, or has one already. */
static bool stands_bare(const char *statement) {
    static const char *const starts[] = {"let ",   "const ", "class ",       "function",
                                         "async ", "using ", "await using ", "try "};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(statement, starts[i])) return true;
    return false;
}

void js_catch(Generator *g, size_t start) {
    if (!stands_bare(g->out->str + start))
        g_string_append(g_string_insert(g->out, (gssize)start, "try { "), " } catch (e) {}");
}

/* In a wild case anything may throw, and what follows is worth running all the same. */
static void write_statements(Generator *g, Length length, bool catches) {
    size_t start = g->out->len;
    for (unsigned i = 0; expand_element(g, g->grammar->statement, i, length); i++) {
        if (catches) js_catch(g, start);
        js_emit(g, "\n");
        start = g->out->len;
        focus_renew(g);
    }
}

void js_statements(Generator *g) {
    bool is_wild = js_allows(g, g->grammar->wild);
    const Length *lengths = g->is_short && !is_wild ? short_lengths : usual_lengths;
    unsigned depth = g->scope.depth, blocks = g->scope.blocks++;
    g->scope.depth = MIN(blocks, 2);
    bool catches = is_wild && blocks < 2;
    if (blocks < BLOCKS_MAX) write_statements(g, lengths[blocks], catches);
    g->scope.blocks = blocks;
    g->scope.depth = depth;
}

/* Default values may neither yield nor await. They run before the function's guard, so they see
 * no outer variable that could lead back to it. */
void js_params(Generator *g) {
    Scope outer = g->scope;
    g->scope.allowed &=
        ~(uint64_t)(NEED_YIELD | NEED_AWAIT | NEED_THIS | NEED_SUPER | NEED_PRIVATE);
    g->scope.first = g->scope.end;
    g->scope.depth += 2;
    js_write(g, "@parameter_list");
    outer.end = g->scope.end;
    js_leave(g, outer);
}

/* The names of the variables in sight, as parameters or as arguments. */
void js_in_sight(Generator *g) {
    for (unsigned i = g->scope.first; i < g->scope.end; i++) {
        if (i > g->scope.first) js_emit(g, ", ");
        js_emit_name(g, g->variables[i].name);
    }
}

/* The type itself as a rule, else one above it; NULL if no rule operates on the one reached. */
static const Symbol *uses_of(Generator *g, const Symbol *type) {
    while (type->parents->len && choice_chance(g->choices, type->uses ? 1 : 4, 4))
        type = type->parents->pdata[choice_below(g->choices, type->parents->len)];
    return type->uses;
}

/* Picks a variable, and then a rule that operates on its type. This builds up state in one object,
 * which picking the rule first seldom does. */
void js_operation(Generator *g) {
    const Variable *subject = scope_pick(g, g->grammar->any, false);
    const Symbol *uses = subject ? uses_of(g, subject->type) : NULL;
    const Rule *rule = uses ? expand_pick(g, uses) : NULL;
    if (!rule) {
        js_write(g, "@declaration");
    } else if (!rule->owner->is_type) {
        expand_rule(g, rule, subject);
    } else {
        unsigned name = js_new_name(g);
        js_emit(g, "var ");
        js_emit_name(g, name);
        js_emit(g, " = ");
        const Symbol *type = expand_rule(g, rule, subject).type;
        js_emit(g, ";");
        scope_declare(g, name, type, false);
    }
}

/* Keeps the variable's type. Where it may run often, the new value is not made from the old one
 * unless it is a number, or it could double in size each time. */
void js_assignment(Generator *g) {
    const Variable *target = scope_pick(g, g->grammar->any, true);
    if (!target) {
        js_write(g, "[][0] = @any");
        return;
    }
    const Symbol *type = target->type == g->grammar->unknown ? g->grammar->any : target->type;
    if (!fit_has(g->fit, type) || !js_allows(g, fit_needs(g->fit, type, 0))) {
        js_emit_name(g, target->name);
        return;
    }
    Scope outer = g->scope;
    if (!js_allows(g, NEED_ONCE) && !type_is(type, g->grammar->number)) g->scope.hidden = target;
    js_emit_name(g, target->name);
    js_emit(g, " = ");
    expand_hole(g, type, HOLE_FREE | (type_is(type, g->grammar->primitive) ? 0 : HOLE_EXACT));
    js_leave(g, outer);
}
