#include "base/words.h"

GStrv words_join(char *const *first, char *const *second) {
    g_autoptr(GStrvBuilder) both = g_strv_builder_new();
    if (first) g_strv_builder_addv(both, (const char **)first);
    if (second) g_strv_builder_addv(both, (const char **)second);
    return g_strv_builder_end(both);
}

GStrv words_without(char *const *words, size_t index) {
    g_autoptr(GStrvBuilder) fewer = g_strv_builder_new();
    for (size_t i = 0; words[i]; i++)
        if (i != index) g_strv_builder_add(fewer, words[i]);
    return g_strv_builder_end(fewer);
}
