/* The pickler language: a case is a Python program that dumps or loads a graph of objects. */
#include "lang/pickler/pickler.h"

#include "base/file.h"
#include "lang/pickler/source.h"
#include "lang/pickler/state.h"

enum { FILE_LIMIT = 16 << 20 };

static bool open_panel(Panel *panel, GError **error) {
    panel->state = g_new0(PicklerState, 1);
    return pickler_probe_targets(panel, error);
}

static void close_panel(Panel *panel) {
    g_free(panel->state);
}

bool pickler_recognizes(const char *path) {
    g_autofree char *text = file_read_text(path, NULL);
    return text && g_str_has_prefix(text, SOURCE_HEADING);
}

static bool read_case(G_GNUC_UNUSED const Panel *panel, const char *path, GPtrArray *cases,
                      GPtrArray *names, GError **error) {
    g_autofree char *text = file_read_text(path, error);
    if (!text) return false;
    Case *test = case_new();
    g_string_assign(test->text, text);
    test->foreign = true;
    g_ptr_array_add(cases, test);
    g_ptr_array_add(names, g_strdup(path));
    return true;
}

static void encode(G_GNUC_UNUSED const Panel *panel,
                   G_GNUC_UNUSED const Implementation *implementation, const Case *test,
                   G_GNUC_UNUSED RequestKind kind, GString *request) {
    size_t helpers = source_body(test->text) - test->text->str;
    g_string_append_printf(request, "%zu %zu\n", helpers, test->text->len - helpers);
    g_string_append_len(request, test->text->str, (gssize)test->text->len);
}

const Language pickler_language = {
    .name = "pickler",
    .extensions = (const char *const[]){".py", NULL},
    .syntax = &pickler_syntax,
    .batch_size = 32,
    .file_limit = FILE_LIMIT,
    .timeout = G_USEC_PER_SEC,
    .mutants_most = 0.3F,
    .open = open_panel,
    .close = close_panel,
    .diagnose = pickler_diagnose,
    .generate = pickler_generate,
    .read = read_case,
    .encode = encode,
    .compare = pickler_compare,
    .describe = pickler_describe,
};
