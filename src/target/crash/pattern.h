/* Regular expressions over logs, which are bytes in lines. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Declares a LogPattern that is compiled at its first use, by any thread. */
#define PATTERN(name, text) static LogPattern name = {text}

typedef struct {
    const char *text;
    GRegex *regex;
} LogPattern;

/* NULL if `text` is not a valid expression. */
GRegex *pattern_compile(const char *text);
const GRegex *pattern_regex(LogPattern *pattern);

bool pattern_is_in(LogPattern *pattern, const char *text);

/* The first match, or NULL. It points into `text`. */
GMatchInfo *pattern_find(LogPattern *pattern, const char *text);
GMatchInfo *pattern_find_last(const GRegex *regex, const char *text);

/* What the named group matched; NULL if nothing. */
char *pattern_group(const GMatchInfo *match, const char *name);
guint64 pattern_hex_group(const GMatchInfo *match, const char *name);
int pattern_start(const GMatchInfo *match);

char *pattern_replace(LogPattern *pattern, const char *text, const char *replacement);

/* A log as patterns expect it: no NUL, colour or carriage return, and no line of great length. */
char *pattern_subject(const GString *log);
