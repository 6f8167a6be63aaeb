/* From targets to engines: which take part, what they are called, and what language they share. */
#include "lang/js/engines/setup.h"

#include "base/words.h"

/* With more, the language that they share shrinks and each case costs more. */
enum { ENGINES_UNASKED = 3 };

static void clear_side(void *pointer) {
    Side *side = pointer;
    g_free(side->before);
    g_free(side->after);
    if (side->concerns) g_regex_unref(side->concerns);
}

void js_setup_close(Panel *panel) {
    JsSetup *setup = panel->state;
    g_array_unref(setup->sides);
    g_ptr_array_unref(setup->kinships);
    g_ptr_array_unref(setup->engines);
    js_dialect_free(setup->shared);
    js_dialect_free(setup->modern);
    g_free(setup);
}

static Engine *open_engine(const Target *target, const Limits *limits, GError **error) {
    g_autoptr(Engine) engine = js_engine_detect(target, limits, error);
    return engine && js_engine_probe(engine, limits, error) ? g_steal_pointer(&engine) : NULL;
}

/* Each build numbers its edges in its own way, so only one can steer. */
static void keep_first_coverage(GPtrArray *engines) {
    bool is_steered = false;
    for (guint i = 0; i < engines->len; i++) {
        Implementation *base = ((Engine *)engines->pdata[i])->base;
        if (is_steered) base->counters = 0;
        is_steered |= implementation_has_edges(base);
    }
}

static bool open_named(Panel *panel, GPtrArray *engines, GError **error) {
    for (guint i = 0, steering = 0; i < panel->targets->len; i++) {
        Engine *engine = open_engine(panel->targets->pdata[i], &panel->limits, error);
        if (!engine) return false;
        /* Coverage is taken from the first side that has any. */
        g_ptr_array_insert(engines, engine->base->channel == CHANNEL_REPRL ? (int)steering++ : -1,
                           engine);
    }
    return true;
}

/* The first working program of a profile that is on PATH. */
static Engine *open_found(const Profile *profile, Panel *panel, GPtrArray *chosen) {
    g_auto(GStrv) programs = profile_words(profile, "profile", "programs");
    for (guint i = 0; i < panel->targets->len; i++) {
        Target *target = panel->targets->pdata[i];
        if (!words_contain(programs, target->name)) continue;
        Engine *engine = open_engine(target, &panel->limits, NULL);
        if (!engine) continue;
        g_ptr_array_add(chosen, g_ptr_array_steal_index(panel->targets, i));
        return engine;
    }
    return NULL;
}

/* The most trusted engine, and then the least trusted, which have the most to find. */
static bool open_from_path(Panel *panel, GPtrArray *engines, GError **error) {
    g_autoptr(GPtrArray) profiles = js_engine_profiles();
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    while (profiles->len && engines->len < ENGINES_UNASKED) {
        const Profile *next =
            g_ptr_array_steal_index(profiles, engines->len ? profiles->len - 1 : 0);
        Engine *engine = open_found(next, panel, chosen);
        if (engine) g_ptr_array_add(engines, engine);
    }
    g_ptr_array_set_size(panel->targets, 0);
    g_ptr_array_extend_and_steal(panel->targets, g_steal_pointer(&chosen));
    return engines->len ||
           error_set(error, "no JavaScript shell on PATH works; name one with -t to see why");
}

/* Two builds are often both called js. */
static void name_apart(GPtrArray *engines) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < engines->len; i++) {
        Engine *engine = engines->pdata[i];
        g_ptr_array_add(names, g_strdup(engine->name));
        unsigned earlier = 0;
        for (guint j = 0; j < i; j++) earlier += g_str_equal(names->pdata[j], engine->name);
        if (!earlier) continue;
        g_free(engine->name);
        engine->name = g_strdup_printf("%s#%u", (char *)names->pdata[i], earlier + 1);
    }
}

static Engine *first_of_kin(const GPtrArray *engines, const Engine *engine) {
    for (guint i = 0;; i++)
        if (js_are_kin(engines->pdata[i], engine)) return engines->pdata[i];
}

/* What they all understand; NULL if they are all kin. */
static JsDialect *common_dialect(const GPtrArray *engines) {
    JsDialect *common = NULL;
    for (guint i = 1; i < engines->len && !common; i++)
        if (!js_are_kin(engines->pdata[0], engines->pdata[i]))
            common = js_dialect_read(((Engine *)engines->pdata[0])->abilities);
    for (guint i = 0; common && i < engines->len; i++)
        js_dialect_intersect(common, ((Engine *)engines->pdata[i])->dialect);
    return common;
}

/* One ES5 engine must not keep all the others to ES5. */
static JsDialect *modern_dialect(const GPtrArray *engines) {
    g_autoptr(GPtrArray) modern = g_ptr_array_new();
    for (guint i = 0; i < engines->len; i++)
        if (!((Engine *)engines->pdata[i])->is_es5) g_ptr_array_add(modern, engines->pdata[i]);
    return modern->len < engines->len ? common_dialect(modern) : NULL;
}

static void find_kin(JsSetup *setup, bool compare_tiers) {
    for (guint i = 0; i < setup->engines->len; i++) {
        Engine *engine = setup->engines->pdata[i], *first = first_of_kin(setup->engines, engine);
        if (first != engine) js_dialect_intersect(first->dialect, engine->dialect);
        bool is_compared = first != engine || (compare_tiers && js_engine_has_tiers(engine));
        if (is_compared && !g_ptr_array_find(setup->kinships, first, NULL))
            g_ptr_array_add(setup->kinships, first);
    }
}

