/* The ways in which one engine is run, each of which must print the same as another. */
#include <string.h>

#include "base/words.h"
#include "lang/js/engines/driver.h"
#include "lang/js/engines/setup.h"

enum {
    NESTING = 3, /* times round the scopes below */

    /* Each stress side but the first gets one case in so many. On a fast build, what they compile
     * costs more than the case itself. */
    STRESS_RARITY_SLOW = 12,
    STRESS_RARITY_FAST = 30,
};

/* Every kind of scope that ES5 has. None binds a name that a case uses. */
static const char *const scopes[][2] = {
    {"(function (_a) { var _b = 1; ", "return _a + _b; })(2); "},
    {"try { throw 0; } catch (_c) { ", "} "},
    {"for (var _d in {a: 0}) { ", "} "},
    {"(function _e() { ", "return _e; })(); "},
    {"with (Object.create(null)) { ", "} "},
    {"switch (0) { case 0: ", "} "},
};

#define FUNCTION_START "(function () {\n"
#define FUNCTION_END "\n})(); "

static int add(Panel *panel, Side side, const char *label, char *const *flags) {
    JsSetup *setup = panel->state;
    const Engine *engine = side.engine;
    /* What makes an engine agree with itself, such as sorting keys, sets it apart from others. */
    Implementation *implementation = setup->shared ? js_engine_unaided(engine, engine->base) : NULL;
    if (!implementation) implementation = implementation_copy(engine->base);
    g_free(implementation->name);
    implementation->name = g_strjoin(" ", engine->name, label, NULL);
    bool seeks_crashes = side.kind == SIDE_MAIN || side.kind == SIDE_TIER;
    implementation->only_compares = engine->stress->len ? side.kind != SIDE_STRESS : !seeks_crashes;
    implementation->role = (int)setup->sides->len;
    if (flags) words_append(&implementation->launcher, flags);
    if (side.before) {
        g_clear_pointer(&implementation->module_command, g_strfreev);
        g_strfreev(implementation->command);
        implementation->command = js_driver_command(engine->profile, side.before, side.after);
    }
    g_array_append_val(setup->sides, side);
    g_ptr_array_add(panel->implementations, implementation);
    return implementation->role;
}

static void add_uncollected(Panel *panel, const Engine *engine, int main, char *const *flags) {
    g_auto(GStrv) hooks = profile_words(engine->profile, "shell", "collectors");
    if (!*hooks) return;
    g_autofree char *assigned = g_strjoinv(" = ", hooks), *any = g_strjoinv("|", hooks);
    g_autofree char *call = g_strdup_printf("\\b(%s)\\(", any);
    Side side = {engine,       SIDE_UNCOLLECTED,
                 main,         g_strconcat(assigned, " = function () {}; ", NULL),
                 g_strdup(""), g_regex_new(call, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL)};
    add(panel, side, "without GC hooks", flags);
}

static void add_nesting(Panel *panel, const Engine *engine, char *const *flags) {
    GString *before = g_string_new(FUNCTION_START), *after = g_string_new(FUNCTION_END);
    Side flat = {engine, SIDE_FLAT, -1, g_strdup(before->str), g_strdup(after->str)};
    for (size_t i = 0; i < NESTING * G_N_ELEMENTS(scopes); i++) {
        g_string_prepend(before, scopes[i % G_N_ELEMENTS(scopes)][0]);
        g_string_append(after, scopes[i % G_N_ELEMENTS(scopes)][1]);
    }
    int reference = add(panel, flat, "in a function", flags);
    Side nested = {engine, SIDE_NESTED, reference, g_string_free(before, FALSE),
                   g_string_free(after, FALSE)};
    add(panel, nested, "deeply nested", flags);
}

/* A flag that is handed on, as in --v8-flags=--no-opt, is named by both parts. */
static size_t option_length(const char *flag) {
    const char *inner = strstr(flag, "=--");
    size_t start = inner ? (size_t)(inner + 1 - flag) : 0;
    return start + strcspn(flag + start, "=");
}

static bool is_same_option(const char *one, const char *other) {
    size_t length = option_length(one);
    return length == option_length(other) && strncmp(one, other, length) == 0;
}

