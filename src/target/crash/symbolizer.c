#include "target/crash/symbolizer.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "target/scratch.h"

static char *cache, *settings[4];

static void *set_up(G_GNUC_UNUSED void *unused) {
    static const char *const tools[] = {"ASAN", "MSAN", "UBSAN"};
    g_autofree char *real = g_find_program_in_path("llvm-symbolizer");
    if (!real || g_getenv("ASAN_SYMBOLIZER_PATH")) return NULL;
    const char *script = scratch_asset("data/crash/llvm-symbolizer", NULL);
    if (!script || access(script, X_OK) < 0) return NULL;
    g_autofree char *beside = g_path_get_dirname(script);
    cache = g_build_filename(beside, "symbols", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        settings[i] = g_strconcat(tools[i], "_SYMBOLIZER_PATH=", script, NULL);
    return NULL;
}

const char *symbolizer_cache(void) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, set_up, NULL);
    return cache && (mkdir(cache, 0700) == 0 || errno == EEXIST) ? cache : NULL;
}

char *const *symbolizer_environment(void) {
    symbolizer_cache();
    return settings;
}
