#include "lang/settings.h"

#include <string.h>

#include "base/text.h"
#include "base/words.h"

static const struct {
    const char *word;
    size_t offset;
} switches[] = {
    {"alone", offsetof(CaseSettings, alone)},
    {"module", offsetof(CaseSettings, module)},
    {"in-its-folder", offsetof(CaseSettings, in_its_folder)},
    {"modern", offsetof(CaseSettings, modern)},
    {"fresh", offsetof(CaseSettings, taints)},
    {"classes=open", offsetof(CaseSettings, open_classes)},
};

void case_settings_copy(CaseSettings *to, const CaseSettings *from) {
    CaseSettings copy = *from;
    copy.flags = g_strdupv(from->flags);
    copy.buffers = g_strdup(from->buffers);
    case_settings_clear(to);
    *to = copy;
}

void case_settings_clear(CaseSettings *settings) {
    g_strfreev(settings->flags);
    g_free(settings->buffers);
    *settings = (CaseSettings){0};
}

static void append_word(GString *words, size_t start, const char *name, const char *value) {
    if (!value) return;
    if (words->len > start) g_string_append_c(words, ' ');
    g_string_append(g_string_append(words, name), value);
}

void case_settings_append(const CaseSettings *settings, GString *words) {
    size_t start = words->len;
    append_word(words, start, "encoding=", settings->encoding);
    append_word(words, start, "buffers=", settings->buffers);
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (G_STRUCT_MEMBER(bool, settings, switches[i].offset))
            append_word(words, start, switches[i].word, "");
    for (GStrv flag = settings->flags; flag && *flag; flag++)
        append_word(words, start, "flag=", *flag);
    g_autofree char *index = settings->engine ? g_strdup_printf("%u", settings->engine - 1) : NULL;
    append_word(words, start, "engine=", index);
}

char *case_settings_to_words(const CaseSettings *settings) {
    GString *words = g_string_new("");
    case_settings_append(settings, words);
    return g_string_free(words, FALSE);
}

static void parse_word(CaseSettings *settings, const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        G_STRUCT_MEMBER(bool, settings, switches[i].offset) |= g_str_equal(word, switches[i].word);
    const char *equals = strchr(word, '=');
    if (g_str_has_prefix(word, "flag="))
        words_add(&settings->flags, equals + 1);
    else if (g_str_has_prefix(word, "engine="))
        settings->engine = g_ascii_strtoull(equals + 1, NULL, 10) + 1;
    else if (g_str_has_prefix(word, "encoding="))
        settings->encoding = text_intern(equals + 1);
    else if (g_str_has_prefix(word, "buffers=") && !settings->buffers)
        settings->buffers = g_strdup(equals + 1);
}

void case_settings_parse(CaseSettings *settings, const char *words) {
    case_settings_clear(settings);
    g_auto(GStrv) each = g_strsplit(words ? words : "", " ", 0);
    for (GStrv word = each; *word; word++) parse_word(settings, *word);
}
