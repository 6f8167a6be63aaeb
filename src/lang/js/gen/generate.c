/* Starts a case: what its aim allows, its fuel, and then the menu of whole cases. */
#include "base/words.h"
#include "lang/js/gen/core.h"
#include "lang/js/gen/expand.h"
#include "lang/js/gen/focus.h"
#include "lang/js/gen/trace.h"

/* One case in so many may change built-ins, which costs a realm, and one in so many is long
 * although the others are short. Both weigh more where a short case costs next to nothing. */
static const struct {
    unsigned tainting, lengthy;
} rarities[] = {[false] = {10, 24}, [true] = {24, 96}};

static const Length own_flags = {0, 4, 55};

static const struct {
    const char *text, *menu;
    uint64_t allowed;
} aims[] = {
    [JS_AIM_CRASHES] = {"var fuel = 150;\n@case", "case", NEED_UNSTABLE | NEED_LOOSE},
    [JS_AIM_TIERS] = {"var fuel = 60;\n@tiers_case", "tiers_case", NEED_LOOSE | NEED_COMPARED},
    [JS_AIM_ENGINES] = {"var fuel = 40;\n@engines_case", "engines_case", NEED_COMPARED},
    [JS_AIM_BUILDS] = {"var fuel = 40;\n@engines_case", "engines_case", NEED_LOOSE | NEED_COMPARED},
};

void js_add_flag(Generator *g, const char *flag) {
    if (!g->dialect->listing || !js_listing_find(g->dialect->listing, flag)) return;
    GStrv *flags = &g->test->settings.flags;
    if (!words_contain(*flags, flag)) words_add(flags, flag);
    g->test->comparable = false;
}

void js_as_module(Generator *g) {
    g->test->settings.module = true;
}

void js_limit_memory(Generator *g) {
    if (g->dialect->memory_limit) words_append(&g->test->settings.flags, g->dialect->memory_limit);
}

/* They cost nothing more, once the process has to be started anyway. */
static void draw_flags(Generator *g) {
    GStrv pool = g->dialect->flag_pool;
    if (!pool || !*pool) return;
    NodeKind kind = node_kind("flag", 0);
    for (unsigned i = 0; choice_open_next(g->choices, kind, i, own_flags); i++) {
        js_add_flag(g, pool[choice_below(g->choices, g_strv_length(pool))]);
        choice_close(g->choices);
    }
}

void js_generate(const JsDialect *dialect, JsAim aim, Choices *choices, Case *test) {
    bool traces = aim == JS_AIM_TRACES;
    if (traces) aim = JS_AIM_CRASHES;
    Generator g = {dialect, grammar_get(), dialect_fit(dialect), aim, choices, test, test->text};
    g.scope.allowed = aims[aim].allowed | NEED_SLOPPY | NEED_ONCE | NEED_LOOP;
    bool shares_realm = aim == JS_AIM_CRASHES && dialect_has(dialect, "shared_realms");
    bool is_fast = shares_realm && !dialect_has(dialect, "testing_build");
    if (choice_chance(choices, 1, rarities[is_fast].tainting)) g.scope.allowed |= NEED_TAINTS;
    bool is_long = choice_chance(choices, 1, rarities[is_fast].lengthy);
    /* An optimizer's time grows faster than the function that it is given. */
    g.is_short = (aim == JS_AIM_TIERS || shares_realm) && !is_long;
    test->comparable = aim != JS_AIM_CRASHES;
    focus_start(&g, aims[aim].menu);
    js_write(&g, aims[aim].text);
    if (g.owes_focus) choice_regret(choices);
    test->settings.taints = g.tainted;
    if (traces && !g.is_alone) js_trace(&g);
    if (!g.is_alone) return;
    test->settings.alone = true;
    draw_flags(&g);
}

bool js_has(const Generator *g, const char *name) {
    if (*name != '@') return dialect_has(g->dialect, name);
    const Symbol *symbol = g_hash_table_lookup(g->grammar->by_name, name + 1);
    return symbol && fit_has(g->fit, symbol);
}
