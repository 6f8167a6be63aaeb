#include "base/enclosure.h"

json_t *enclosures_of(const char *text, size_t size) {
    g_autoptr(GRegex) statement = g_regex_new(
        "\"Save as (m\\d+\\.mjs):\",\\s*(\"(?:[^\"\\\\]++|\\\\.)*+\")", G_REGEX_RAW, 0, NULL);
    json_t *files = json_object();
    g_autoptr(GMatchInfo) match = NULL;
    if (size) g_regex_match_full(statement, text, (gssize)size, 0, 0, &match, NULL);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *literal = g_match_info_fetch(match, 2);
        json_t *content = json_loads(literal, JSON_DECODE_ANY, NULL);
        if (content) json_object_set_new(files, name, content);
    }
    return files;
}
