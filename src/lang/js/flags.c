/* --random-flags: a pool of flags that the binary accepts, and sets drawn from it. */
#include <string.h>

#include "base/file.h"
#include "base/words.h"
#include "lang/js/ask.h"
#include "lang/js/lineup.h"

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

bool js_flags_gather(Engine *engine, const Limits *limits, const char *file, bool is_compared,
                     GError **error) {
    g_auto(GStrv) offered = g_new0(char *, 1);
    g_autofree char *path = file ? g_strdup(file) : file_beside(engine);
    if (path && !read_flags(path, &offered, error)) return false;
    g_auto(GStrv) keys = g_key_file_get_keys(engine->profile->keys, "random flags", NULL, NULL);
    for (GStrv key = keys; !file && key && *key; key++) {
        g_auto(GStrv) flags = profile_words(engine->profile, "random flags", *key);
        words_append(&offered, flags);
    }
    /* A flag that adds or removes a feature would make one side differ from the others. */
    g_autofree char *probe = js_dialect_probe(NULL, NULL);
    Exam exam = is_compared ? (Exam){probe, engine->abilities} : js_simple_exam;
    g_auto(GStrv) accepted = js_ask_flags(engine, limits, offered, exam);
    for (GStrv flag = accepted; *flag; flag++) g_ptr_array_add(engine->flag_pool, g_strdup(*flag));
    return true;
}

static GStrv draw_flags(const GPtrArray *pool, Rng *rng) {
    GStrv flags = g_new0(char *, 1);
    for (uint32_t left = 1 + rng_below(rng, FLAGS_MOST); left; left--) {
        const char *flag = pool->pdata[rng_below(rng, pool->len)];
        if (!g_strv_contains((const char *const *)flags, flag)) words_add(&flags, flag);
    }
    return flags;
}

/* Flags that work one by one may clash, with each other or with the tier's. */
static Implementation *with_flags(const Panel *panel, Implementation *plain, Rng *rng) {
    const Engine *engine = js_side(panel, plain->role)->engine;
    for (int draw = 0; draw < DRAWS; draw++) {
        g_autoptr(Implementation) varied = implementation_copy(plain);
        g_auto(GStrv) flags = draw_flags(engine->flag_pool, rng);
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
        const Side *side = js_side(panel, i);
        bool varies = !plain->only_compares && side->engine->flag_pool->len;
        g_ptr_array_add(all, varies ? with_flags(panel, plain, rng) : implementation_ref(plain));
        any |= varies;
    }
    return any ? g_steal_pointer(&all) : NULL;
}
