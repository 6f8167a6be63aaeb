/* quarrel build: one cached build. Standard output gets only its path, for `-t "$(...)"`. */
#include "cli/builder.h"

static void print_build(const Build *build, const Revision *revision, const char *variant,
                        bool json) {
    if (!json) {
        cli_print("%s\n", build->program);
        return;
    }
    g_autoptr(json_t) object = revision_to_json(revision);
    json_object_set_new(object, "variant", json_of_text(variant, -1));
    json_object_set_new(object, "program", json_of_text(build->program, -1));
    json_object_set_new(object, "cached", json_boolean(build->was_cached));
    cli_print_json(object);
}

static bool build_one(const Builder *builder, const char *name, const char *variant, bool json,
                      GError **error) {
    if (name && !builder->source->vcs) return error_set(error, "an archive has no revisions");
    g_autoptr(Revision) revision = source_revision(builder->source, name, error);
    g_autoptr(Build) build = revision ? build_get(builder, revision, variant, error) : NULL;
    if (!build) return false;
    if (!build->program)
        return error_set(error, "%.12s does not build: %s%s", revision->id, build->failure,
                         build->was_cached ? " (remembered; --retry builds it again)" : "");
    print_build(build, revision, variant, json);
    return true;
}

static ExitStatus build(const Command *command, GStrv words, GError **error) {
    gint64 seed = g_random_int();
    const GOptionEntry own[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Decides a random variant", "N"},
        {0},
    };
    g_auto(BuildOptions) how = {0};
    g_autofree GOptionEntry *entries = build_options_entries(&how, own);
    g_auto(Options) options = {0};
    g_auto(Builder) builder = {0};
    if (!options_parse(&options, command, OPTIONS_WORKERS | OPTIONS_JSON, entries, words, error) ||
        !options_expect(&options, command, 0, 1, error) ||
        !cli_builder(&builder, &how, options_workers(&options), error))
        return EXIT_TROUBLE;
    Rng rng = rng_new(seed, 0);
    g_autofree char *variant = cli_variant(&builder, how.variant, &rng, error);
    bool done = variant && build_one(&builder, options.operands[0], variant, options.json, error);
    return done ? EXIT_CLEAN : EXIT_TROUBLE;
}

const Command build_command = {
    .name = "build",
    .operands = "[REVISION]",
    .summary = "Build a target at a revision, or unpack one, and print its path",
    .examples =
        "  quarrel build --repo ~/cpython v3.13.0 --variant debug,asan\n"
        "  quarrel fuzz js -t \"$(quarrel build --repo ~/mujs --program build/release/mujs)\"\n"
        "  quarrel build --archive jsshell.zip --sha256 SHA256SUMS\n",
    .run = build,
};
