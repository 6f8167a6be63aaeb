/* A build is exported, patched and made in its own entry of the cache, where it then stays, since
 * programs tend to remember the place where they were built. */
#include "history/build.h"

#include <string.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/words.h"
#include "history/program.h"
#include "history/script.h"
#include "target/scratch.h"

#define RUNTIME "runtime/coverage.c"

enum { PATCH_LIMIT = 100 * 1000 * 1000 };

typedef struct {
    const Builder *builder;
    const char *variant;
    char *tree, *log;
    char *failed_step;
    GStrv environment; /* of its steps */
} BuildJob;

void builder_clear(Builder *builder) {
    source_free(builder->source);
    recipe_free(builder->recipe);
    g_free(builder->patch);
    g_free(builder->program);
    g_free(builder->cache);
}

void build_free(Build *build) {
    if (!build) return;
    cache_release(build->entry);
    g_free(build->program);
    g_free(build->target);
    g_free(build->failure);
    g_free(build);
}

static void append_all(GString *identity, GStrv words) {
    for (char **word = words; *word; word++) g_string_append_printf(identity, "%s\n", *word);
    g_strfreev(words);
}

/* An engine that speaks REPRL has a runtime of its own. */
static bool links_runtime(const Recipe *recipe, const char *variant) {
    g_autofree char *setting = recipe_setting(recipe, variant, "runtime");
    g_autofree char *target = recipe_setting(recipe, variant, "target");
    return g_strcmp0(setting, "yes") == 0 && !(target && g_str_has_prefix(target, "reprl:"));
}

char *build_name(const Builder *builder, const char *id, const char *variant, GError **error) {
    g_autoptr(GString) identity =
        builder->patch ? file_read(builder->patch, PATCH_LIMIT, error) : g_string_new("");
    if (!identity) return NULL;
    g_string_append_printf(identity, "\n%s\n", id);
    append_all(identity, recipe_environment(builder->recipe, variant));
    append_all(identity, recipe_list(builder->recipe, "keep"));
    if (links_runtime(builder->recipe, variant))
        g_string_append(identity, asset_find(RUNTIME)->text);
    g_auto(GStrv) steps = recipe_steps(builder->recipe);
    for (char **step = steps; *step; step++) {
        g_autofree char *script = recipe_step(builder->recipe, *step);
        g_string_append_printf(identity, "%s\n", script);
    }
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, (gssize)identity->len);
    char *name = g_strdup_printf("%s-%.12s-%s%s%.8s", builder->recipe->name, id, variant,
                                 *variant ? "-" : "", digest);
    return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
}

static void set_variable(BuildJob *job, const char *name, const char *value) {
    job->environment = g_environ_setenv(job->environment, name, value, TRUE);
}

static bool run_step(BuildJob *job, const char *name, const char *script, GError **error) {
    if (job->failed_step) return true;
    bool succeeded;
    if (!script_log(script, job->tree, job->environment, job->log, &succeeded, error)) return false;
    if (!succeeded) job->failed_step = g_strdup(name);
    return true;
}

static bool apply_patch(BuildJob *job, GError **error) {
    set_variable(job, "PATCH", job->builder->patch);
    return run_step(job, "patch",
                    "patch -p1 --batch --forward --no-backup-if-mismatch -i \"$PATCH\"", error);
}

/* It joins the variant's flags, which a recipe gives to every link. */
static bool compile_runtime(BuildJob *job, GError **error) {
    const char *source = scratch_asset(RUNTIME, error);
    g_autofree char *folder = source ? scratch_folder(error) : NULL;
    if (!folder) return false;
    g_autofree char *object = g_build_filename(folder, "coverage.o", NULL);
    set_variable(job, "RUNTIME_SOURCE", source);
    set_variable(job, "RUNTIME", object);
    if (!run_step(job, "runtime",
                  "${CC:-cc} $VARIANT_FLAGS -O2 -fPIC -c \"$RUNTIME_SOURCE\" -o \"$RUNTIME\"",
                  error))
        return false;
    const char *own = g_environ_getenv(job->environment, "VARIANT_FLAGS");
    g_autofree char *flags = g_strdup_printf("%s -Wl,%s", own ? own : "", object);
    set_variable(job, "VARIANT_FLAGS", flags);
    return true;
}

