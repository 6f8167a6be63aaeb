/* Edits for reduction. They keep to a case's body, since its helpers hold the oracles: with a line
 * cut from those, any case could be made to fail. */
#include "lang/pickler/source.h"
#include "lang/pickler/state.h"

static const char *next_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + (*line != '\0');
}

/* The end of the statement at `line`, with the block that it opens. */
static const char *statement_end(const char *line) {
    const char *end = next_line(line);
    while (*end && strspn(end, " ") > strspn(line, " ")) end = next_line(end);
    return end;
}

/* Proposes the case with `with` in the place of part of its body, and with just the helpers that
 * it then needs. */
static void propose(const GString *text, const char *start, const char *end, const char *with,
                    Edits *edits) {
    const char *body = source_body(text);
    if (body == text->str) {
        edits_propose(edits, start - body, end - body, with, strlen(with));
        return;
    }
    g_autofree char *edited = g_strdup_printf("%.*s%s%s", (int)(start - body), body, with, end);
    g_autoptr(GString) source = g_string_new("");
    source_assemble(edited, source);
    edits_propose(edits, 0, text->len, source->str, source->len);
}

static void delete_statements(const GString *text, Edits *edits) {
    for (const char *line = source_body(text); *line; line = next_line(line))
        if (*line != '\n') propose(text, line, statement_end(line), "", edits);
}

/* The bracket that closes the one before `at`, or the end of the line. */
static const char *closing_bracket(const char *at) {
    for (int depth = 0; *at && *at != '\n'; at++) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (depth < 0) break;
    }
    return at;
}

/* hold([a]) becomes [a]. */
static void unwrap_calls(const GString *text, Edits *edits) {
    for (const char *at = source_body(text); (at = strstr(at, "hold(")); at++) {
        const char *inside = at + strlen("hold("), *closing = closing_bracket(inside);
        g_autofree char *argument = g_strndup(inside, closing - inside);
        if (*closing == ')') propose(text, at, closing + 1, argument, edits);
    }
}

/* So that the passes which know nothing of Python leave it alone. */
static bool is_ours(const GString *text) {
    return source_body(text) != text->str;
}

static void mark_helpers(const GString *text, guint8 *marks) {
    memset(marks, true, source_body(text) - text->str);
}

static const Pass passes[] = {
    {"delete statements", delete_statements},
    {"unwrap calls", unwrap_calls},
    {0},
};

const Syntax pickler_syntax = {passes, is_ours, .mark_opaque = mark_helpers};
