/* quarrel show: one finding in full, or one of the other cases kept for its cause. */
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cli.h"
#include "report/markdown.h"
#include "report/writeup.h"

typedef struct {
    int sample; /* from 1 */
    gboolean original, markdown, bare_case;
} View;

/* Exact bytes go only to a file or a pipe. */
static void print_case(GBytes *text) {
    gsize size;
    const char *bytes = g_bytes_get_data(text, &size);
    if (!size) return;
    if (isatty(STDOUT_FILENO)) {
        g_autofree char *printable = text_printable(bytes, (gssize)size);
        cli_print("%s\n", printable);
    } else {
        fwrite(bytes, size, 1, stdout);
    }
}

static void print_text(const Finding *finding, const View *view, const char *output,
                       unsigned samples) {
    g_autofree char *folder = g_build_filename(output, "findings", finding->id, NULL);
    /* Only the best sample is on disk. */
    g_autofree char *file = view->sample == 1
                                ? g_strconcat(folder, "/case", finding->extension, NULL)
                                : g_strconcat("case", finding->extension, NULL);
    g_autoptr(Writeup) writeup = writeup_new(finding, file);
    writeup_add_tally(writeup, finding);
    writeup_add_fact(writeup, "Files", "%s", folder);
    if (samples > 1)
        writeup_add_fact(writeup, "Sample", "%d of %u; choose with --sample N, save with --case",
                         view->sample, samples);
    g_autofree char *text = writeup_text(writeup);
    cli_print("%s", text);
}

static void print_finding(const Finding *finding, const View *view, const Options *options,
                          unsigned samples) {
    if (view->bare_case || view->original) {
        print_case(view->original ? finding->original : finding->reduced);
    } else if (view->markdown) {
        g_autofree char *page = report_markdown(finding);
        cli_print("%s", page);
    } else if (options->json) {
        g_autoptr(json_t) object = finding_to_json(finding);
        cli_print_json(object);
    } else {
        print_text(finding, view, options->output, samples);
    }
}

static ExitStatus show(const Command *command, GStrv words, GError **error) {
    View view = {.sample = 1};
    const GOptionEntry own[] = {
        {"sample", 0, 0, G_OPTION_ARG_INT, &view.sample, "Another case with the same cause", "N"},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &view.markdown, "Print it as a bug report"},
        {"case", 0, 0, G_OPTION_ARG_NONE, &view.bare_case, "Print only the reduced case"},
        {"original", 0, 0, G_OPTION_ARG_NONE, &view.original, "Print only the case as first met"},
        {0},
    };
    g_auto(Options) options = {0};
    if (!options_parse(&options, command, OPTIONS_OUTPUT | OPTIONS_JSON, own, words, error) ||
        !options_expect(&options, command, 1, 1, error))
        return EXIT_TROUBLE;
    g_autoptr(Store) store = store_open(options.output, STORE_READ, report_markdown, error);
    g_autoptr(GPtrArray) samples = store ? store_samples(store, options.operands[0], error) : NULL;
    if (!samples) return EXIT_TROUBLE;
    if (view.sample < 1 || (guint)view.sample > samples->len) {
        error_set(error, "there is no sample %d; choose one from 1 to %u", view.sample,
                  samples->len);
        return EXIT_TROUBLE;
    }
    print_finding(samples->pdata[view.sample - 1], &view, &options, samples->len);
    return EXIT_CLEAN;
}

const Command show_command = {
    .name = "show",
    .operands = "ID",
    .summary = "Show one finding in full",
    .examples = "  quarrel show 3fa9\n"
                "  quarrel show 3fa9 -o nightly --markdown\n"
                "  quarrel show 3fa9 --sample 2 --case > case.pkl\n",
    .run = show,
};
