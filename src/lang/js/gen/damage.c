/* Damaged text, as string literals: tokens dropped, repeated, swapped, cut or inserted, productions
 * in the wrong place, and constructs outside the context that they need. */
#include "lang/js/gen/parts.h"
#include "lang/js/syntax/token.h"

enum {
    CONTEXTS = NEED_SLOPPY | NEED_RETURN | NEED_CONTINUE | NEED_BREAK | NEED_YIELD | NEED_AWAIT |
               NEED_ARGUMENTS | NEED_SUPER | NEED_PRIVATE | NEED_MODULE,
};

typedef struct {
    size_t start, end;
} Stretch;

/* Moves the text written from `from` on to where `span` was. */
static void move_into(GString *text, Stretch span, size_t from) {
    g_autofree char *piece = g_strdup(text->str + from);
    g_string_truncate(text, from);
    g_string_erase(text, span.start, span.end - span.start);
    g_string_insert(text, span.start, piece);
}

/* A token, or with `whole` all up to the bracket that closes it; an empty span if there is none. */
static Stretch any_token(Generator *g, size_t start, bool whole) {
    const char *text = g->out->str + start;
    g_autoptr(GArray) tokens = js_tokens(text, g->out->len - start);
    if (!tokens->len) return (Stretch){start, start};
    const JsToken *first = &g_array_index(tokens, JsToken, choice_below(g->choices, tokens->len));
    const JsToken *last = first, *end = &g_array_index(tokens, JsToken, tokens->len - 1);
    for (int depth = 0; whole && last < end; last++) {
        char c = last->kind == TOKEN_PUNCTUATOR ? text[last->start] : ' ';
        if ((depth += !!strchr("([{", c) - !!strchr(")]}", c)) <= 0) break;
    }
    return (Stretch){start + first->start, start + last->end};
}

/* A place between two characters. */
static size_t any_place(Generator *g, Stretch span) {
    size_t at = span.start + choice_below(g->choices, span.end - span.start + 1);
    while (at > span.start && (g->out->str[at] & 0xc0) == 0x80) at--;
    return at;
}

/* Each writes what is to stand in the span, which it may change. */

static void drop(G_GNUC_UNUSED Generator *g, G_GNUC_UNUSED Stretch *span) {}

static void repeat(Generator *g, Stretch *span) {
    g_string_append_len(g->out, g->out->str + span->start, span->end - span->start);
    js_emit(g, " ");
    span->end = span->start;
}

static void cut(Generator *g, Stretch *span) {
    span->start = any_place(g, *span);
}

static void end_early(Generator *g, Stretch *span) {
    *span = (Stretch){any_place(g, *span), g->out->len};
}

static void replace(Generator *g, G_GNUC_UNUSED Stretch *span) {
    js_write(g, " @stray ");
}

static void insert(Generator *g, Stretch *span) {
    js_write(g, " @stray ");
    span->end = span->start;
}

static void odd_space(Generator *g, Stretch *span) {
    static const char *const spaces[] = {"\n",     "\r",     "\v",     "\f",         "\u00a0",
                                         "\u2028", "\u2029", "\ufeff", "\u180e",     "\u200c",
                                         "\u3000", "/*\n*/", "\n-->",  "\U0001d49c", "\1"};
    span->start = span->end = choice_chance(g->choices, 1, 4) ? any_place(g, *span) : span->end;
    js_emit(g, CHOICE_OF(g->choices, spaces));
}

static void wrong_production(Generator *g, G_GNUC_UNUSED Stretch *span) {
    js_write(g, " @production ");
}

static const struct {
    Option option;
    void (*write)(Generator *g, Stretch *span);
    bool whole;
} harms[] = {
    {{"drop", 10}, drop},
    {{"drop brackets", 3}, drop, true},
    {{"repeat", 6}, repeat, true},
    {{"cut", 4}, cut},
    {{"end early", 4}, end_early},
    {{"replace", 14}, replace},
    {{"insert", 14}, insert},
    {{"odd space", 5}, odd_space},
    {{"wrong production", 14}, wrong_production, true},
};
static Menu harm_menu = MENU("harm", harms);

static void harm(Generator *g, size_t start) {
    size_t row = choice_pick(g->choices, &harm_menu, 0), end = g->out->len;
    Stretch span = any_token(g, start, harms[row].whole);
    harms[row].write(g, &span);
    move_into(g->out, span, end);
}

static void damaged(Generator *g, const char *template) {
    size_t start = g->out->len;
    Scope outer = js_enter(g, "block");
    bool misplaced = choice_chance(g->choices, 1, 4);
    g->scope.allowed &= ~(uint64_t)NEED_ONCE;
    if (misplaced) g->scope.allowed |= CONTEXTS;
    js_write(g, template);
    Length length = {!misplaced, 4, 20};
    choice_open(g->choices, node_kind("harms", 0));
    for (unsigned i = 0; choice_open_next(g->choices, node_kind("harm", 0), i, length); i++) {
        harm(g, start);
        choice_close(g->choices);
    }
    choice_close(g->choices);
    js_leave(g, outer);
    js_quote(g, start);
}

void js_damaged_code(Generator *g) {
    damaged(g, "@statement");
}

void js_damaged_parameters(Generator *g) {
    damaged(g, "@params");
}

void js_damaged_json(Generator *g) {
    damaged(g, "@json_text");
}

void js_damaged_pattern(Generator *g) {
    size_t start = g->out->len;
    js_regexp_source(g);
    size_t end = g->out->len, at = any_place(g, (Stretch){start, end});
    Stretch span = {at, at + choice_small(g->choices, end - at + 1)};
    js_write(g, "@stray_in_pattern");
    move_into(g->out, span, end);
    js_quote(g, start);
}

void js_halves(Generator *g) {
    size_t start = g->out->len;
    Scope outer = js_enter(g, "function");
    js_write(g, "@statement @statement");
    js_leave(g, outer);
    size_t middle = any_place(g, (Stretch){start, g->out->len});
    g_autofree char *second = g_strdup(g->out->str + middle);
    g_string_truncate(g->out, middle);
    js_quote(g, start);
    js_emit(g, ", ");
    start = g->out->len;
    js_emit(g, second);
    js_quote(g, start);
}
