/* history/build.c keeps each build in ENTRY/tree, and what went into it in ENTRY/result.json. */
#include "target/provenance.h"

#include <stdlib.h>

#include "target/crash/pattern.h"
#include "target/process.h"

enum { PATIENCE = 10 * G_USEC_PER_SEC };

static json_t *read_result(const char *program) {
    g_autofree char *path = realpath(program, NULL);
    for (char *tree; path && (tree = g_strrstr(path, "/tree/"));) {
        *tree = '\0';
        g_autofree char *file = g_build_filename(path, "result.json", NULL);
        g_autoptr(json_t) result = json_load_file(file, 0, NULL);
        if (*json_text_at(result, "revision")) return g_steal_pointer(&result);
    }
    return NULL;
}

/* Compilers sign a program in its .comment section: "GCC: (Debian 12.2.0-14) 12.2.0". One from
 * Clang has GCC's line too, for the C library's start-up code. */
static char *read_compiler(const char *program) {
    PATTERN(clang, "\\]  (?<it>.*clang version .*)");
    PATTERN(gcc, "\\]  (?<it>GCC: .*)");
    char *const words[] = {"readelf", "-p", ".comment", (char *)program, NULL};
    g_auto(Outcome) outcome = outcome_blank();
    if (!process_run(&(Launch){words}, &(Limits){PATIENCE}, &outcome, NULL)) return NULL;
    g_autoptr(GMatchInfo) match = pattern_find(&clang, outcome.output->str);
    if (!match) match = pattern_find(&gcc, outcome.output->str);
    return match ? pattern_group(match, "it") : NULL;
}

json_t *provenance_of(const char *program) {
    g_autoptr(json_t) result = read_result(program);
    if (!result) return NULL;
    g_autofree char *compiler = read_compiler(program);
    return json_pack("{ss ss so}", "revision", json_text_at(result, "revision"), "variant",
                     json_text_at(result, "variant"), "compiler",
                     json_of_text(compiler ? compiler : "", -1));
}
