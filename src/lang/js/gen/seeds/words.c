/* What a test is like, going by the words in it. */
#include "lang/js/gen/seeds/seeds.h"

#include "base/asset.h"
#include "lang/js/syntax/token.h"

/* A set of words for each key of the file. */
static gpointer read_lists(G_GNUC_UNUSED gpointer unused) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_data(file, asset_find("data/js/seeds.ini")->text, -1, 0, NULL);
    g_key_file_set_list_separator(file, ' ');
    GHashTable *lists = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char **keys = g_key_file_get_keys(file, "words", NULL, NULL);
    for (char **key = keys; *key; key++) {
        GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
        g_autofree char **words = g_key_file_get_string_list(file, "words", *key, NULL, NULL);
        for (char **word = words; *word; word++) g_hash_table_add(set, *word);
        g_hash_table_insert(lists, *key, set);
    }
    return lists;
}

const char *seed_next_word(const char *text, const char *end, char word[static WORD_MAX]) {
    for (size_t length = 0; text < end; text += MAX(length, 1)) {
        /* Code in a string may follow an escape at once. */
        if (*text == '\\' && text + 2 < end) text += 2;
        length = 0;
        while (text + length < end && text[length] != '\\' && js_is_name_byte(text[length]))
            length++;
        if (!length || length >= WORD_MAX) continue;
        memcpy(word, text, length);
        word[length] = '\0';
        return text + length;
    }
    return NULL;
}

bool seed_mentions(const char *text, size_t size, const char *list) {
    static GOnce once = G_ONCE_INIT;
    GHashTable *set = g_hash_table_lookup(g_once(&once, read_lists, NULL), list);
    char word[WORD_MAX];
    for (const char *at = text; (at = seed_next_word(at, text + size, word));)
        if (g_hash_table_contains(set, word)) return true;
    return false;
}
