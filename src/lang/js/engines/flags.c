/* --random-flags: a pool of flags that the binary accepts, and sets drawn from it. */
#include <string.h>

#include "base/file.h"
#include "base/words.h"
#include "lang/js/engines/ask.h"
#include "lang/js/engines/setup.h"

enum { FLAGS_MOST = 6, DRAWS = 4 };

/* SpiderMonkey's fuzz-flags.txt: a flag a line, and comments after #. */
static bool read_flags(const char *path, GStrv *flags, GError **error) {
    g_autofree char *text = file_read_text(path, error);
    if (!text) return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (GStrv line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        if (!*g_strstrip(*line)) continue;
        if (**line != '-' || !g_shell_parse_argv(*line, NULL, NULL, NULL))
            return error_set(error, "%s, line %td, is no flag; write one a line, as in --no-ion",
                             path, line - lines + 1);
        words_add(flags, *line);
    }
    return true;
}

/* A build of SpiderMonkey leaves the file beside the shell. */
static char *file_beside(const Engine *engine) {
    g_autofree char *folder = g_path_get_dirname(engine->base->launcher[0]);
    g_autofree char *path = g_build_filename(folder, "fuzz-flags.txt", NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

GStrv js_flags_offered(const Engine *engine) {
    g_auto(GStrv) known = profile_group_words(engine->profile, "random flags");
    g_auto(GStrv) listed = js_listing_select(engine->listing, engine->profile, "random");
    GStrv offered = js_listing_filter(engine->listing, known);
    for (GStrv flag = listed; *flag; flag++)
        if (!words_contain(offered, *flag)) words_add(&offered, *flag);
    return offered;
}

/* What only the listing offers may change results for all that we know. A flag that adds or
 * removes a feature would make one side differ from the others. */
static GStrv fit_for_comparing(const Engine *engine, char *const *vouched, const Limits *limits) {
    g_auto(GStrv) unstable = profile_words(engine->profile, "shell", "unstable");
    g_auto(GStrv) candidates = g_new0(char *, 1);
    for (GStrv flag = engine->flag_pool; *flag; flag++)
        if (words_contain(vouched, *flag) && !words_contain(unstable, *flag))
            words_add(&candidates, *flag);
    g_autofree char *probe = js_dialect_probe(NULL, NULL);
    return js_ask_flags(engine, limits, candidates, (Exam){probe, engine->abilities});
}

bool js_flags_gather(Engine *engine, const Limits *limits, const char *file, bool is_compared,
                     GError **error) {
    g_auto(GStrv) written = g_new0(char *, 1);
    g_autofree char *path = file ? g_strdup(file) : file_beside(engine);
    if (path && !read_flags(path, &written, error)) return false;
    g_auto(GStrv) known = file ? NULL : profile_group_words(engine->profile, "random flags");
    g_auto(GStrv) others = file ? NULL : js_flags_offered(engine);
    g_auto(GStrv) offered = words_join(written, others), vouched = words_join(written, known);
    engine->flag_pool = js_ask_flags(engine, limits, offered, js_simple_exam);
    engine->compared_flag_pool =
        is_compared ? fit_for_comparing(engine, vouched, limits) : g_strdupv(engine->flag_pool);
    return true;
}

static GStrv pool_for(const Side *side) {
    if (side->kind == SIDE_STRESS) return side->engine->flag_pool;
    bool varies = side->kind == SIDE_MAIN || side->kind == SIDE_TIER;
    return varies ? side->engine->compared_flag_pool : NULL;
}

static GStrv draw_flags(GStrv pool, Rng *rng) {
    GStrv flags = g_new0(char *, 1);
    for (uint32_t left = 1 + rng_below(rng, FLAGS_MOST); left; left--) {
        const char *flag = pool[rng_below(rng, g_strv_length(pool))];
        if (!words_contain(flags, flag)) words_add(&flags, flag);
    }
    return flags;
}

/* Flags that work one by one may clash, with each other or with the tier's. */
static Implementation *with_flags(const Panel *panel, Implementation *plain, Rng *rng) {
    const Engine *engine = js_side(panel, plain->role)->engine;
    for (int draw = 0; draw < DRAWS; draw++) {
        g_autoptr(Implementation) varied = implementation_copy(plain);
        g_auto(GStrv) flags = draw_flags(pool_for(js_side(panel, plain->role)), rng);
        words_append(&varied->flags, flags);
        if (js_ask_exam(engine, varied, &panel->limits, js_simple_exam, NULL))
            return g_steal_pointer(&varied);
    }
    return implementation_ref(plain);
}

GPtrArray *js_flags_vary(const Panel *panel, Rng *rng) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)implementation_unref);
    bool any = false;
    for (guint i = 0; i < panel->implementations->len; i++) {
        Implementation *plain = panel->implementations->pdata[i];
        GStrv pool = pool_for(js_side(panel, i));
        bool varies = pool && *pool;
        g_ptr_array_add(all, varies ? with_flags(panel, plain, rng) : implementation_ref(plain));
        any |= varies;
    }
    return any ? g_steal_pointer(&all) : NULL;
}
