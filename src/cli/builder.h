/* The options that `build`, `bisect` and `bot` share. */
#pragma once

#include "cli/cli.h"
#include "history/build.h"

typedef struct {
    char *repository, *archive, *checksums;
    char *recipe, *variant, *patch, *program;
    char *cache, *cache_size;
    gboolean retry;
} BuildOptions;

void build_options_clear(BuildOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildOptions, build_options_clear)

/* Their entries and then `own`, for options_parse. Free it with g_free. */
GOptionEntry *build_options_entries(BuildOptions *options, const GOptionEntry *own);

/* --skip, for the commands that bisect. */
GOptionEntry build_options_skip(GStrv *skipped);

/* Fails unless `words` is NULL or has the @@ that stands for the build. */
bool cli_has_placeholder(char *const *words, const char *what, GError **error);

/* Finds or fetches the source, and chooses the recipe if none is named. */
bool cli_builder(Builder *builder, const BuildOptions *options, unsigned jobs, GError **error);

/* The variant that `names` spells, which may be "random" or NULL. */
char *cli_variant(const Builder *builder, const char *names, Rng *rng, GError **error);
