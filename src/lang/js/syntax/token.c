/* The tokenizer. Whether a slash divides or opens a regular expression is decided from the token
 * before it, and a literal that is never closed ends with its line. */
#include "lang/js/syntax/token.h"

#include <string.h>

typedef struct {
    const char *text;
    size_t size, at;
    GString *open;  /* a byte for each open bracket: itself, '`' for "${", 'h' for "if (" */
    JsToken before; /* the latest token that is no comment */
    bool after_operand;
} Scanner;

/* `list` has a space on both sides of each word. */
static bool is_listed(const char *list, const char *word, size_t size) {
    for (const char *at = strchr(list + 1, *word); at; at = strchr(at + 1, *word))
        if (at[-1] == ' ' && !strncmp(at, word, size) && at[size] == ' ') return true;
    return false;
}

bool js_is_keyword(const char *word, size_t size) {
    return size > 1 && g_ascii_islower(*word) &&
           is_listed(" await break case catch class const continue debugger default delete do else"
                     " enum export extends false finally for function if import in instanceof let"
                     " new null return static super switch this throw true try typeof var void"
                     " while with yield ",
                     word, size);
}

bool js_token_is(const char *text, const JsToken *token, const char *spelling) {
    size_t size = token->end - token->start;
    return strlen(spelling) == size && !memcmp(text + token->start, spelling, size);
}

static char peek(const Scanner *s, size_t ahead) {
    return s->at + ahead < s->size ? s->text[s->at + ahead] : '\0';
}

static bool skip(Scanner *s, const char *spelling) {
    size_t size = 0;
    for (; spelling[size]; size++)
        if (peek(s, size) != spelling[size]) return false;
    s->at += size;
    return true;
}

static bool at_line_end(const Scanner *s) {
    return s->at >= s->size || peek(s, 0) == '\n' || peek(s, 0) == '\r';
}

static void skip_character(Scanner *s) {
    if (!skip(s, "\\\r\n")) s->at = MIN(s->size, s->at + (peek(s, 0) == '\\' ? 2 : 1));
}

static void skip_name(Scanner *s) {
    while (js_is_name_byte(peek(s, 0))) s->at++;
}

static JsTokenKind scan_string(Scanner *s) {
    char quote[] = {s->text[s->at++], '\0'};
    while (!at_line_end(s) && !skip(s, quote)) skip_character(s);
    return TOKEN_STRING;
}

static JsTokenKind scan_template(Scanner *s) {
    for (s->at++; s->at < s->size && !skip(s, "`"); skip_character(s)) {
        if (!skip(s, "${")) continue;
        g_string_append_c(s->open, '`');
        break;
    }
    return TOKEN_TEMPLATE;
}

static JsTokenKind scan_regexp(Scanner *s) {
    bool in_class = false;
    for (s->at++; !at_line_end(s) && (in_class || !skip(s, "/")); skip_character(s))
        in_class = peek(s, 0) == '[' || (in_class && peek(s, 0) != ']');
    skip_name(s);
    return TOKEN_REGEXP;
}

static JsTokenKind scan_number(Scanner *s) {
    if (!skip(s, "0x") && !skip(s, "0X")) {
        while (g_ascii_isdigit(peek(s, 0)) || peek(s, 0) == '_') s->at++;
        if (skip(s, "."))
            while (g_ascii_isdigit(peek(s, 0)) || peek(s, 0) == '_') s->at++;
        if ((peek(s, 0) | 0x20) == 'e' && (peek(s, 1) == '+' || peek(s, 1) == '-')) s->at += 2;
    }
    skip_name(s);
    return TOKEN_NUMBER;
}

