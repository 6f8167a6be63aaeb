/* What libFuzzer calls, and what the harnesses share. */
#pragma once

#include "lang/language.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline GString *harness_text(const uint8_t *data, size_t size) {
    return g_string_new_len((const char *)data, (gssize)size);
}

/* A real panel, opened once for each language. */
static inline Panel *harness_panel(bool is_pickle) {
    static Panel *panels[2];
    if (panels[is_pickle]) return panels[is_pickle];
    g_autoptr(GError) error = NULL;
    char *targets[] = {is_pickle ? "/usr/bin/python3" : "js102", NULL};
    panels[is_pickle] = panel_open(language_named(is_pickle ? "pickle" : "js", NULL), targets,
                                   &(Limits){.confined = true}, &error);
    g_assert_no_error(error);
    return panels[is_pickle];
}

/* Runs every pass of a reducer's syntax. Each replacement must lie within the text. */
static inline void harness_propose(const Syntax *syntax, const GString *text) {
    g_auto(Edits) edits = edits_blank();
    for (const Pass *pass = syntax->passes; pass->name; pass++) pass->propose(text, &edits);
    for (guint i = 0; i < edits.replacements->len; i++) {
        Replacement edit = g_array_index(edits.replacements, Replacement, i);
        g_assert(edit.start <= edit.end && edit.end <= text->len);
    }
    g_autoptr(GString) formatted = g_string_new("");
    if (syntax->format) syntax->format(text, formatted);
}
