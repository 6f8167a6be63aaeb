/* quarrel report: a campaign as one HTML page, or as JUnit XML. */
#include "report/report.h"
#include "base/file.h"
#include "cli/cli.h"
#include "report/markdown.h"

/* Takes `text`, which is NULL after a failure. */
static bool save(GString *text, const char *path, const char *option, GError **error) {
    if (!text) return false;
    g_autoptr(GError) problem = NULL;
    bool saved = file_write(path, text->str, text->len, &problem);
    g_string_free(text, TRUE);
    if (!saved) return error_set(error, "%s; name another file with %s", problem->message, option);
    if (!g_str_has_prefix(path, "/dev/")) cli_print("Wrote %s\n", path);
    return true;
}

static ExitStatus report(const Command *command, GStrv words, GError **error) {
    g_autofree char *html = NULL, *junit = NULL;
    const GOptionEntry own[] = {
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &html, "The page (DIR/report.html)", "FILE"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit, "Write JUnit XML, for a CI server", "FILE"},
        {0},
    };
    g_auto(Options) options = {0};
    if (!options_parse(&options, command, OPTIONS_OUTPUT | OPTIONS_IGNORE | OPTIONS_BLAME, own,
                       words, error) ||
        !options_expect(&options, command, 0, 1, error))
        return EXIT_TROUBLE;
    /* "-o page.html" can mean only one thing. */
    bool names_page = !html && g_str_has_suffix(options.output, ".html");
    if (names_page) html = g_strdup(options.output);
    const char *folder = names_page ? "quarrel-out" : options.output;
    if (options.operands[0]) folder = options.operands[0];
    if (!html && !junit) html = g_build_filename(folder, "report.html", NULL);

    g_autoptr(Store) store = store_open(folder, STORE_READ, report_markdown, error);
    if (!store || !cli_keep_to_blamed(store, options.blame, error)) return EXIT_TROUBLE;
    cli_note_old_ids(options.ignored, store);
    if (html && !save(report_html(store, options.ignored, error), html, "--html", error))
        return EXIT_TROUBLE;
    if (junit && !save(report_junit(store, options.ignored, error), junit, "--junit", error))
        return EXIT_TROUBLE;
    return EXIT_CLEAN;
}

const Command report_command = {
    .name = "report",
    .operands = "[DIR]",
    .summary = "Write an HTML report, or JUnit XML",
    .examples = "  quarrel report\n"
                "  quarrel report nightly --html nightly.html\n"
                "  quarrel report --junit quarrel.xml --ignore accepted.txt\n",
    .run = report,
};
