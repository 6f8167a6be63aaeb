/* A function with more live values than a processor has registers. Its parameters and locals are
 * computed from one another, shuffled in a loop, and all used after an interruption. */
#include "lang/js/gen/parts.h"

enum { PARAMETERS_MAX = 100, LOCALS_MAX = 100 };

typedef struct {
    uint32_t ids[1 + PARAMETERS_MAX + LOCALS_MAX]; /* of r0, r1 and so on */
    unsigned count;
} Values;

static void new_value(Generator *g, Values *values) {
    js_emitf(g, "r%u", values->count);
    values->ids[values->count++] = choice_new_id(g->choices);
}

static unsigned old_value(Generator *g, const Values *values) {
    return choice_id(g->choices, values->ids, values->count);
}

/* Integers, doubles and floats, with the shifts and divisions that want particular registers. */
static void operation(Generator *g, const Values *values) {
    static const struct {
        const char *before, *between, *after;
    } forms[] = {
        {"", " + ", " | 0"},
        {"", " ^ ", ""},
        {"", " - ", ""},
        {"", " + ", ""},
        {"", " * 0.5 + ", ""},
        {"", " << ", ""},
        {"", " >>> ", ""},
        {"", " / ", " | 0"},
        {"", " % ", " | 0"},
        {"(", " & 255) * ", ""},
        {"", " < ", " ? 1 : 2"},
        {"Math.max(", ", ", ")"},
        {"Math.fround(", " * ", ")"},
    };
    size_t form = choice_below(g->choices, G_N_ELEMENTS(forms) - !js_has(g, "Math.fround"));
    unsigned left = old_value(g, values), right = old_value(g, values);
    js_emitf(g, "%sr%u%sr%u%s", forms[form].before, left, forms[form].between, right,
             forms[form].after);
}

static void parameter(Generator *g, Values *values) {
    js_emit(g, ", ");
    new_value(g, values);
}

static void local(Generator *g, Values *values) {
    js_emitf(g, "var r%u = ", values->count);
    operation(g, values);
    js_emit(g, "; ");
    values->ids[values->count++] = choice_new_id(g->choices);
}

/* A swap makes a cycle of moves at the loop's edge. */
static void move(Generator *g, Values *values) {
    unsigned one = old_value(g, values), other = old_value(g, values);
    js_emitf(g, "t = r%u; r%u = r%u; r%u = ", one, one, other, other);
    if (choice_chance(g->choices, 1, 2))
        operation(g, values);
    else
        js_emit(g, "t");
    js_emit(g, "; ");
}

static void list(Generator *g, Values *values, NodeKind kind, Length length,
                 void (*write)(Generator *, Values *)) {
    choice_open(g->choices, kind + 1);
    for (unsigned i = 0; choice_open_next(g->choices, kind, i, length); i++) {
        write(g, values);
        choice_close(g->choices);
    }
    choice_close(g->choices);
}

void js_crowded_function(Generator *g) {
    Values values = {0};
    js_emit(g, "function f(");
    new_value(g, &values);
    list(g, &values, node_kind("registers.parameter", 0), (Length){1, PARAMETERS_MAX, 88},
         parameter);
    unsigned parameters = values.count;
    js_emit(g, ") {\n");
    list(g, &values, node_kind("registers.local", 0), (Length){8, LOCALS_MAX, 92}, local);
    js_emit(g, "\nfor (var t, n = 0; n < 2; n++) { ");
    list(g, &values, node_kind("registers.move", 0), (Length){0, 16, 70}, move);
    js_write(g, "@interruption }\nreturn r0");
    for (unsigned i = 1; i < values.count; i++) js_emitf(g, i % 4 ? " + r%u" : " ^ r%u", i);
    js_write(g, ";\n}\nfor (var i = 0; i < @turns; i++) @see(f(i");
    for (unsigned i = 1; i < parameters; i++) js_write(g, ", @crowded_argument");
    js_emit(g, "));");
}
