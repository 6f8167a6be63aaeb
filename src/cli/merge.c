/* quarrel merge: many output folders into one. */
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cli.h"
#include "report/markdown.h"

/* A wrong name should not leave an empty output folder behind. The output folder itself needs no
 * database, since opening it rebuilds one. */
static bool all_exist(char *const *shards, const char *output, GError **error) {
    for (; *shards; shards++) {
        g_autofree char *database = g_build_filename(*shards, "quarrel.db", NULL);
        if (access(g_str_equal(*shards, output) ? output : database, F_OK) < 0)
            return error_set(error, "there is no campaign in %s; leave it out", *shards);
    }
    return true;
}

static ExitStatus merge(const Command *command, GStrv words, GError **error) {
    g_auto(Options) options = {0};
    if (!options_parse(&options, command, OPTIONS_OUTPUT, NULL, words, error) ||
        !options_expect(&options, command, 1, UINT_MAX, error) ||
        !all_exist(options.operands, options.output, error))
        return EXIT_TROUBLE;
    g_autoptr(Store) store = store_open(options.output, STORE_OWN, report_markdown, error);
    if (!store || !store_merge(store, options.operands, error)) return EXIT_TROUBLE;
    g_autoptr(json_t) stats = store_stats(store, error);
    if (!stats) return EXIT_TROUBLE;

    g_autofree char *next =
        text_shell_line((char *[]){cli_program, "triage", options.output, NULL});
    json_int_t findings = json_integer_value(json_object_get(stats, "findings"));
    json_int_t cases = json_integer_value(json_object_get(stats, "cases"));
    cli_print("%s now holds %lld finding%s from %lld case%s. To list them: %s\n", options.output,
              findings, text_plural(findings), cases, text_plural(cases), next);
    return EXIT_CLEAN;
}

const Command merge_command = {
    .name = "merge",
    .operands = "DIR...",
    .summary = "Combine output folders, counting everything once",
    .examples = "  quarrel merge shards/* -o merged\n",
    .run = merge,
};
