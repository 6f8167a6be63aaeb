/* quarrel export: the corpus as plain files, for other tools and for -i. */
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"

typedef struct {
    const char *folder, *extension;
    unsigned count;
    GError *error;
} Export;

/* A case is named after its text, so exporting again, or from another campaign, only adds. */
static void write_case(void *context, G_GNUC_UNUSED GBytes *tree, GBytes *text) {
    Export *export = context;
    if (export->error || (!export->count++ && !file_make_folder(export->folder, &export->error)))
        return;
    size_t size;
    const void *bytes = g_bytes_get_data(text, &size);
    g_autofree char *path = g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x%s", export->folder,
                                            store_corpus_digest(bytes, size), export->extension);
    file_write(path, bytes, size, &export->error);
}

static bool export_corpus(Store *store, const char *folder, GError **error) {
    Export export = {folder};
    for (const Language *const *language = languages; *language; language++) {
        export.extension = (*language)->extensions[0];
        bool read = store_each_corpus(store, (*language)->name, write_case, &export, error);
        g_autoptr(GError) trouble = g_steal_pointer(&export.error);
        if (!read) return false;
        if (trouble) return error_set(error, "%s", trouble->message);
    }
    if (!export.count)
        return error_set(error, "%s has no corpus; fuzz an instrumented build into it first",
                         store_folder(store));
    cli_print("wrote %u case%s to %s\n", export.count, text_plural(export.count), folder);
    return true;
}

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Options) options = {0};
    g_autofree char *folder = NULL;
    const GOptionEntry own[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
                                 "The folder to write to (default: corpus)", "DIR"},
                                {0}};
    if (!options_parse(&options, command, 0, own, words, error) ||
        !options_expect(&options, command, 0, 1, error))
        return EXIT_TROUBLE;
    const char *campaign = options.operands[0] ? options.operands[0] : options.output;
    g_autoptr(Store) store = store_open(campaign, STORE_READ, NULL, error);
    return store && export_corpus(store, folder ? folder : "corpus", error) ? EXIT_CLEAN
                                                                            : EXIT_TROUBLE;
}

const Command export_command = {"export", "[DIR]", "Write a campaign's corpus as plain files",
                                "  quarrel export\n"
                                "  quarrel export nightly -o seeds\n",
                                run};
