/* Parsing with tree-sitter. */
#include "lang/js/syntax/tree.h"

#include "lang/js/syntax/token.h"

#include <string.h>
#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_javascript(void);

/* A thread's parser, with the grammar's numbers translated to ours. */
typedef struct {
    TSParser *parser;
    uint8_t *kinds, *roles;
} Parser;

static void parser_free(void *data) {
    Parser *parser = data;
    ts_parser_delete(parser->parser);
    g_free(parser->kinds);
    g_free(parser->roles);
    g_free(parser);
}

static uint8_t index_of(const char *const *names, const char *name) {
    for (uint8_t i = 0; name && names[i]; i++)
        if (g_str_equal(names[i], name)) return i;
    return 0;
}

#define NAME(constant, name) #name,
static const char *const kinds[] = {"", JS_KINDS(NAME) NULL};
static const char *const roles[] = {"", JS_ROLES(NAME) NULL};
#undef NAME

const char *js_kind_name(JsKind kind) {
    return kinds[kind];
}

static Parser *parser_get(void) {
    static GPrivate key = G_PRIVATE_INIT(parser_free);
    Parser *parser = g_private_get(&key);
    if (parser) return parser;

    const TSLanguage *grammar = tree_sitter_javascript();
    uint32_t symbols = ts_language_symbol_count(grammar);
    uint32_t fields = ts_language_field_count(grammar) + 1;
    parser = g_new(Parser, 1);
    *parser = (Parser){ts_parser_new(), g_malloc(symbols), g_malloc(fields)};
    ts_parser_set_language(parser->parser, grammar);
    for (uint32_t i = 0; i < symbols; i++)
        parser->kinds[i] = index_of(kinds, ts_language_symbol_name(grammar, i));
    for (uint32_t i = 0; i < fields; i++)
        parser->roles[i] = index_of(roles, ts_language_field_name_for_id(grammar, i));
    g_private_set(&key, parser);
    return parser;
}

/* The grammar knows neither `using` nor V8's %Natives(), so it is shown look-alikes. */
static void disguise_extensions(GString *source) {
    char *text = source->str;
    if (!memchr(text, '%', source->len) && !memmem(text, source->len, "using", 5)) return;
    g_autoptr(GArray) tokens = js_tokens(text, source->len);
    for (guint i = 0; i + 2 < tokens->len; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (token[1].kind != TOKEN_NAME) continue;
        if (js_token_is(text, token, "using") && js_token_is(text, token + 2, "=")) {
            memcpy(text + token->start, "const", 5); // NOLINT(bugprone-not-null-terminated-result)
            if (i && js_token_is(text, token - 1, "await")) memset(text + token[-1].start, ' ', 5);
        } else if (text[token->start] == '%' && token->start + 1 == token[1].start &&
                   g_ascii_isupper(text[token[1].start]) && js_token_is(text, token + 2, "(")) {
            bool is_remainder =
                i && token[-1].end == token->start && !strchr("([{};,=!", text[token->start - 1]);
            if (!is_remainder) text[token->start] = '_';
        }
    }
}

typedef struct {
    const Parser *parser;
    const JsTree *tree;
    TSTreeCursor cursor;
    GArray *nodes;
    guint open;        /* the node whose children the cursor is among */
    uint32_t code_end; /* of the latest token that is no comment */
} TreeWalk;

/* Copies the cursor's node, unless it is punctuation, a keyword or a comment. True if the cursor
 * has moved on to its first child. */
static bool enter(TreeWalk *walk) {
    TSNode node = ts_tree_cursor_current_node(&walk->cursor);
    bool is_error = ts_node_is_error(node);
    if (!is_error && ts_node_is_extra(node)) return false;
    JsNode copy = {.start = ts_node_start_byte(node), .end = ts_node_end_byte(node), .size = 1};
    if (ts_node_is_named(node)) {
        copy.kind = is_error ? NODE_OTHER : walk->parser->kinds[ts_node_symbol(node)];
        copy.role = walk->parser->roles[ts_tree_cursor_current_field_id(&walk->cursor)];
        copy.up = walk->nodes->len - walk->open;
        g_array_append_val(walk->nodes, copy);
        if (ts_tree_cursor_goto_first_child(&walk->cursor)) {
            walk->open = walk->nodes->len - 1;
            return true;
        }
    }
    walk->code_end = copy.end;
    return false;
}

