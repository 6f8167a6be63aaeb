/* Starts a case: what its aim allows, its fuel, and then the menu of whole cases. */
#include "lang/js/gen/expand.h"

/* One case in so many. */
enum {
    TAINTING_CASES = 10, /* may change built-ins, which costs a realm */
    LONG_CASES = 24,     /* is long although the others are short */
};

static const struct {
    const char *text;
    uint64_t allowed;
} aims[] = {
    [JS_AIM_CRASHES] = {"var fuel = 150;\n@case", NEED_UNSTABLE | NEED_LOOSE},
    [JS_AIM_TIERS] = {"var fuel = 60;\n@tiers_case", NEED_LOOSE | NEED_COMPARED},
    [JS_AIM_ENGINES] = {"var fuel = 40;\n@engines_case", NEED_COMPARED},
};

void js_generate(const JsDialect *dialect, JsAim aim, Choices *choices, Case *test) {
    Generator g = {dialect, grammar_get(), dialect_fit(dialect), aim, choices, test, test->text};
    g.scope.allowed = aims[aim].allowed | NEED_SLOPPY | NEED_ONCE | NEED_LOOP;
    if (choice_chance(choices, 1, TAINTING_CASES)) g.scope.allowed |= NEED_TAINTS;
    bool is_long = choice_chance(choices, 1, LONG_CASES);
    /* An optimizer's time grows faster than the function that it is given. */
    bool favours_short = aim == JS_AIM_TIERS || (aim == JS_AIM_CRASHES && dialect->starts_cheaply);
    g.is_short = favours_short && !is_long;
    test->comparable = aim != JS_AIM_CRASHES;
    js_write(&g, aims[aim].text);
    if (g.tainted) g_string_append(test->settings, test->settings->len ? " fresh" : "fresh");
}

bool js_has(const Generator *g, const char *name) {
    if (*name != '@') return dialect_has(g->dialect, name);
    const Symbol *symbol = g_hash_table_lookup(g->grammar->by_name, name + 1);
    return symbol && fit_has(g->fit, symbol);
}
