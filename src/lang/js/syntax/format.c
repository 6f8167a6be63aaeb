/* The formatter walks the tokens. What goes between two of them follows from the two and from the
 * innermost node around each. Short blocks and objects stay on one line. */
#include "lang/js/syntax/format.h"

#include "lang/js/syntax/rewrite.h"
#include "lang/js/syntax/token.h"

#include <string.h>

enum { INDENT = 2, INDENT_LEVELS_MAX = 24, ONE_LINE_BYTES_MAX = 56 };

/* What happens at a byte of the source. */
enum { STARTS_LINE = 1, INDENTS = 2, OUTDENTS = 4, NEEDS_SEMICOLON = 8 };

typedef struct {
    JsToken token;
    const JsNode *owner;
} Word;

static bool is_simple_statement(const JsNode *node) {
    switch (node->kind) {
    case NODE_EXPRESSION_STATEMENT:
    case NODE_VAR:
    case NODE_LEXICAL:
    case NODE_RETURN:
    case NODE_THROW:
    case NODE_BREAK:
    case NODE_CONTINUE:
    case NODE_DEBUGGER: return true;
    default: return false;
    }
}

/* The length without white space, so that the layout does not depend on the one before. */
static bool is_short(const JsTree *tree, const JsNode *node) {
    size_t size = 0;
    for (size_t at = node->start; at < node->end && size <= ONE_LINE_BYTES_MAX; at++)
        size += !g_ascii_isspace(tree->text->str[at]) && tree->text->str[at] != ';';
    return size <= ONE_LINE_BYTES_MAX;
}

static bool wants_lines(const JsTree *tree, const JsNode *node, bool holds_lines) {
    if (node->size == 1) return false;
    bool has_one_child = node->size == node[1].size + 1;
    switch (node->kind) {
    case NODE_BLOCK:
        return holds_lines || !has_one_child || !is_simple_statement(node + 1) ||
               !is_short(tree, node);
    case NODE_CLASS_BODY: return holds_lines || !has_one_child || !is_short(tree, node);
    case NODE_OBJECT: return holds_lines || !is_short(tree, node);
    case NODE_SWITCH_BODY: return true;
    default: return false;
    }
}

static void mark_case(const JsNode *clause, uint8_t *marks) {
    const JsNode *first = js_child(clause, ROLE_BODY);
    if (!first || !js_next_sibling(first)) return;
    marks[first->start] |= INDENTS;
    marks[clause->end] |= OUTDENTS;
    for (const JsNode *node = first; node; node = js_next_sibling(node))
        marks[node->start] |= STARTS_LINE;
}

/* Children come before their parents, which must know whether they span lines. */
static uint8_t *mark_lines(const JsTree *tree) {
    const char *text = tree->text->str;
    uint8_t *marks = g_malloc0(tree->text->len + 1);
    g_autofree bool *spans_lines = g_new0(bool, tree->count);
    for (size_t i = tree->count; --i;) {
        const JsNode *node = &tree->nodes[i];
        if (node->up == i) marks[node->start] |= STARTS_LINE;
        if (is_simple_statement(node) && text[node->end - 1] != ';')
            marks[node->end] |= NEEDS_SEMICOLON;
        if (node->kind == NODE_CASE || node->kind == NODE_DEFAULT) mark_case(node, marks);
        if (wants_lines(tree, node, spans_lines[i])) {
            spans_lines[i] = true;
            marks[node[1].start] |= INDENTS;
            JS_EACH_CHILD (child, node) marks[child->start] |= STARTS_LINE;
        }
        spans_lines[i - node->up] |= spans_lines[i];
    }
    return marks;
}

static bool is(const JsTree *tree, const Word *word, const char *spelling) {
    return js_token_is(tree->text->str, &word->token, spelling);
}

static bool clings_to_next(const JsTree *tree, const Word *word, const Word *next) {
    const char *text = tree->text->str;
    char last = text[word->token.end - 1];
    if (word->token.kind == TOKEN_TEMPLATE) return last == '{';
    if (word->token.kind != TOKEN_PUNCTUATOR) return false;
    if (word->owner->is_wasm && last == ',') return true;
    if (word->owner->kind == NODE_UNARY || word->owner->kind == NODE_UPDATE)
        return word->token.start == word->owner->start &&
               !(strchr("+-", last) && last == text[next->token.start]);
    if (last == '*') return word->owner->kind == NODE_METHOD;
    return strchr("([.", last) || (last == '{' && is(tree, next, "}"));
}

