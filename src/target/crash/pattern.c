#include "target/crash/pattern.h"

#include <string.h>

enum { LINE_LIMIT = 2000 };

GRegex *pattern_compile(const char *text) {
    return g_regex_new(text, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
}

const GRegex *pattern_regex(LogPattern *pattern) {
    if (g_once_init_enter(&pattern->regex))
        g_once_init_leave(&pattern->regex, pattern_compile(pattern->text));
    return pattern->regex;
}

bool pattern_is_in(LogPattern *pattern, const char *text) {
    return text && g_regex_match(pattern_regex(pattern), text, 0, NULL);
}

GMatchInfo *pattern_find(LogPattern *pattern, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern_regex(pattern), text, 0, &match) ? g_steal_pointer(&match) : NULL;
}

GMatchInfo *pattern_find_last(const GRegex *regex, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    int start = -1;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        start = pattern_start(match);
    GMatchInfo *last = NULL;
    if (start >= 0) g_regex_match_full(regex, text, -1, start, 0, &last, NULL);
    return last;
}

char *pattern_group(const GMatchInfo *match, const char *name) {
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

guint64 pattern_hex_group(const GMatchInfo *match, const char *name) {
    g_autofree char *digits = pattern_group(match, name);
    return digits ? g_ascii_strtoull(digits, NULL, 16) : 0;
}

int pattern_start(const GMatchInfo *match) {
    int start = 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    return start;
}

char *pattern_replace(LogPattern *pattern, const char *text, const char *replacement) {
    char *result = g_regex_replace(pattern_regex(pattern), text, -1, 0, replacement, 0, NULL);
    return result ? result : g_strdup(text);
}

char *pattern_subject(const GString *log) {
    GString *subject = g_string_sized_new(log->len);
    size_t column = 0;
    for (const char *at = log->str; at < log->str + log->len; at++) {
        if (*at == '\n') column = 0;
        if (at[0] == '\033' && at[1] == '[')
            at += 2 + strspn(at + 2, "0123456789;");
        else if (*at && *at != '\r' && column++ < LINE_LIMIT)
            g_string_append_c(subject, *at);
    }
    return g_string_free(subject, FALSE);
}
