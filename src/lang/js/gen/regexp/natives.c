/* Writes patterns and their subjects into a case. A pattern that other code can get hold of is
 * tame: it is cheap on any short string. A wild one only ever meets its own subjects, which are cut
 * to the length that it can afford. */
#include "lang/js/gen/parts.h"
#include "lang/js/gen/regexp/pattern.h"

static const float tame = 600, wild = 1e10F, affordable = 1500, linear = 60;

static const FeatureBit features[] = {
    {"regexp_sticky", REGEXP_STICKY},
    {"regexp_unicode", REGEXP_UNICODE},
    {"regexp_dot_all", REGEXP_DOT_ALL},
    {"regexp_indices", REGEXP_INDICES},
    {"regexp_sets", REGEXP_SETS},
    {"regexp_names", REGEXP_NAMES},
    {"regexp_twin_names", REGEXP_TWIN_NAMES},
    {"regexp_lookbehind", REGEXP_LOOKBEHIND},
    {"regexp_properties", REGEXP_PROPERTIES},
    {"regexp_modifiers", REGEXP_MODIFIERS},
    {"regexp_legacy", REGEXP_LEGACY},
    {"regexp_empty_loops", REGEXP_EMPTY_LOOPS},
};

/* Appends the source. */
static void build(Generator *g, Pattern *p, float budget) {
    *p = (Pattern){g->choices, js_feature_bits(g, features, G_N_ELEMENTS(features)), budget};
    if (js_allows(g, NEED_LOOSE)) p->allowed |= REGEXP_HUGE_COUNTS;
    if (js_allows(g, NEED_UNSTABLE)) p->allowed |= REGEXP_RAW; /* shells decode files differently */
    /* Every edition has these, so an engine that fails at them still gets a few. */
    if (choice_chance(g->choices, 1, 100)) p->allowed |= REGEXP_EMPTY_LOOPS;
    g_autoptr(GString) source = p->source = g_string_new(NULL);
    pattern_build(p);
    /* A sequence stops only after the term that passes the budget, so it may end far beyond. */
    bool safe = budget == wild ? cost_reach(&p->cost, affordable) >= 0
                               : cost_reach(&p->cost, 4 * budget) == COST_HORIZON;
    if (!safe) p->cost = cost_of_characters(1);
    js_emit(g, safe ? source->str : "a");
}

static void literal(Generator *g, Pattern *p, float budget) {
    js_emit(g, "/");
    build(g, p, budget);
    js_emitf(g, "/%s", p->flags);
}

static void subject(Generator *g, const Pattern *p, unsigned index) {
    subject_write(&p->subjects[index], MAX(cost_reach(&p->cost, affordable), 0), g->out);
}

void js_regexp_source(Generator *g) {
    build(g, &(Pattern){0}, tame);
}

void js_regexp_literal(Generator *g) {
    literal(g, &(Pattern){0}, tame);
}

void js_regexp_arguments(Generator *g) {
    Pattern p;
    size_t start = g->out->len;
    build(g, &p, tame);
    js_quote(g, start);
    js_emitf(g, ", \"%s\"", p.flags);
}

static void declare(Generator *g, const char *type) {
    unsigned name = js_new_name(g);
    js_emit_name(g, name);
    js_emit(g, " = ");
    js_declare(g, name, type, false);
}

void js_regexp_variables(Generator *g) {
    Pattern p;
    js_emit(g, "var ");
    declare(g, "regexp");
    literal(g, &p, tame);
    for (unsigned i = 0; i < PATTERN_SUBJECTS; i += 2) {
        js_emit(g, ", ");
        declare(g, "string");
        subject(g, &p, i);
    }
    js_emit(g, ";");
}

void js_regexp_and_subject(Generator *g) {
    Pattern p;
    literal(g, &p, tame);
    js_emit(g, ", ");
    subject(g, &p, choice_below(g->choices, PATTERN_SUBJECTS));
}

void js_regexp_and_subjects(Generator *g) {
    Pattern p;
    literal(g, &p, wild);
    for (unsigned i = 0; i < PATTERN_SUBJECTS; i++) {
        js_emit(g, i ? ", " : ", [");
        subject(g, &p, i);
    }
    js_emit(g, "]");
}

/* Engines compile a pattern at once for a long subject, and their backtrack stacks grow. */
void js_regexp_and_long_subject(Generator *g) {
    Pattern p;
    literal(g, &p, linear);
    js_write(g, js_allows(g, NEED_LOOSE) ? ", Array(200).join(" : ", Array(9).join(");
    subject_write(&p.subjects[3], 6, g->out);
    js_emit(g, ") + ");
    subject(g, &p, 0);
}
