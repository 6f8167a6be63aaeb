/* What `quarrel doctor` says of an engine. */
#include "base/text.h"
#include "base/words.h"
#include "lang/js/engines/ask.h"
#include "lang/js/engines/setup.h"

static const char *channel_of(const Engine *engine) {
    switch (engine->base->channel) {
    case CHANNEL_REPRL: return "REPRL, with edge coverage";
    case CHANNEL_PROCESS: return "one process a case";
    default:
        return engine->has_realms ? "a persistent shell with fresh realms"
                                  : "a persistent shell, restarted when its realm is spoilt";
    }
}

static void describe_coverage(const Implementation *base, GString *text) {
    if (base->counters)
        g_string_append_printf(text, "  coverage: edges and hit counts, in %u counters\n",
                               base->counters);
    else if (!implementation_has_edges(base))
        g_string_append(text, "  coverage: none; `quarrel runtime --help` says how to get it\n");
}

/* By the engine's own word: NULL if its profile cannot ask. */
static const char *top_tier(const Panel *panel, const Engine *engine, const Implementation *side) {
    g_autofree char *probe = profile_value(engine->profile, "top tier", "probe");
    if (!probe) return NULL;
    g_autoptr(Implementation) asking = implementation_copy(side);
    g_auto(GStrv) flags = profile_words(engine->profile, "top tier", "flags");
    words_append(&asking->launcher, flags);
    asking->channel = CHANNEL_PROCESS;
    g_autofree char *script =
        g_strdup_printf("function hot() { return %s; }\n"
                        "for (var calls = 1; calls < 5000 && !hot(); ) calls++;\n"
                        "print(calls < 5000);",
                        probe);
    g_autofree char *answer = js_ask(engine, asking, &panel->limits, script, NULL);
    if (!answer) return "does not tell its tier";
    return g_str_equal(answer, "true\n") ? "reaches the top tier" : "stays below the top tier";
}

static void describe_side(const Panel *panel, size_t index, GString *text) {
    const Implementation *implementation = panel->implementations->pdata[index];
    const Side *side = js_side(panel, index);
    if (side->before) {
        g_string_append_printf(text, "  %s\n", implementation->name);
        return;
    }
    const char *tier = top_tier(panel, side->engine, implementation);
    g_auto(GStrv) words = g_strdupv(implementation->launcher);
    for (GStrv flag = implementation->flags; *flag; flag++)
        if (!words_contain(side->engine->features, *flag)) words_add(&words, *flag);
    g_autofree char *line = text_shell_line(words);
    g_string_append_printf(text, "  %s%s%s: %s\n", implementation->name, tier ? " " : "",
                           tier ? tier : "", line);
}

static void describe_list(const char *heading, GStrv words, GString *text) {
    if (!words || !*words) return;
    g_autofree char *line = g_strjoinv(" ", words);
    g_string_append_printf(text, "  %s: %s\n", heading, line);
}

static void describe_pools(const Engine *engine, GString *text) {
    guint all = g_strv_length(engine->flag_pool), fit = g_strv_length(engine->compared_flag_pool);
    g_string_append_printf(text, "  random flags: %u accepted", fit);
    if (all > fit && engine->stress->len)
        g_string_append_printf(text, ", and %u more where nothing is compared", all - fit);
    g_string_append_c(text, '\n');
}

/* The options in the engine's listing that no side has and no draw can give. */
static GStrv unused_options(const Panel *panel, const Engine *engine) {
    g_auto(GStrv) used = js_flags_offered(engine);
    for (guint i = 0; i < panel->implementations->len; i++) {
        const Implementation *side = panel->implementations->pdata[i];
        g_auto(GStrv) line = implementation_line(side, side->serve, NULL);
        if (js_side(panel, i)->engine == engine) words_append(&used, line);
    }
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (GStrv flag = used; *flag; flag++)
        g_hash_table_add(named, (char *)js_listing_find(engine->listing, *flag));
    GStrv unused = NULL;
    for (guint i = 0; i < engine->listing->flags->len; i++) {
        const char *option = js_listing_find(engine->listing, engine->listing->flags->pdata[i]);
        if (g_hash_table_add(named, (char *)option)) words_add(&unused, option);
    }
    return unused;
}

void js_diagnose(const Panel *panel, GString *text) {
    const JsSetup *setup = panel->state;
    for (guint i = 0; i < setup->engines->len; i++) {
        const Engine *engine = setup->engines->pdata[i];
        g_string_append_printf(text, "%s: %s\n  profile: %s\n  channel: %s\n", engine->name,
                               engine->version, engine->profile->name, channel_of(engine));
        describe_coverage(engine->base, text);
        if (!js_engine_has_tiers(engine))
            g_string_append(text, "  no tiers: repeat -t to compare it with another engine\n");
        for (size_t side = 0; side < setup->sides->len; side++)
            if (js_side(panel, side)->engine == engine) describe_side(panel, side, text);
        for (guint k = 0; k < engine->losses->len; k++)
            g_string_append_printf(text, "  %s\n", (char *)engine->losses->pdata[k]);
        if (engine->flag_pool) describe_pools(engine, text);
        describe_list("features switched on where nothing is compared", engine->features, text);
        js_dialect_describe(js_engine_widest_dialect(engine), text);
        g_auto(GStrv) unused = unused_options(panel, engine);
        describe_list("options that it offers and quarrel does not use", unused, text);
    }
    if (panel->slowdown > 1)
        g_string_append_printf(text, "  a slow build: cases get %u times the usual time\n",
                               panel->slowdown);
}
