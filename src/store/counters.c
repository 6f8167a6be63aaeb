#include "store/counters.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define AFTER_KEY "\x1f"
#define AFTER_VALUE "\x1e"

static void flatten(GString *text, GString *path, const json_t *object, const json_t *earlier) {
    gsize depth = path->len;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        const json_t *before = json_object_get(earlier, key);
        g_string_append(g_string_append(g_string_truncate(path, depth), key), AFTER_KEY);
        if (json_is_object(value))
            flatten(text, path, value, before);
        else if (depth)
            g_string_append_printf(text, "%s%lld" AFTER_VALUE, path->str,
                                   json_integer_value(value) - json_integer_value(before));
    }
}

char *counters_since(const json_t *stats, const json_t *earlier) {
    GString *text = g_string_new("");
    g_autoptr(GString) path = g_string_new("");
    flatten(text, path, stats, earlier);
    return g_string_free(text, FALSE);
}

static json_t *member(json_t *object, const char *key, size_t length, bool is_leaf) {
    json_t *value = json_object_getn(object, key, length);
    if (value) return value;
    value = is_leaf ? json_integer(0) : json_object();
    return json_object_setn_new(object, key, length, value) == 0 ? value : NULL;
}

void counters_add(json_t *stats, const char *counters) {
    for (const char *end; (end = strchr(counters, *AFTER_VALUE)); counters = end + 1) {
        json_t *place = stats;
        const char *key_end = memchr(counters, *AFTER_KEY, end - counters);
        while (key_end) {
            const char *next_end = memchr(key_end + 1, *AFTER_KEY, end - key_end);
            place = member(place, counters, key_end - counters, !next_end);
            counters = key_end + 1;
            key_end = next_end;
        }
        guint64 sum = (guint64)json_integer_value(place) + (guint64)strtoll(counters, NULL, 10);
        json_integer_set(place, (json_int_t)sum);
    }
}
