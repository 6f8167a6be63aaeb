#include "lang/js/gen/observe.h"

#include "lang/js/engines/exhaustion.h"

enum { VARIABLES_SEEN = 5 };

/* Always true when drawn afresh, and false once shrunk. */
void js_helpers(Generator *g) {
    js_write(g, choice_chance(g->choices, 1, 1) ? "@whole_helpers" : "@least_helpers");
}

void js_exhaustion(Generator *g) {
    js_emit(g, JS_EXHAUSTION_HINT);
}

void js_exhausted(Generator *g) {
    js_emit(g, JS_EXHAUSTION_MARK);
}

/* The latest, which depend on the most. */
void js_see_variables(Generator *g) {
    unsigned count = MIN(g->scope.end - g->scope.first, VARIABLES_SEEN);
    for (unsigned i = g->scope.end - count; i < g->scope.end; i++) {
        js_emit(g, "see(");
        js_emit_name(g, g->variables[i].name);
        js_emit(g, ");\n");
    }
}

static const Option foci[] = {
    {"on_number", 16},    {"on_value", 14}, {"on_property", 22}, {"on_array", 14},
    {"on_string", 8},     {"on_call", 12},  {"on_bigint", 5},    {"on_view", 8},
    {"on_collection", 4}, {"on_class", 6},
};

void js_focus(Generator *g) {
    static Menu menu = MENU("focus", foci);
    g->focus.name = foci[choice_pick(g->choices, &menu, g->scope.allowed)].name;
    g_autofree char *probe = g_strconcat("@", g->focus.name, NULL);
    if (!js_has(g, probe)) g->focus.name = foci[0].name;
}

/* A mutation can move these rules to where nothing is in focus. */
static void write_in_focus(Generator *g, const char *suffix) {
    char hole[64];
    g_snprintf(hole, sizeof hole, "@%s%s", g->focus.name ? g->focus.name : foci[0].name, suffix);
    js_write(g, hole);
}

void js_setup(Generator *g) {
    write_in_focus(g, "_setup");
}

void js_warm(Generator *g) {
    write_in_focus(g, "_warm");
}

void js_late(Generator *g) {
    write_in_focus(g, "_late");
}

void js_change(Generator *g) {
    write_in_focus(g, "_change");
}

void js_probe(Generator *g) {
    size_t start = g->out->len;
    js_emit(g, "(");
    write_in_focus(g, "");
    js_emit(g, ")");
    g->focus.start = start;
    g->focus.size = g->out->len - start;
}

void js_probe_again(Generator *g) {
    g_string_append_len(g->out, g->out->str + g->focus.start, (gssize)g->focus.size);
}