static bool grant(Panel *panel, const JsOptions *wanted, GError **error) {
    JsSetup *setup = panel->state;
    bool has_tiers = false, has_flags = false;
    for (guint i = 0; i < setup->engines->len; i++) {
        Engine *engine = setup->engines->pdata[i];
        if (wanted->random_flags && !js_flags_gather(engine, &panel->limits, wanted->flags_file,
                                                     js_setup_compares(setup), error))
            return false;
        if (engine->base->channel == CHANNEL_PIPE) js_dialect_start_cheaply(engine->dialect);
        has_tiers |= js_engine_has_tiers(engine);
        has_flags |= engine->flag_pool && *engine->flag_pool;
        g_ptr_array_extend(panel->warnings, engine->losses, NULL, NULL);
    }
    if (wanted->insist_on_tiers && !has_tiers)
        return error_set(error, "no target has tiers to compare; leave out --compare-jit, or "
                                "compare engines by repeating -t");
    if (wanted->random_flags && !has_flags)
        return error_set(error, "no target accepts any flag of its pool; list some with "
                                "--flags-file, or leave out --random-flags");
    return true;
}

bool js_setup_open(Panel *panel, const JsOptions *wanted, GError **error) {
    JsSetup *setup = panel->state = g_new(JsSetup, 1);
    *setup = (JsSetup){*wanted, g_ptr_array_new_with_free_func((GDestroyNotify)js_engine_free),
                       g_array_new(FALSE, FALSE, sizeof(Side)), g_ptr_array_new()};
    g_array_set_clear_func(setup->sides, clear_side);
    if (!(panel->targets_named ? open_named : open_from_path)(panel, setup->engines, error))
        return false;
    for (guint i = 0; i < setup->engines->len; i++) {
        Engine *engine = setup->engines->pdata[i];
        if (!js_dialect_select(engine->dialect, wanted->without, wanted->only, error)) return false;
        if (wanted->compare_tiers) js_engine_keep_to_interpreter(engine, &panel->limits);
    }
    keep_first_coverage(setup->engines);
    name_apart(setup->engines);
    find_kin(setup, wanted->compare_tiers);
    setup->shared = common_dialect(setup->engines);
    setup->modern = modern_dialect(setup->engines);
    for (guint i = 0; i < setup->engines->len; i++)
        js_sides_add(panel, setup->engines->pdata[i], wanted->compare_tiers);
    for (guint i = 0; i < setup->engines->len; i++)
        js_sides_add_stress(panel, setup->engines->pdata[i], wanted->compare_tiers);
    return grant(panel, wanted, error);
}

static void prepare_stress(Panel *panel, Engine *engine, Implementation *stressed) {
    const JsSetup *setup = panel->state;
    js_engine_probe_stress(engine, stressed, &panel->limits);
    JsDialect *dialect = engine->stress_dialect;
    if (!dialect) return;
    js_dialect_select(dialect, setup->wanted.without, setup->wanted.only, NULL);
    if (stressed->channel == CHANNEL_PIPE) js_dialect_start_cheaply(dialect);
    js_dialect_take_flags(dialect, engine->listing, js_flags_offered(engine));
}

static bool focus_dialects(const JsSetup *setup, const char *list, GError **error) {
    g_autoptr(GHashTable) matched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (setup->shared) js_dialect_focus(setup->shared, list, matched);
    if (setup->modern) js_dialect_focus(setup->modern, list, matched);
    for (guint i = 0; i < setup->engines->len; i++) {
        const Engine *engine = setup->engines->pdata[i];
        js_dialect_focus(engine->dialect, list, matched);
        if (engine->stress_dialect) js_dialect_focus(engine->stress_dialect, list, matched);
    }
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (GStrv name = names; *name; name++)
        if (!g_hash_table_contains(matched, g_strstrip(*name)))
            return error_set(error,
                             "--focus: no target has a feature group or built-in '%s', or it "
                             "is switched off",
                             *name);
    return true;
}

/* A hint that leads nowhere is no error. */
static void follow_hints(Panel *panel) {
    const JsSetup *setup = panel->state;
    const JsDialect *dialect = js_engine_widest_dialect(setup->engines->pdata[0]);
    for (GStrv function = panel->changed_functions; function && *function; function++) {
        const char *hint = js_dialect_hint(dialect, *function);
        if (hint && !(panel->hints && words_contain(panel->hints, hint)))
            words_add(&panel->hints, hint);
    }
    g_autofree char *list = panel->hints ? g_strjoinv(",", panel->hints) : NULL;
    if (list) focus_dialects(setup, list, NULL);
}

bool js_setup_prepare(Panel *panel, GError **error) {
    const JsSetup *setup = panel->state;
    for (guint i = 0; i < setup->sides->len; i++) {
        const Side *side = js_side(panel, i), *before = js_side(panel, i ? i - 1 : 0);
        if (side->kind == SIDE_STRESS &&
            (before->kind != SIDE_STRESS || before->engine != side->engine))
            prepare_stress(panel, (Engine *)side->engine, panel->implementations->pdata[i]);
    }
    for (guint i = 0; i < setup->engines->len; i++) {
        unsigned slowdown = js_engine_slowdown(setup->engines->pdata[i], &panel->limits);
        panel->slowdown = MAX(panel->slowdown, slowdown);
    }
    js_probe_lone_cases(setup, &panel->limits);
    if (!setup->wanted.focus) follow_hints(panel);
    return !setup->wanted.focus || focus_dialects(setup, setup->wanted.focus, error);
}