static bool is_wasm_module(const JsTree *tree, const JsNode *node) {
    static const char magic[] = {0, 'a', 's', 'm'};
    if (node->kind != NODE_ARRAY || node->size <= sizeof magic) return false;
    for (size_t i = 0; i < sizeof magic; i++)
        if (node[1 + i].kind != NODE_NUMBER ||
            g_ascii_strtoll(js_source(tree, node + 1 + i), NULL, 0) != magic[i])
            return false;
    return true;
}

static void leave(TreeWalk *walk) {
    JsNode *node = &g_array_index(walk->nodes, JsNode, walk->open);
    node->size = walk->nodes->len - walk->open;
    node->end = MAX(node->start, walk->code_end); /* without the comments after a statement */
    guint next = walk->open + 1;
    walk->open -= node->up;
    if (!is_wasm_module(walk->tree, node)) return;
    node->is_wasm = true;
    node->size = 1;
    g_array_set_size(walk->nodes, next);
}

static void flatten(const Parser *parser, TSNode root, JsTree *tree) {
    TreeWalk walk = {parser, tree, ts_tree_cursor_new(root),
                     g_array_sized_new(false, false, sizeof(JsNode), tree->text->len / 3)};
    for (bool more = true; more;) {
        if (enter(&walk)) continue;
        while (!(more = ts_tree_cursor_goto_next_sibling(&walk.cursor)) &&
               ts_tree_cursor_goto_parent(&walk.cursor))
            leave(&walk);
    }
    ts_tree_cursor_delete(&walk.cursor);
    tree->count = walk.nodes->len;
    tree->nodes = (JsNode *)g_array_free(walk.nodes, false);
}

JsTree *js_tree_parse(const char *text, size_t size) {
    Parser *parser = parser_get();
    g_autoptr(GString) source = g_string_new_len(text, size);
    disguise_extensions(source);
    TSTree *parsed = ts_parser_parse_string(parser->parser, NULL, source->str, size);
    JsTree *tree = g_new(JsTree, 1);
    tree->text = g_string_new_len(text, size);
    tree->has_errors = ts_node_has_error(ts_tree_root_node(parsed));
    flatten(parser, ts_tree_root_node(parsed), tree);
    ts_tree_delete(parsed);
    return tree;
}

void js_tree_free(JsTree *tree) {
    g_string_free(tree->text, true);
    g_free(tree->nodes);
    g_free(tree);
}

const JsNode *js_child(const JsNode *node, JsRole role) {
    JS_EACH_CHILD (child, node)
        if (child->role == role) return child;
    return NULL;
}

const JsNode *js_first_child(const JsNode *node) {
    return node->size > 1 ? node + 1 : NULL;
}

const JsNode *js_next_sibling(const JsNode *node) {
    const JsNode *parent = js_parent(node);
    return node + node->size < parent + parent->size ? node + node->size : NULL;
}

bool js_node_is(const JsTree *tree, const JsNode *node, const char *spelling) {
    return strlen(spelling) == js_length(node) &&
           !memcmp(js_source(tree, node), spelling, js_length(node));
}

JsSpan js_operator_of(const JsTree *tree, const JsNode *node) {
    const JsNode *first = js_first_child(node), *second = first ? js_next_sibling(first) : NULL;
    if (!first) return (JsSpan){node->start, node->start};
    JsSpan span = first->start > node->start
                      ? (JsSpan){node->start, first->start}
                      : (JsSpan){first->end, second ? second->start : node->end};
    const char *text = tree->text->str;
    while (span.start < span.end && g_ascii_isspace(text[span.start])) span.start++;
    while (span.start < span.end && g_ascii_isspace(text[span.end - 1])) span.end--;
    return span;
}
