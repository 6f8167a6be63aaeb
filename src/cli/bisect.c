/* quarrel bisect: the commit, or the installed version, at which a finding came or went. */
#include <string.h>

#include "cli/builder.h"
#include "history/bisect.h"
#include "history/versions.h"
#include "report/markdown.h"
#include "report/writeup.h"

typedef struct {
    Options options;
    BuildOptions how;
    char *good, *bad;
    gboolean fixed;
    GStrv skipped;
    int repeats;

    Store *store;
    Finding *finding;
    Retest retest;
    GStrv versions; /* the rest of the operands */
} BisectOptions;

static void request_clear(BisectOptions *request) {
    options_clear(&request->options);
    build_options_clear(&request->how);
    g_free(request->good);
    g_free(request->bad);
    g_strfreev(request->skipped);
    finding_free(request->finding);
    store_close(request->store);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BisectOptions, request_clear)

static bool read_subject(BisectOptions *request, GError **error) {
    const Options *options = &request->options;
    const char *name = options->operands[0];
    request->retest = (Retest){.command = options->rest,
                               .targets = options->targets,
                               .limits = options->limits,
                               .repeats = MAX(request->repeats, 0)};
    request->versions = options->operands + (options->rest ? 0 : 1);
    if (!cli_has_placeholder(options->targets, "a -t", error) ||
        !cli_has_placeholder(options->rest, "the command", error))
        return false;
    if (options->rest) return true;
    if (strchr(name, '.')) {
        request->retest.file = name;
        return g_file_test(name, G_FILE_TEST_EXISTS) ||
               error_set(error, "there is no file %s", name);
    }
    request->store = store_open(options->output, STORE_UPDATE, report_markdown, error);
    if (request->store) request->finding = store_finding(request->store, name, error);
    request->retest.finding = request->finding;
    return request->finding;
}

static void print_answer(const BisectOptions *request, json_t *marks) {
    if (request->options.json) {
        cli_print_json(marks);
        return;
    }
    const char *name;
    json_t *mark;
    json_object_foreach(marks, name, mark) {
        g_autofree char *line = writeup_change(mark, g_str_equal(name, "fixed"));
        cli_print("%s\n", line);
    }
    if (request->finding)
        cli_print("Noted in %s/findings/%s/report.md\n", request->options.output,
                  request->finding->id);
}

/* Leaves `id` NULL if `name` is. */
static bool resolve(const Source *source, const char *name, char **id, GError **error) {
    g_autoptr(Revision) revision = name ? source_revision(source, name, error) : NULL;
    if (revision) *id = g_strdup(revision->id);
    return revision || !name;
}

static json_t *search_commits(const BisectOptions *request, const Bisection *bisection,
                              GError **error) {
    const Source *source = bisection->builder->source;
    g_autofree char *good = NULL, *bad = NULL, *newest = NULL;
    if (!resolve(source, request->good, &good, error) ||
        !resolve(source, request->bad, &bad, error))
        return NULL;
    bool fixed = request->fixed || (good && bad && source_is_ancestor(source, bad, good));
    Change change = {fixed, fixed ? good : bad, fixed ? bad : good};
    if (!change.new) {
        Sight sight;
        if (!(change.new = newest = bisect_newest(bisection, &sight, error))) return NULL;
        /* Unless the options say which way the change goes, the newest revision does. */
        if (!change.old && !fixed) change.fixed = fixed = sight == SIGHT_ABSENT;
        change.is_new_tested = fixed == (sight == SIGHT_ABSENT);
    }
    const json_t *seen = request->finding ? json_object_get(request->finding->marks, "seen") : NULL;
    if (fixed) change.hint = json_text_at(seen, "revision");
    g_autoptr(json_t) answer = bisect_run(bisection, &change, error);
    if (answer && (!fixed || bisect_is_bounded(answer)))
        return json_pack("{sO}", fixed ? "fixed" : "introduced", answer);
    if (answer)
        error_set(error, "no revision that was tried shows it; name one with --bad, or try "
                         "another --variant");
    return NULL;
}

/* Without --variant, the one in which bot saw the finding. */
static const char *variant_names(const BisectOptions *request) {
    const json_t *seen = request->finding ? json_object_get(request->finding->marks, "seen") : NULL;
    return request->how.variant ? request->how.variant
                                : json_string_value(json_object_get(seen, "variant"));
}

static json_t *bisect_commits(const BisectOptions *request, GError **error) {
    if (request->how.archive) {
        error_set(error, "an archive has no history; give --repo, or list installed versions");
        return NULL;
    }
    g_auto(Builder) builder = {0};
    if (!cli_builder(&builder, &request->how, options_workers(&request->options), error))
        return NULL;
    g_autofree char *variant = recipe_variant(builder.recipe, variant_names(request), error);
    Bisection bisection = {&builder, variant, &request->retest, request->skipped, request->store};
    return variant ? search_commits(request, &bisection, error) : NULL;
}

static ExitStatus bisect(const Command *command, GStrv words, GError **error) {
    g_auto(BisectOptions) request = {0};
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry own[] = {
        {"good", 0, 0, text, &request.good, "A revision without it (default: searched for)", "REV"},
        {"bad", 0, 0, text, &request.bad, "A revision with it (default: the current one)", "REV"},
        {"fixed", 0, 0, G_OPTION_ARG_NONE, &request.fixed, "Look for the commit that fixed it"},
        build_options_skip(&request.skipped),
        {"repeat", 0, 0, G_OPTION_ARG_INT, &request.repeats,
         "Runs before it counts as absent (default: by its flakiness)", "N"},
        {0},
    };
    g_autofree GOptionEntry *entries = build_options_entries(&request.how, own);
    OptionGroups groups =
        OPTIONS_COMMAND | OPTIONS_OUTPUT | OPTIONS_TARGETS | OPTIONS_WORKERS | OPTIONS_JSON;
    if (!options_parse(&request.options, command, groups, entries, words, error) ||
        !options_expect(&request.options, command, !request.options.rest, G_MAXUINT, error) ||
        !read_subject(&request, error))
        return EXIT_TROUBLE;
    g_autoptr(json_t) marks =
        request.versions[0]
            ? versions_compare(&request.retest, request.versions, request.store, cli_note, error)
            : bisect_commits(&request, error);
    if (!marks) return EXIT_TROUBLE;
    print_answer(&request, marks);
    return EXIT_CLEAN;
}

const Command bisect_command = {
    .name = "bisect",
    .operands = "ID|FILE [VERSION...]",
    .summary = "Find the commit or version that introduced a finding, or that fixed it",
    .examples = "  quarrel bisect 3fa9 --repo ~/engine\n"
                "  quarrel bisect crash.js --repo ~/engine --good v1.2 --skip v1.4..v1.5\n"
                "  quarrel bisect 3fa9 python3.11 python3.12 python3.13    oldest first\n"
                "  quarrel bisect -- sh -c '@@ test.js | grep NaN'         @@ is the build\n",
    .run = bisect,
};
