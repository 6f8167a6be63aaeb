#include "base/json.h"

json_t *json_of_text(const char *text, gssize size) {
    g_autofree char *valid = g_utf8_make_valid(text, size);
    return json_string(valid);
}

json_t *json_of_words(char *const *words) {
    json_t *array = json_array();
    for (; *words; words++) json_array_append_new(array, json_of_text(*words, -1));
    return array;
}

const char *json_text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

GStrv json_to_words(const json_t *array) {
    GStrv words = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));
        words[i] = g_strdup(word ? word : "");
    }
    return words;
}