/* Someone who writes -t 'js --ion-eager' has chosen a tier, which ours would undo. */
static bool has_chosen_tier(const Engine *engine) {
    for (guint i = 0; i < engine->tiers->len; i++)
        for (GStrv flag = g_array_index(engine->tiers, Tier, i).flags; *flag; flag++)
            for (GStrv own = engine->base->launcher + 1; *own; own++)
                if (is_same_option(*flag, *own)) return true;
    return false;
}

static GStrv main_flags(const Engine *engine, bool compare_tiers) {
    g_autofree char *cheaper = profile_value(engine->profile, "shell", "uncompared");
    const Tier *tiers = (const Tier *)engine->tiers->data;
    for (guint i = 0; !compare_tiers && i < engine->tiers->len; i++)
        if (g_strcmp0(tiers[i].name, cheaper) == 0) return tiers[i].flags;
    return tiers[0].flags;
}

void js_sides_add(Panel *panel, const Engine *engine, bool compare_tiers) {
    bool has_tiers = js_engine_has_tiers(engine), is_ours = has_tiers && !has_chosen_tier(engine);
    GStrv flags = is_ours ? main_flags(engine, compare_tiers) : NULL;
    compare_tiers &= has_tiers;
    int interpreter = compare_tiers ? (int)panel->implementations->len + 1 : -1;
    int main = add(panel, (Side){engine, SIDE_MAIN, interpreter}, NULL, flags);
    if (!compare_tiers) return;

    add(panel, (Side){engine, SIDE_INTERPRETER, -1}, "interpreter", engine->interpreter.flags);
    for (guint i = 1; is_ours && i < engine->tiers->len; i++) {
        const Tier *tier = &g_array_index(engine->tiers, Tier, i);
        add(panel, (Side){engine, SIDE_TIER, interpreter}, tier->name, tier->flags);
    }
    g_auto(GStrv) evaluate = profile_words(engine->profile, "shell", "evaluate");
    if (!*evaluate || engine->base->channel == CHANNEL_REPRL) return;
    add_uncollected(panel, engine, main, flags);
    add_nesting(panel, engine, flags);
}

static GRegex *route_to(const Engine *engine, const Tier *stress) {
    g_autofree char *pattern = profile_value(engine->profile, "stress routes", stress->name);
    return pattern && *pattern ? g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL)
                               : NULL;
}

/* All that they add is in `flags`, so a report has only what its crash needs. */
void js_sides_add_stress(Panel *panel, const Engine *engine, bool compare_tiers) {
    bool is_ours = js_engine_has_tiers(engine) && !has_chosen_tier(engine);
    for (guint i = 0; i < engine->stress->len && (is_ours || i == 0); i++) {
        const Tier *stress = &g_array_index(engine->stress, Tier, i);
        Side side = {engine, SIDE_STRESS, -1, .concerns = route_to(engine, stress)};
        int role = add(panel, side, stress->name, NULL);
        Implementation *added = panel->implementations->pdata[role];
        g_clear_pointer(&added->launcher, g_strfreev);
        for (GStrv word = engine->stress_launcher; *word; word++)
            if (!stress->left_out || !words_contain(stress->left_out, *word))
                words_add(&added->launcher, *word);
        if (is_ours) words_append(&added->flags, main_flags(engine, compare_tiers));
        if (is_ours) words_append(&added->flags, stress->flags);
        words_append(&added->flags, engine->features);
    }
}

int js_stress_side_for(const Panel *panel, const Engine *engine, const Case *test) {
    int first = -1, count = 0;
    for (guint i = 0; i < panel->implementations->len; i++) {
        const Side *side = js_side(panel, i);
        if (side->engine != engine || side->kind != SIDE_STRESS) continue;
        if (side->concerns && g_regex_match(side->concerns, test->text->str, 0, NULL))
            return (int)i;
        if (!count++) first = (int)i;
    }
    guint rarity = panel->slowdown > 1 ? STRESS_RARITY_SLOW : STRESS_RARITY_FAST;
    int lot = (int)((g_string_hash(test->text) >> 4) % rarity);
    return lot < count ? first + lot : first;
}
