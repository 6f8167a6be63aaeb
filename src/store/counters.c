#include "store/counters.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define AFTER_KEY "\x1f"
#define AFTER_NAME "\x1e"

static Counters counters_new(void) {
    return (Counters){g_string_new(""), g_string_new("")};
}

void counters_clear(Counters *counters) {
    g_string_free(counters->names, TRUE);
    g_string_free(counters->values, TRUE);
}

static void append(Counters *counters, const char *name, size_t length, long long value) {
    g_string_append(g_string_append_len(counters->names, name, (gssize)length), AFTER_NAME);
    g_string_append_printf(counters->values, "%lld ", value);
}

static void flatten(Counters *counters, GString *path, const json_t *object,
                    const json_t *earlier) {
    gsize depth = path->len;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        const json_t *before = json_object_get(earlier, key);
        g_string_append(g_string_append(g_string_truncate(path, depth), key), AFTER_KEY);
        if (json_is_object(value))
            flatten(counters, path, value, before);
        else if (depth)
            append(counters, path->str, path->len,
                   json_integer_value(value) - json_integer_value(before));
    }
}

Counters counters_since(const json_t *stats, const json_t *earlier) {
    Counters counters = counters_new();
    g_autoptr(GString) path = g_string_new("");
    flatten(&counters, path, stats, earlier);
    return counters;
}

Counters counters_of_format_1(const char *text) {
    Counters counters = counters_new();
    for (const char *end; (end = strchr(text, *AFTER_NAME)); text = end + 1) {
        const char *last = memrchr(text, *AFTER_KEY, end - text);
        if (last) append(&counters, text, last + 1 - text, strtoll(last + 1, NULL, 10));
    }
    return counters;
}

void counters_sum(GArray *sums, const char *values) {
    for (guint i = 0;; i++) {
        char *end;
        guint64 value = strtoll(values, &end, 10);
        if (end == values) return;
        if (i < sums->len)
            g_array_index(sums, guint64, i) += value;
        else
            g_array_append_val(sums, value);
        values = end;
    }
}

static json_t *member(json_t *object, const char *key, size_t length, bool is_leaf) {
    json_t *value = json_object_getn(object, key, length);
    if (value) return value;
    value = is_leaf ? json_integer(0) : json_object();
    return json_object_setn_new(object, key, length, value) == 0 ? value : NULL;
}

void counters_add(json_t *stats, const char *names, const GArray *sums) {
    const char *end;
    for (guint i = 0; i < sums->len && (end = strchr(names, *AFTER_NAME)); i++, names = end + 1) {
        json_t *place = stats;
        for (const char *key_end; (key_end = memchr(names, *AFTER_KEY, end - names));
             names = key_end + 1)
            place = member(place, names, key_end - names, key_end + 1 == end);
        guint64 sum = (guint64)json_integer_value(place) + g_array_index(sums, guint64, i);
        json_integer_set(place, (json_int_t)sum);
    }
}
