/* Calls the built-ins that probing found, knowing only their names. This reaches what is newer than
 * the rules or particular to an engine, and gives the rest arguments that no rule would. */
#include "lang/js/gen/core.h"
#include "lang/js/gen/expand.h"

#include <string.h>

static void suggest_wanted(Generator *g) {
    for (guint i = 0; i < g->fit->built_ins->len; i++)
        if (g_array_index(g->fit->built_ins, BuiltIn, i).path == g->wanted_built_in)
            choice_suggest(g->choices, i);
    g->wanted_built_in = NULL;
}

/* Half the time, one that no rule uses. NULL if probing found none. */
static const BuiltIn *pick_built_in(Generator *g) {
    const Fit *fit = g->fit;
    bool unlisted = choice_chance(g->choices, !g->wanted_built_in, 2) && fit->unlisted;
    if (g->wanted_built_in) suggest_wanted(g);
    size_t index = choice_below(g->choices, unlisted ? fit->unlisted : fit->built_ins->len);
    if (!fit->built_ins->len) return NULL;
    /* The list shifts when the engine or the grammar gains one, so the tree notes its name too. */
    choice_suggest(g->choices, index);
    index = choice_id(g->choices, fit->built_in_ids, fit->built_ins->len);
    return &g_array_index(fit->built_ins, BuiltIn, index);
}

static void write_receiver(Generator *g, const BuiltIn *method) {
    const Symbol *type = method->receiver;
    if (choice_chance(g->choices, 1, 4)) {
        js_write(g, "@tame");
    } else if (type && js_allows(g, fit_needs(g->fit, type, 0))) {
        expand_hole(g, type, HOLE_FREE | HOLE_EXACT);
    } else {
        js_emitf(g, "new %s", method->owner);
        js_write(g, "(@tame_arguments)");
    }
}

void js_built_in_call(Generator *g) {
    const BuiltIn *built_in = pick_built_in(g);
    if (!built_in) {
        js_emit(g, "0");
    } else if (built_in->owner) {
        js_emitf(g, "%s.call(", built_in->path);
        write_receiver(g, built_in);
        js_write(g, "@more_tame_arguments)");
    } else {
        const char *dot = strrchr(built_in->path, '.');
        bool is_class = g_ascii_isupper(dot ? dot[1] : *built_in->path);
        if (choice_chance(g->choices, is_class ? 5 : 0, 6)) js_emit(g, "new ");
        js_emit(g, built_in->path);
        js_write(g, "(@tame_arguments)");
    }
}

/* The last word of a built-in's path. */
void js_built_in_name(Generator *g) {
    const BuiltIn *built_in = pick_built_in(g);
    const char *dot = built_in ? strrchr(built_in->path, '.') : NULL;
    js_emit(g, dot && !strchr(dot, ']') ? dot + 1 : "valueOf");
}
