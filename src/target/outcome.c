#include "target/outcome.h"

#include <string.h>

#include "base/text.h"

Outcome outcome_blank(void) {
    return (Outcome){.output = g_string_new(""),
                     .log = g_string_new(""),
                     .edges = g_array_new(FALSE, FALSE, sizeof(guint32))};
}

void outcome_reset(Outcome *outcome) {
    if (outcome->edges->len) g_array_set_size(outcome->edges, 0);
    *outcome = (Outcome){.output = text_recycle(outcome->output),
                         .log = text_recycle(outcome->log),
                         .edges = outcome->edges};
}

void outcome_clear(Outcome *outcome) {
    if (!outcome->output) return;
    g_string_free(outcome->output, TRUE);
    g_string_free(outcome->log, TRUE);
    g_array_unref(outcome->edges);
    *outcome = (Outcome){0};
}

const char *end_name(End end) {
    static const char *const names[] = {
        [END_SKIPPED] = "skipped",
        [END_CLEAN] = "clean",
        [END_THREW] = "threw",
        [END_SYNTAX_ERROR] = "syntax error",
        [END_EXHAUSTED] = "exhausted",
        [END_HUNG] = "hung",
        [END_OUT_OF_MEMORY] = "out of memory",
        [END_DIED] = "died",
    };
    return names[end];
}

/* Indented lines are a stack, which may have a heading, and the message comes before them. */
static char *last_words(const GString *text) {
    g_autofree char *all = g_strchomp(g_strdup(text->str));
    char *newline;
    while ((newline = strrchr(all, '\n')) &&
           (g_ascii_isspace(newline[1]) || g_str_equal(newline, "\nStack:")))
        *newline = '\0';
    return g_strstrip(g_strndup(newline ? newline + 1 : all, 200));
}

/* A host may follow a script's error with the source, a hint or its own version, and in colour. */
static char *last_error(const GString *text) {
    g_autoptr(GRegex) colour = g_regex_new("\\e\\[[\\d;]*m", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(colour, text->str, -1, 0, "", 0, NULL);
    g_autoptr(GRegex) error =
        g_regex_new("(?s:.*)^((?:[\\w.]*(?:Error|Exception)|error|Uncaught)\\b.{0,190})",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_ANCHORED, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(error, plain, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *describe_end(const Outcome *outcome) {
    if (outcome->end == END_HUNG) return g_strdup("gave no answer in time");
    if (outcome->end == END_OUT_OF_MEMORY) return g_strdup("passed the memory cap");
    if (outcome->end == END_EXHAUSTED) return g_strdup("ran out of stack, memory or output");
    if (outcome->end == END_SKIPPED) return g_strdup("was interrupted");
    if (outcome->signal) return g_strdup_printf("died of SIG%s", sigabbrev_np(outcome->signal));
    return g_strdup_printf("exited with status %d", outcome->exit_status);
}

char *outcome_describe(const Outcome *outcome) {
    g_autofree char *end = describe_end(outcome);
    const GString *said = outcome->log->len ? outcome->log : outcome->output;
    g_autofree char *words = outcome->signal ? NULL : last_error(said);
    if (!words) words = last_words(said);
    return g_strconcat(end, *words ? ", saying: " : "", words, NULL);
}
