/* What `quarrel doctor` says of an engine. */
#include "base/text.h"
#include "base/words.h"
#include "lang/js/ask.h"
#include "lang/js/lineup.h"

static const char *channel_of(const Engine *engine) {
    switch (engine->base->channel) {
    case CHANNEL_REPRL: return "REPRL, with edge coverage";
    case CHANNEL_PROCESS: return "one process a case";
    default:
        return engine->has_realms ? "a persistent shell with fresh realms"
                                  : "a persistent shell, restarted when its realm is spoilt";
    }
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
    g_autofree char *line = text_shell_line(implementation->launcher);
    g_string_append_printf(text, "  %s%s%s: %s\n", implementation->name, tier ? " " : "",
                           tier ? tier : "", line);
}

void js_diagnose(const Panel *panel, GString *text) {
    const Lineup *lineup = panel->state;
    for (guint i = 0; i < lineup->engines->len; i++) {
        const Engine *engine = lineup->engines->pdata[i];
        g_string_append_printf(text, "%s: %s\n  profile: %s\n  channel: %s\n", engine->name,
                               engine->version, engine->profile->name, channel_of(engine));
        if (!js_engine_has_tiers(engine))
            g_string_append(text, "  no tiers: repeat -t to compare it with another engine\n");
        for (size_t side = 0; side < lineup->sides->len; side++)
            if (js_side(panel, side)->engine == engine) describe_side(panel, side, text);
        if (engine->flag_pool->len)
            g_string_append_printf(text, "  random flags: %u accepted\n", engine->flag_pool->len);
        js_dialect_describe(engine->dialect, text);
    }
}
