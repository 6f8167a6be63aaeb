/* Fills templates for a real shell's dialect, and runs scripts in that shell. */
#pragma once

#include <glib/gstdio.h>

#include "choice/mutate.h"
#include "lang/js/gen/dialect.h"
#include "unit.h"

/* `command` is a shell with its flags. Returns what the script wrote to both streams. */
static inline char *run_script(const char *command, const char *script) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("quarrel-XXXXXX.js", &path, NULL), NULL);
    g_autofree char *whole = g_strconcat(
        "if (typeof print != 'function') globalThis.print = console.log;\n", script, NULL);
    assert_true(g_file_set_contents(path, whole, -1, NULL));
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *line = g_strjoin(" ", command, quoted, NULL);
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    assert_true(g_spawn_command_line_sync(line, &output, &errors, NULL, NULL));
    g_unlink(path);
    return g_strconcat(output, errors, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsDialect, js_dialect_free)

/* With only these groups on, unless it is NULL. */
static inline JsDialect *probe_dialect(const char *command, const char *only) {
    g_autofree char *probe = js_dialect_probe(NULL, NULL);
    g_autofree char *answer = run_script(command, probe);
    JsDialect *dialect = js_dialect_read(answer);
    assert_non_null(dialect);
    assert_true(js_dialect_select(dialect, NULL, only, NULL));
    return dialect;
}

/* Replays `source` as a mutant, or draws afresh if it is NULL. */
static inline void fill_template(const JsDialect *dialect, JsAim aim, const char *template,
                                 Choices *choices, const Tree *source, Tree *record, Case *test) {
    case_reset(test);
    if (source)
        choices_begin_mutant(choices, source, record);
    else
        choices_begin(choices, NULL, record);
    Generator g = {dialect, grammar_get(), dialect_fit(dialect), aim, choices, test, test->text};
    g.scope.allowed = NEED_SLOPPY | NEED_ONCE | NEED_LOOP |
                      (aim == JS_AIM_ENGINES ? 0 : NEED_LOOSE) |
                      (aim == JS_AIM_CRASHES ? NEED_UNSTABLE : 0);
    js_write(&g, template);
    choices_end(choices);
}

/* Runs `check` after defining `texts`, an array of so many fillings of the template. Every other
 * one comes from a mutated choice tree. */
static inline char *check_fillings(const char *command, const JsDialect *dialect, JsAim aim,
                                   const char *template, unsigned count, const char *check) {
    g_autoptr(Choices) choices = choices_new(rng_new(1, 0));
    g_auto(Tree) record = {0};
    g_auto(Tree) source = {0};
    g_auto(Tree) donor = {0};
    g_auto(Case) test = case_blank();
    Rng rng = rng_new(1, 1);
    g_autoptr(GString) script = g_string_new("var fuel = 100, texts = [\n");
    for (unsigned i = 0; i < count; i++) {
        if (i % 2) {
            tree_copy(&source, &record);
            tree_mutate(&source, donor.count ? &donor : &record, rng_below(&rng, MUTATORS), &rng);
            tree_copy(&donor, &record);
        }
        fill_template(dialect, aim, template, choices, i % 2 ? &source : NULL, &record, &test);
        size_t start = script->len;
        g_string_append(script, test.text->str);
        js_quote(&(Generator){.out = script}, start);
        g_string_append(script, ",\n");
    }
    g_string_append_printf(script, "];\n%s", check);
    return run_script(command, script->str);
}
