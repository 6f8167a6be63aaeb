/* Builds of a target at any revision, made once and kept in the cache. */
#pragma once

#include "history/cache.h"
#include "history/recipe.h"

/* Everything but the revision and the variant. Every field is owned. */
typedef struct {
    Source *source;
    Recipe *recipe;
    char *patch;   /* the path of one to apply first, or NULL */
    char *program; /* its place in the tree, where the recipe does not say; or NULL */
    char *cache;
    guint64 cache_limit;
    unsigned jobs;
    bool retry; /* builds again what is remembered to have failed */

    void (*note)(const char *format, ...) G_GNUC_PRINTF(1, 2); /* progress, a line at a time */
} Builder;

void builder_clear(Builder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

/* It stays in the cache for as long as it is held. */
typedef struct {
    char *program; /* absolute; NULL if the revision does not build */
    char *target;  /* how to run it: a -t argument with @@ for the program */
    char *failure; /* if it does not build: one line that names the step and the log */
    bool was_cached;
    CacheEntry *entry;
} Build;

/* NULL only for trouble that is not the revision's fault. */
Build *build_get(const Builder *builder, const Revision *revision, const char *variant,
                 GError **error);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Its name in the cache: readable, and ending in a hash of all that goes into the build. */
char *build_name(const Builder *builder, const char *id, const char *variant, GError **error);
