/* Writes generated cases to files, without running them. */
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "campaign/scheduler.h"
#include "campaign/seeds.h"
#include "cli/cli.h"

enum { DEFAULT_CASES = 100 };

static bool write_cases(const Panel *panel, const Options *options, guint64 count, GError **error) {
    g_autoptr(Scheduler) scheduler = scheduler_new(panel, rng_new(options->campaign.seed, 0));
    g_auto(Derivation) derivation = {0};
    g_auto(Case) test = case_blank();
    for (guint64 i = 0; i < count; i++) {
        if (stop_requested()) return error_set(error, "interrupted");
        scheduler_next(scheduler, &test, &derivation);
        g_autofree char *path = g_strdup_printf("%s/%06" G_GUINT64_FORMAT "%s", options->output, i,
                                                panel->language->extensions[0]);
        if (!file_write(path, test.text->str, test.text->len, error)) return false;
    }
    return true;
}

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Options) options = {0};
    OptionGroups groups = OPTIONS_OUTPUT | OPTIONS_TARGETS | OPTIONS_LANGUAGES | OPTIONS_GENERATE;
    if (!options_parse(&options, command, groups, NULL, words, error) ||
        !options_expect(&options, command, 1, 1, error))
        return EXIT_TROUBLE;
    g_autoptr(Panel) panel = options_open_panel(&options, options.operands[0], error);
    guint64 count = options.campaign.cases ? options.campaign.cases : DEFAULT_CASES;
    SeedCount seeds = {0};
    if (!panel || !panel_prepare(panel, error) ||
        !seeds_load(panel, options.campaign.inputs, &seeds, error) ||
        !file_make_folder(options.output, error) || !write_cases(panel, &options, count, error))
        return EXIT_TROUBLE;
    if (options.campaign.inputs)
        cli_print("drew on %u input%s, and skipped %u\n", seeds.usable, text_plural(seeds.usable),
                  seeds.skipped);
    cli_print("wrote %" G_GUINT64_FORMAT " case%s to %s (seed %" G_GUINT64_FORMAT ")\n", count,
              text_plural(count), options.output, options.campaign.seed);
    return EXIT_CLEAN;
}

const Command gen_command = {
    "gen", "js|pickle|pickler", "Write generated cases, one a file, without running them",
    "  quarrel gen pickle -o cases --cases 1000 --seed 1\n"
    "  quarrel gen js -t duk -o cases          only what Duktape understands\n",
    run};