static bool clings_to_previous(const JsTree *tree, const Word *word, const Word *previous) {
    const JsNode *owner = word->owner;
    char first = tree->text->str[word->token.start];
    if (word->token.kind == TOKEN_TEMPLATE) return first == '}' || owner->role == ROLE_ARGUMENTS;
    if (word->token.kind != TOKEN_PUNCTUATOR) return false;
    switch (first) {
    case '(':
        return owner->kind == NODE_ARGUMENTS ||
               (owner->kind == NODE_PARAMETERS && js_parent(owner) + 1 != owner);
    case '[': return owner->kind == NODE_SUBSCRIPT;
    case '.': return !is(tree, word, "...") && previous->token.kind != TOKEN_NUMBER;
    case ',': return !is(tree, previous, ",");
    case '?': return is(tree, word, "?.");
    case ':': return owner->kind != NODE_TERNARY;
    case '*':
        return owner->kind != NODE_BINARY && owner->kind != NODE_METHOD && is(tree, word, "*");
    case '+':
    case '-': return owner->kind == NODE_UPDATE && word->token.start != owner->start;
    default: return strchr(")];", first);
    }
}

/* Moves on from the last token's node to the innermost one around `token`. */
static const JsNode *find_owner(const JsTree *tree, const JsToken *token, size_t *next,
                                const JsNode *owner) {
    while (*next < tree->count && tree->nodes[*next].start <= token->start)
        owner = &tree->nodes[(*next)++];
    while (owner->up && owner->end < token->end) owner = js_parent(owner);
    return owner;
}

typedef struct {
    const JsTree *tree;
    const uint8_t *marks;
    GString *out;
    unsigned level;
} Layout;

static void separate(Layout *layout, const Word *previous, const Word *word) {
    const JsTree *tree = layout->tree;
    const JsNode *owner = word->owner;
    const char *gap = tree->text->str + previous->token.end;
    size_t gap_size = word->token.start - previous->token.end;
    bool closes = is(tree, word, "}") && owner->size > 1 && layout->marks[owner[1].start] & INDENTS;
    layout->level += !!(layout->marks[word->token.start] & INDENTS) - closes;
    bool near_comment = previous->token.kind == TOKEN_COMMENT || word->token.kind == TOKEN_COMMENT;
    if (closes || layout->marks[word->token.start] & STARTS_LINE ||
        (near_comment && (memchr(gap, '\n', gap_size) || memchr(gap, '\r', gap_size)))) {
        g_string_append_printf(layout->out, "\n%*s", INDENT * MIN(layout->level, INDENT_LEVELS_MAX),
                               "");
    } else if (owner == previous->owner && owner->kind == NODE_IDENTIFIER) { /* %Native */
        g_string_append_len(layout->out, gap, gap_size);
    } else if (!clings_to_next(tree, previous, word) && !clings_to_previous(tree, word, previous)) {
        g_string_append_c(layout->out, ' ');
    }
}

void js_format(const JsTree *tree, GString *formatted) {
    const GString *text = tree->text;
    if (tree->has_errors) {
        g_string_append_len(formatted, text->str, text->len);
        return;
    }
    g_autoptr(GArray) tokens = js_tokens(text->str, text->len);
    g_autofree uint8_t *marks = mark_lines(tree);
    Layout layout = {tree, marks, formatted};
    Word previous = {.owner = tree->nodes};
    size_t next_node = 0;
    for (guint i = 0; i < tokens->len; i++) {
        Word word = {g_array_index(tokens, JsToken, i)};
        word.owner = find_owner(tree, &word.token, &next_node, previous.owner);
        if (i) separate(&layout, &previous, &word);
        g_string_append_len(formatted, text->str + word.token.start,
                            word.token.end - word.token.start);
        if (marks[word.token.end] & NEEDS_SEMICOLON) g_string_append_c(formatted, ';');
        if (marks[word.token.end] & OUTDENTS) layout.level--;
        previous = word;
    }
    if (tokens->len) g_string_append_c(formatted, '\n');
}
