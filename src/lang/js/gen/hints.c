/* Engines name a function after the built-in that it implements: Ap_slice, js_string_charCodeAt,
 * duk_bi_string_prototype_char_code_at. So a changed function's name hints at what to call. */
#include "lang/js/gen/dialect.h"

#include <string.h>

/* Of the function's own name, without its parameters. */
static GStrv words_of(const char *function) {
    g_autofree char *name = g_strndup(function, strcspn(function, "(<"));
    return g_regex_split_simple("[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])", name, G_REGEX_RAW, 0);
}

/* The last part of the path of a built-in that these words spell, or NULL. */
static const char *spelt_by(const JsDialect *dialect, char *const *words, guint count) {
    g_autoptr(GString) joined = g_string_new("");
    for (guint i = 0; i < count; i++) g_string_append(joined, words[i]);
    for (guint i = 0; i < dialect->functions->len; i++) {
        const char *path = dialect->functions->pdata[i], *dot = strrchr(path, '.');
        const char *name = dot ? dot + 1 : path;
        if (!g_ascii_strcasecmp(name, joined->str)) return name;
    }
    return NULL;
}

/* The longest name counts, so that char_code_at is not `at`. A class counts only if no method does,
 * since it would just say whose method that is. */
const char *js_dialect_hint(const JsDialect *dialect, const char *function) {
    g_auto(GStrv) words = words_of(function);
    const char *class = NULL;
    for (guint all = g_strv_length(words), count = all; count; count--)
        for (guint first = all - count + 1; first--;) {
            const char *name = spelt_by(dialect, words + first, count);
            if (name && !g_ascii_isupper(*name)) return name;
            if (!class) class = name;
        }
    return class;
}