static bool run_steps(BuildJob *job, GError **error) {
    const Builder *builder = job->builder;
    g_autofree char *jobs = g_strdup_printf("%u", builder->jobs);
    job->environment = recipe_environment(builder->recipe, job->variant);
    set_variable(job, "JOBS", jobs);
    if (builder->patch && !apply_patch(job, error)) return false;
    if (links_runtime(builder->recipe, job->variant) && !compile_runtime(job, error)) return false;
    g_auto(GStrv) steps = recipe_steps(builder->recipe);
    for (char **step = steps; *step; step++) {
        g_autofree char *script = recipe_step(builder->recipe, *step);
        if (!run_step(job, *step, script, error)) return false;
    }
    return true;
}

static void prune(const BuildJob *job) {
    g_auto(GStrv) kept = recipe_list(job->builder->recipe, "keep");
    g_autoptr(GDir) names = kept[0] ? g_dir_open(job->tree, 0, NULL) : NULL;
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(job->tree, name, NULL);
        if (!words_contain(kept, name)) file_remove_tree(path);
    }
}

/* A failure that the machine caused says nothing about the revision, and is not held against it. */
static bool is_machines_fault(const char *log) {
    return script_run("tail -n 40 \"$1\" | grep -qE 'No space left on device|Disk quota exceeded|"
                      "Killed signal|memory exhausted|: (command )?not found$|Error 127$'",
                      NULL, log, NULL, NULL);
}

static bool make(BuildJob *job, const Revision *revision, CacheEntry *entry, GError **error) {
    gint64 start = g_get_monotonic_time();
    job->builder->note("Building %.12s%s%s\n", revision->id, *job->variant ? " as " : "",
                       job->variant);
    if (!source_export(job->builder->source, revision->id, job->tree, error) ||
        !run_steps(job, error))
        return false;
    if (job->failed_step)
        file_remove_tree(job->tree);
    else
        prune(job);
    g_autoptr(json_t) result =
        json_pack("{ss so ss* sb sf}", "revision", revision->id, "variant",
                  json_of_text(job->variant, -1), "failed_step", job->failed_step, "provisional",
                  job->failed_step && is_machines_fault(job->log), "seconds",
                  (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    return cache_fill(entry, result, error);
}

static bool find_program(const BuildJob *job, Build *build, GError **error) {
    const Builder *builder = job->builder;
    g_autofree char *place = builder->program
                                 ? g_strdup(builder->program)
                                 : recipe_setting(builder->recipe, job->variant, "program");
    g_autofree char *path =
        place ? g_canonicalize_filename(place, job->tree) : program_find(job->tree, error);
    if (!path) return false;
    if (!g_str_has_prefix(path, job->tree))
        return error_set(error, "%s is outside the build; give --program a path within the tree",
                         place);
    if (access(path, X_OK) == 0)
        build->program = g_steal_pointer(&path);
    else
        build->failure = g_strdup_printf("it made no program %s in %s", place, job->tree);
    return true;
}

static bool finish(const BuildJob *job, Build *build, GError **error) {
    const char *step = json_text_at(build->entry->result, "failed_step");
    build->target = recipe_setting(job->builder->recipe, job->variant, "target");
    if (!build->target) build->target = g_strdup("@@");
    if (!*step) return find_program(job, build, error);
    build->failure = g_strdup_printf("its step '%s' failed; see %s", step, job->log);
    return true;
}

static bool is_final(const json_t *result) {
    return !json_is_true(json_object_get(result, "provisional"));
}

static bool is_success(const json_t *result) {
    return !json_object_get(result, "failed_step");
}

Build *build_get(const Builder *builder, const Revision *revision, const char *variant,
                 GError **error) {
    g_autofree char *name = build_name(builder, revision->id, variant, error);
    if (!name) return NULL;
    g_autoptr(Build) build = g_new0(Build, 1);
    build->entry =
        cache_acquire(builder->cache, name, builder->retry ? is_success : is_final, error);
    if (!build->entry) return NULL;
    build->was_cached = build->entry->result;

    g_autofree char *tree = g_build_filename(build->entry->folder, "tree", NULL);
    g_autofree char *log = g_build_filename(build->entry->folder, "build.log", NULL);
    BuildJob job = {builder, variant, tree, log};
    bool done = (build->was_cached || make(&job, revision, build->entry, error)) &&
                finish(&job, build, error);
    g_free(job.failed_step);
    g_strfreev(job.environment);
    if (!build->entry->result) file_remove_tree(build->entry->folder);
    cache_trim(builder->cache, builder->cache_limit);
    return done ? g_steal_pointer(&build) : NULL;
}
