#include "base/words.h"

#include <string.h>

#define BLANK "@@"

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

GStrv words_replace(char *const *words, const char *old, const char *value) {
    GStrv replaced = g_new0(char *, g_strv_length((GStrv)words) + 1);
    for (size_t i = 0; words[i]; i++) {
        GString *word = g_string_new(words[i]);
        g_string_replace(word, old, value, 0);
        replaced[i] = g_string_free(word, FALSE);
    }
    return replaced;
}

static bool has_blank(const char *word) {
    return strstr(word, BLANK) && !(strchr(word, '/') && g_file_test(word, G_FILE_TEST_EXISTS));
}

GStrv words_fill(char *const *words, const char *value) {
    GStrv filled = words_replace(words, BLANK, value ? value : BLANK);
    for (size_t i = 0; words[i]; i++) {
        if (has_blank(words[i])) continue;
        g_free(filled[i]);
        filled[i] = g_strdup(words[i]);
    }
    return filled;
}

bool words_have_blank(char *const *words) {
    for (; *words; words++)
        if (has_blank(*words)) return true;
    return false;
}

void words_append(GStrv *words, char *const *more) {
    g_auto(GStrv) shorter = *words;
    *words = words_join(shorter, more);
}

void words_add(GStrv *words, const char *word) {
    words_append(words, (char *[]){(char *)word, NULL});
}

int words_compare(const void *one, const void *other) {
    return g_strcmp0(*(char *const *)one, *(char *const *)other);
}

bool words_contain(char *const *words, const char *word) {
    return words && g_strv_contains((const char *const *)words, word);
}

char *words_in_prose(char *const *words) {
    GString *prose = g_string_new("");
    for (char *const *word = words; *word; word++) {
        if (word > words) g_string_append(prose, word[1] ? ", " : " and ");
        g_string_append(prose, *word);
    }
    return g_string_free(prose, FALSE);
}

GStrv words_sorted(char *const *words) {
    GStrv sorted = words_join(words, NULL);
    qsort(sorted, g_strv_length(sorted), sizeof *sorted, words_compare);
    return sorted;
}
