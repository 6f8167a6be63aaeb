/* Passes that remove what the grammar leaves optional: items of lists, clauses, keywords, space. */
#include "lang/js/syntax/passes.h"
#include "lang/js/syntax/token.h"

#include <string.h>

static bool is_item(const JsNode *node) {
    switch (js_parent(node)->kind) {
    case NODE_ARGUMENTS:
    case NODE_ARRAY:
    case NODE_OBJECT:
    case NODE_ARRAY_PATTERN:
    case NODE_OBJECT_PATTERN: return true;
    case NODE_SEQUENCE:
    case NODE_VAR:
    case NODE_LEXICAL: return node->size + 1 < js_parent(node)->size;
    default: return node->kind == NODE_SUBSTITUTION;
    }
}

void js_delete_items(const Rewrite *r) {
    g_autoptr(GPtrArray) items = js_outermost_first(r->tree, is_item);
    for (guint i = 0; i < items->len; i++) {
        const JsNode *item = items->pdata[i];
        js_begin(r);
        if (item->kind == NODE_SUBSTITUTION)
            js_cut(r, item->start, item->end);
        else
            js_remove(r, item);
    }
}

static void propose_cut(const Rewrite *r, size_t start, size_t end) {
    js_begin(r);
    js_cut(r, start, end);
}

/* A pattern gives way to a name in it. */
static void flatten_pattern(const Rewrite *r, const JsNode *pattern) {
    JS_EACH_CHILD (child, pattern) {
        const JsNode *part = child->kind == NODE_PAIR_PATTERN ? js_last_child(child) : child;
        propose_cut(r, pattern->start, part->start);
        js_cut(r, part->end, pattern->end);
    }
}

/* `a["b"]` becomes `a.b`, and `{["b"]: 0}` becomes `{b: 0}`. */
static void unquote_key(const Rewrite *r, const JsNode *key, size_t start, size_t end,
                        const char *dot) {
    if (key->kind != NODE_STRING || key->size != 2 || g_ascii_isdigit(*js_source(r->tree, key + 1)))
        return;
    for (size_t at = key[1].start; at < key[1].end; at++)
        if (!js_is_name_byte(r->tree->text->str[at])) return;
    edits_propose(r->edits, start, key[1].start, dot, strlen(dot));
    js_cut(r, key[1].end, end);
}

/* `f.call(a, b)` becomes `f(b)`. */
static void call_directly(const Rewrite *r, const JsNode *member) {
    const JsNode *call = js_call_of(member), *property = js_child(member, ROLE_PROPERTY);
    if (!call || !property || !js_node_is(r->tree, property, "call")) return;
    const JsNode *receiver = js_first_child(js_child(call, ROLE_ARGUMENTS));
    propose_cut(r, member[1].end, member->end);
    if (receiver) js_remove(r, receiver);
}

static void delete_clause(const Rewrite *r, const JsNode *node) {
    const JsNode *first = js_first_child(node), *second = first ? js_next_sibling(first) : NULL;
    switch (node->kind) {
    case NODE_ELSE:
    case NODE_CATCH:
    case NODE_FINALLY:
    case NODE_HERITAGE:
    case NODE_REGEXP_FLAGS: js_propose(r, node, ""); break;
    case NODE_OPTIONAL_CHAIN:
        js_propose(r, node, js_parent(node)->kind == NODE_MEMBER ? "." : "");
        break;
    case NODE_DECLARATOR:
    case NODE_CLASS_FIELD:
    case NODE_DEFAULT_PATTERN:
    case NODE_SHORTHAND_DEFAULT:
        if (second && js_parent(node)->role != ROLE_INITIALIZER)
            propose_cut(r, first->end, node->end);
        break;
    case NODE_RETURN:
    case NODE_YIELD:
    case NODE_BREAK:
    case NODE_CONTINUE:
        if (first) js_propose(r, first, "");
        break;
    case NODE_ARRAY_PATTERN:
    case NODE_OBJECT_PATTERN: flatten_pattern(r, node); break;
    case NODE_COMPOUND_ASSIGNMENT:
        if (second && node->role != ROLE_INCREMENT)
            edits_propose(r->edits, first->end, second->start, "=", 1);
        break;
    case NODE_SUBSCRIPT:
        if (second) unquote_key(r, second, first->end, node->end, ".");
        break;
    case NODE_COMPUTED_KEY:
        if (!first) break;
        unquote_key(r, first, node->start, node->end, "");
        js_propose(r, node, "a");
        break;
    case NODE_MEMBER: call_directly(r, node); break;
    default: break;
    }
}