static JsTokenKind scan_punctuator(Scanner *s) {
    static const char *const longest_first[] = {
        ">>>=", "...", "===", "!==", "**=", "<<=", ">>=", ">>>", "&&=", "||=", "?\?=",
        "=>",   "==",  "!=",  "<=",  ">=",  "&&",  "||",  "??",  "++",  "--",  "+=",
        "-=",   "*=",  "/=",  "%=",  "&=",  "|=",  "^=",  "<<",  ">>",  "**",
    };
    if (!g_ascii_isdigit(peek(s, 2)) && skip(s, "?.")) return TOKEN_PUNCTUATOR;
    if (strchr("=<>&|?+-*.", peek(s, 1)))
        for (size_t i = 0; i < G_N_ELEMENTS(longest_first); i++)
            if (skip(s, longest_first[i])) return TOKEN_PUNCTUATOR;
    s->at++;
    return TOKEN_PUNCTUATOR;
}

static char pop_bracket(Scanner *s) {
    if (!s->open->len) return '\0';
    char bracket = s->open->str[s->open->len - 1];
    g_string_truncate(s->open, s->open->len - 1);
    return bracket;
}

static bool opens_line_comment(Scanner *s) {
    bool opens_line =
        !s->before.end || memchr(s->text + s->before.end, '\n', s->at - s->before.end);
    return skip(s, "//") || skip(s, "<!--") || (opens_line && (skip(s, "-->") || skip(s, "#!")));
}

static JsTokenKind scan(Scanner *s) {
    char first = peek(s, 0);
    if (opens_line_comment(s)) {
        while (!at_line_end(s)) s->at++;
        return TOKEN_COMMENT;
    }
    if (skip(s, "/*")) {
        while (s->at < s->size && !skip(s, "*/")) s->at++;
        return TOKEN_COMMENT;
    }
    if (g_ascii_isdigit(first == '.' ? peek(s, 1) : first)) return scan_number(s);
    if (js_is_name_byte(first) || first == '#') {
        s->at++;
        skip_name(s);
        return TOKEN_NAME;
    }
    if (first == '"' || first == '\'') return scan_string(s);
    if (first == '`' || (first == '}' && pop_bracket(s) == '`')) return scan_template(s);
    if (first == '/' && !s->after_operand) return scan_regexp(s);
    return scan_punctuator(s);
}

static bool is_word_among(const Scanner *s, const JsToken *token, const char *list) {
    return token->kind == TOKEN_NAME && token->end > token->start &&
           is_listed(list, s->text + token->start, token->end - token->start);
}

/* Notes the brackets, and says whether a slash after `token` would divide. */
static bool ends_operand(Scanner *s, const JsToken *token) {
    char first = s->text[token->start];
    if (token->kind == TOKEN_TEMPLATE) return s->text[token->end - 1] == '`';
    if (token->kind != TOKEN_PUNCTUATOR)
        return js_token_is(s->text, &s->before, ".") ||
               !is_word_among(s, token,
                              " await case delete do else in instanceof new of return throw typeof"
                              " void yield ");
    if (first == '(' && is_word_among(s, &s->before, " for if while with ")) first = 'h';
    if (first == '(' || first == 'h' || first == '{') g_string_append_c(s->open, first);
    if (first == ')') return pop_bracket(s) != 'h';
    bool steps = js_token_is(s->text, token, "++") || js_token_is(s->text, token, "--");
    return first == ']' || (steps && s->after_operand);
}

GArray *js_tokens(const char *text, size_t size) {
    g_autoptr(GString) open = g_string_new(NULL);
    Scanner s = {.text = text, .size = size, .open = open};
    GArray *tokens = g_array_sized_new(false, false, sizeof(JsToken), size / 4);
    skip(&s, "\xef\xbb\xbf");
    while (s.at < size) {
        if (g_ascii_isspace(text[s.at])) {
            s.at++;
            continue;
        }
        JsToken token = {.start = s.at};
        token.kind = scan(&s);
        token.end = s.at;
        g_array_append_val(tokens, token);
        if (token.kind == TOKEN_COMMENT) continue;
        s.after_operand = ends_operand(&s, &token);
        s.before = token;
    }
    return tokens;
}
