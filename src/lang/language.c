#include "lang/language.h"

#include <string.h>

#include "lang/js/js.h"
#include "lang/pickle/pickle.h"
#include "lang/pickler/pickler.h"

const Language *const languages[] = {&js_language, &pickle_language, &pickler_language, NULL};

const Language *language_named(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new("");
    for (const Language *const *language = languages; *language; language++) {
        if (g_str_equal((*language)->name, name)) return *language;
        if (names->len) g_string_append(names, language[1] ? ", " : " or ");
        g_string_append(names, (*language)->name);
    }
    error_set(error, "there is no language '%s'; choose %s", name, names->str);
    return NULL;
}

static const Language *language_of_extension(const char *path) {
    g_autofree char *lowered = g_ascii_strdown(path, -1);
    const char *extension = strrchr(lowered, '.');
    for (const Language *const *language = languages; extension && *language; language++)
        if (g_strv_contains((*language)->extensions, extension)) return *language;
    return NULL;
}

/* Checking a case runs it, so the Python programs that lie beside a model are not taken for any.
 * Pickles are saved under every name, and so are known by their content. */
const Language *language_of_file(const char *path) {
    const Language *language = language_of_extension(path);
    if (language == &pickler_language) return pickler_recognizes(path) ? language : NULL;
    return !language && pickle_recognizes(path) ? &pickle_language : language;
}
