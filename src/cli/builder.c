#include "cli/builder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/words.h"

#define USUAL_CACHE_SIZE "20G"

void build_options_clear(BuildOptions *options) {
    char *texts[] = {options->repository, options->archive, options->checksums,
                     options->recipe,     options->variant, options->patch,
                     options->program,    options->cache,   options->cache_size};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
}

GOptionEntry *build_options_entries(BuildOptions *options, const GOptionEntry *own) {
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry shared[] = {
        {"repo", 0, 0, text, &options->repository,
         "A git or Mercurial folder (default: .), a git URL, or hg+URL", "PLACE"},
        {"archive", 0, 0, text, &options->archive, "A zip or tar file, by path or URL, instead",
         "PLACE"},
        {"sha256", 0, 0, text, &options->checksums,
         "Its checksum, or the path or URL of a list of them", "SUM"},
        {"recipe", 0, 0, text, &options->recipe,
         "spidermonkey, javascriptcore, d8, cpython, cmake, make or a file (default: detected)",
         "NAME"},
        {"variant", 0, 0, text, &options->variant,
         "debug, optimized, asan, coverage, 32-bit, several, or random", "A,B"},
        {"patch", 0, 0, text, &options->patch, "Apply this to every revision first", "FILE"},
        {"program", 0, 0, text, &options->program,
         "The target's path in the built tree (default: detected)", "PATH"},
        {"cache", 0, 0, text, &options->cache, "Where builds are kept (default: ~/.cache/quarrel)",
         "DIR"},
        {"cache-size", 0, 0, text, &options->cache_size,
         "Drop the least used builds past this (default: " USUAL_CACHE_SIZE ")", "SIZE"},
        {"retry", 0, 0, G_OPTION_ARG_NONE, &options->retry, "Build again what failed before"},
    };
    GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    for (; own->long_name; own++) g_array_append_vals(entries, own, 1);
    return (GOptionEntry *)g_array_free(entries, FALSE);
}

GOptionEntry build_options_skip(GStrv *skipped) {
    return (GOptionEntry){"skip",  0,
                          0,       G_OPTION_ARG_FILENAME_ARRAY,
                          skipped, "Revisions not to try: A..B in git, A::B in Mercurial",
                          "RANGE"};
}

bool cli_has_placeholder(char *const *words, const char *what, GError **error) {
    return !words || words_have_blank(words) ||
           error_set(error, "write @@ in %s for the program under test", what);
}

static bool are_consistent(const BuildOptions *options, GError **error) {
    if (options->archive && options->repository)
        return error_set(error, "give --repo or --archive, not both");
    if (!options->archive != !options->checksums)
        return error_set(error, "--archive and --sha256 go together; give both");
    if (options->patch && access(options->patch, R_OK) < 0)
        return error_set(error, "cannot read the patch %s: %s", options->patch, g_strerror(errno));
    return true;
}

static Recipe *choose_recipe(const Source *source, const char *name, GError **error) {
    if (name || !source->vcs) return recipe_load(name ? name : "prebuilt", error);
    g_autoptr(Revision) tip = source_revision(source, NULL, error);
    return tip ? recipe_detect(source, tip->id, error) : NULL;
}

bool cli_builder(Builder *builder, const BuildOptions *options, unsigned jobs, GError **error) {
    *builder = (Builder){
        .patch = options->patch ? g_canonicalize_filename(options->patch, NULL) : NULL,
        .program = g_strdup(options->program),
        .cache = options->cache ? g_canonicalize_filename(options->cache, NULL)
                                : g_canonicalize_filename("quarrel", g_get_user_cache_dir()),
        .jobs = jobs,
        .retry = options->retry,
        .note = cli_note,
    };
    const char *size = options->cache_size ? options->cache_size : USUAL_CACHE_SIZE;
    if (!are_consistent(options, error) || !text_parse_size(size, &builder->cache_limit, error))
        return false;
    const char *repository = options->repository ? options->repository : ".";
    builder->source = options->archive ? source_of_archive(options->archive, options->checksums)
                                       : source_of_repository(repository, builder->cache, error);
    if (!builder->source || !source_update(builder->source, error)) return false;
    builder->recipe = choose_recipe(builder->source, options->recipe, error);
    return builder->recipe;
}

char *cli_variant(const Builder *builder, const char *names, Rng *rng, GError **error) {
    if (g_strcmp0(names, "random") == 0) return recipe_random_variant(builder->recipe, rng);
    return recipe_variant(builder->recipe, names, error);
}