static bool is_modifier(const char *text, const JsToken *token) {
    static const char *const modifiers[] = {"async", "await", "static", "get", "set", "...", "new"};
    for (size_t i = 0; i < G_N_ELEMENTS(modifiers); i++)
        if (js_token_is(text, token, modifiers[i])) return true;
    char before = text[token[-1].start];
    if (js_token_is(text, token, ",")) return before == ',' || before == '[';
    return js_token_is(text, token, "*") &&
           (js_token_is(text, token - 1, "function") || js_token_is(text, token - 1, "yield") ||
            js_token_is(text, token - 1, "async") || strchr("{};,", before));
}

static void delete_modifiers(const Rewrite *r) {
    const char *text = r->tree->text->str;
    g_autoptr(GArray) tokens = js_tokens(text, r->tree->text->len);
    g_array_prepend_vals(tokens, &(JsToken){0}, 1);
    for (guint i = tokens->len - 1; i; i--) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (is_modifier(text, token)) propose_cut(r, token->start, token->end);
        if (js_token_is(text, token, "const") || js_token_is(text, token, "let"))
            edits_propose(r->edits, token->start, token->end, "var", 3);
    }
}

void js_delete_options(const Rewrite *r) {
    JS_EACH_NODE (node, r->tree->nodes) delete_clause(r, node);
    delete_modifiers(r);
}

static void tidy_space(const Rewrite *r) {
    const GString *text = r->tree->text;
    g_autoptr(GArray) tokens = js_tokens(text->str, text->len);
    size_t end = 0;
    for (guint i = 0; i < tokens->len; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        const char *gap = text->str + end, *newline = memchr(gap, '\n', token->start - end);
        if (token->start - end > 1)
            edits_propose(r->edits, end, token->start, newline ? "\n" : " ", 1);
        if (token->kind == TOKEN_COMMENT) propose_cut(r, token->start, token->end);
        end = token->end;
    }
}

static void tidy_quotes(const Rewrite *r, const JsNode *string) {
    const char *source = js_source(r->tree, string);
    if (*source != '\'' || js_length(string) < 2 || memchr(source, '"', js_length(string))) return;
    edits_propose(r->edits, string->start, string->start + 1, "\"", 1);
    edits_extend(r->edits, string->end - 1, string->end, "\"", 1);
}

static void tidy_parentheses(const Rewrite *r, const JsNode *node) {
    const JsNode *parent = js_parent(node);
    bool is_required =
        js_is_statement(parent) && parent->kind != NODE_FOR &&
        (node->role == ROLE_CONDITION || node->role == ROLE_VALUE || node->role == ROLE_OBJECT);
    if (is_required || node->size == 1 || js_needs_parentheses(r->tree, node + 1, node)) return;
    /* Between operators they help the reader. */
    if (node[1].kind == NODE_BINARY && parent->kind == NODE_BINARY) return;
    js_begin(r);
    js_hoist(r, node, node + 1);
}

static void tidy_braces(const Rewrite *r, const JsNode *block) {
    const JsNode *parent = js_parent(block), *only = block + 1;
    if (!js_is_loop(parent) && parent->kind != NODE_IF && parent->kind != NODE_ELSE) return;
    if (block->size == 1 || block->size != only->size + 1) return;
    if (only->kind != NODE_EXPRESSION_STATEMENT || r->tree->text->str[only->end - 1] != ';') return;
    propose_cut(r, block->start, only->start);
    js_cut(r, only->end, block->end);
}

/* Edits that keep the meaning. */
void js_tidy(const Rewrite *r) {
    JS_EACH_NODE (node, r->tree->nodes) {
        if (node->kind == NODE_STRING) tidy_quotes(r, node);
        if (node->kind == NODE_PARENTHESES) tidy_parentheses(r, node);
        if (node->kind == NODE_BLOCK) tidy_braces(r, node);
    }
    tidy_space(r);
}
