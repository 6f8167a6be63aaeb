/* The pickle language: what a panel keeps for it, and the table of its parts. */
#include "lang/pickle/pickle.h"

#include "base/asset.h"
#include "lang/pickle/state.h"
#include "lang/pickle/unpack.h"

static void free_seed(void *seed) {
    g_string_free(seed, TRUE);
}

static bool open_panel(Panel *panel, GError **error) {
    State *state = panel->state = g_new0(State, 1);
    state->seeds.all = g_ptr_array_new_with_free_func(free_seed);
    state->sources = sources_new();
    state->upstream = g_key_file_new();
    g_key_file_load_from_data(state->upstream, asset_find("data/pickle/upstream.ini")->text, -1, 0,
                              NULL);
    if (!settings_load(&state->settings, error)) return false;
    panel->workers = state->settings.workers;
    panel->verbose = state->settings.debug;
    if (!pickle_probe_targets(panel, error)) return false;
    grammar_start(&state->settings);
    operands_start();
    return true;
}

static void close_panel(Panel *panel) {
    State *state = panel->state;
    g_ptr_array_unref(state->seeds.all);
    g_key_file_unref(state->upstream);
    sources_free(state->sources);
    g_free(state);
}

static bool keep_seed(Panel *panel, const char *bytes, size_t size) {
    GString *seed = seed_prepare(bytes, size);
    if (seed) g_ptr_array_add(((State *)panel->state)->seeds.all, seed);
    return seed;
}

static bool add_seed(Panel *panel, const char *path, GBytes *text) {
    if (text) return keep_seed(panel, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    pickle_read(panel, path, cases, names, NULL);
    bool usable = false;
    for (guint i = 0; i < cases->len; i++) {
        const GString *bytes = ((Case *)cases->pdata[i])->text;
        usable |= keep_seed(panel, bytes->str, bytes->len);
    }
    ((State *)panel->state)->seeds.given |= usable;
    return usable;
}

static void generate(const Panel *panel, Choices *choices, Case *test) {
    const State *state = panel->state;
    pickle_generate(&state->settings, &state->seeds, choices, test);
}

const Language pickle_language = {
    .name = "pickle",
    .extensions = (const char *const[]){".pkl", ".pickle", ".p", ".pck", ".pt", ".pth", ".ckpt",
                                        ".bin", ".joblib", ".npy", ".npz", ".zip", NULL},
    .options = settings_options,
    .syntax = &pickle_syntax,
    .readers = (const char *const[]){"pickle.py", "_pickle", "pickletools", NULL},
    .tallies = {[TALLY_OPCODES] = "opcodes", [TALLY_UNSUPPORTED] = "unsupported"},
    .batch_size = 256,
    .file_limit = UNPACKED_MAX,
    .timeout = 2 * G_USEC_PER_SEC,
    .mutants_most = 0.15F, /* the enumeration reaches most features sooner, and more cheaply */
    .open = open_panel,
    .close = close_panel,
    .diagnose = pickle_diagnose,
    .add_seed = add_seed,
    .generate = generate,
    .read = pickle_read,
    .encode = pickle_encode,
    .compare = pickle_compare,
    .describe = pickle_describe,
    .trace = pickle_trace,
};
