/* Passes over numbers and strings, and over the code that strings hold. */
#include "lang/js/syntax/passes.h"

#include <math.h>
#include <string.h>

#include "base/enclosure.h"

enum { QUOTED_CODE_LEAST = 8 };

/* A count falls by powers of ten only. The very least that makes code hot would be a flaky case. */
static void simplify_number(const Rewrite *r, const JsNode *number) {
    const char *source = js_source(r->tree, number);
    double value = g_ascii_strtod(source, NULL);
    bool is_step = js_parent(number)->role == ROLE_INCREMENT;
    const char *suffix = source[js_length(number) - 1] == 'n' ? "n" : "";
    if (!is_step) js_propose(r, number, "0");
    double steps[] = {1, 2, value > 10 ? pow(10, ceil(log10(value)) - 1) : 10, trunc(value)};
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && value; i++) {
        if (steps[i] > 1e15 || (is_step && !steps[i])) continue;
        g_autofree char *text = g_strdup_printf("%.0f%s", steps[i], suffix);
        js_propose(r, number, text);
    }
    if (value != trunc(value)) js_propose(r, number, "0.5");
}

static bool read_integer(const JsTree *tree, const JsNode *node, gint64 *value) {
    g_autofree char *digits = g_strndup(js_source(tree, node), js_length(node));
    return node->kind == NODE_NUMBER &&
           g_ascii_string_to_signed(digits, 10, 0, G_MAXINT32, value, NULL);
}

static char *fold_integers(gint64 left, char sign, gint64 right) {
    gint64 results[] = {left + right, left - right, left * right,
                        left | right, left & right, left ^ right};
    const char *signs = "+-*|&^", *found = strchr(signs, sign);
    return found && results[found - signs] >= 0
               ? g_strdup_printf("%" G_GINT64_FORMAT, results[found - signs])
               : NULL;
}

static char *fold_strings(const JsTree *tree, const JsNode *left, const JsNode *right) {
    char quote = *js_source(tree, left->kind == NODE_STRING ? left : right);
    g_autoptr(GString) joined = g_string_new_len(&quote, 1);
    for (const JsNode *part = left; part; part = part == left ? right : NULL) {
        bool is_string = part->kind == NODE_STRING && js_length(part) > 1;
        if (is_string ? *js_source(tree, part) != quote : !read_integer(tree, part, &(gint64){0}))
            return NULL;
        g_string_append_len(joined, js_source(tree, part) + is_string,
                            js_length(part) - 2 * is_string);
    }
    return g_strdup_printf("%s%c", joined->str, quote);
}

/* `6 * 7` becomes `42`, and `"a" + 1` becomes `"a1"`. */
static void fold(const Rewrite *r, const JsNode *binary) {
    const JsNode *left = js_child(binary, ROLE_LEFT), *right = js_child(binary, ROLE_RIGHT);
    if (!left || !right || !js_is_primitive(left) || !js_is_primitive(right)) return;
    g_autofree char *sign =
        g_strstrip(g_strndup(r->tree->text->str + left->end, right->start - left->end));
    g_autofree char *result = NULL;
    gint64 a, b;
    if (strlen(sign) != 1) return;
    if (read_integer(r->tree, left, &a) && read_integer(r->tree, right, &b))
        result = fold_integers(a, *sign, b);
    else if (*sign == '+' && (left->kind == NODE_STRING || right->kind == NODE_STRING))
        result = fold_strings(r->tree, left, right);
    if (result) js_propose(r, binary, result);
}

void js_fold_constants(const Rewrite *r) {
    JS_EACH_NODE (node, r->tree->nodes)
        if (node->kind == NODE_BINARY) fold(r, node);
}

void js_simplify_literals(const Rewrite *r) {
    for (const JsNode *node = r->tree->nodes + r->tree->count - 1; node->up; node--) {
        if (node->kind == NODE_NUMBER) {
            simplify_number(r, node);
        } else if (js_is_primitive(node) && js_parent(node)->kind != NODE_EXPRESSION_STATEMENT) {
            if (node->role != ROLE_OBJECT) js_propose(r, node, node->kind == NODE_TRUE ? "1" : "0");
            if (node->kind != NODE_STRING) continue;
            js_propose(r, node, "\"\"");
            js_propose(r, node, "\"a\"");
        }
    }
}

static bool is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}

static void cut_characters(const Rewrite *r, const JsNode *fragment) {
    const char *text = r->tree->text->str;
    for (size_t end = fragment->end, start; end > fragment->start; end = start) {
        for (start = end - 1; start > fragment->start && is_continuation(text[start]);) start--;
        js_propose_cut(r, start, end);
    }
}

json_t *js_enclosures_at(const JsTree *tree, const JsNode *string) {
    const JsNode *sequence = js_parent(string);
    if (string->kind != NODE_STRING || sequence->kind != NODE_SEQUENCE) return NULL;
    return enclosures_of(js_source(tree, sequence), js_length(sequence));
}

static bool ends_enclosed_string(const JsTree *tree, const JsNode *node) {
    if (js_next_sibling(node)) return false;
    g_autoptr(json_t) files = js_enclosures_at(tree, js_parent(node));
    return json_object_size(files) > 0;
}

/* Deletes characters, and whole escapes. A directive or a property's name works only whole. An
 * enclosed file is reduced as code: each try takes new processes, and few of these would parse. */
void js_shorten_strings(const Rewrite *r) {
    for (const JsNode *node = r->tree->nodes + r->tree->count - 1; node->up; node--) {
        if (node->kind != NODE_ESCAPE && node->kind != NODE_STRING_FRAGMENT) continue;
        const JsNode *string = js_parent(node);
        if (ends_enclosed_string(r->tree, node))
            node = string;
        else if (node->kind == NODE_ESCAPE)
            js_propose_cut(r, node->start, node->end);
        else if (js_parent(string)->kind != NODE_EXPRESSION_STATEMENT)
            cut_characters(r, node);
    }
}

/* A string's value, and for each byte of it and its end, the place in the source. */
typedef struct {
    GString *code;
    GArray *places; /* size_t */
} Quoted;

static bool unquote(const JsTree *tree, const JsNode *string, Quoted *quoted) {
    static const char escapes[] = "nrt\\'\"`", meanings[] = "\n\r\t\\'\"`";
    const char *text = tree->text->str;
    size_t at = string->start + 1;
    for (; at < string->end - 1; at++) {
        g_array_append_val(quoted->places, at);
        char byte = text[at];
        if (byte == '\\') {
            const char *escape = memchr(escapes, text[++at], sizeof escapes - 1);
            if (!escape) return false;
            byte = meanings[escape - escapes];
        }
        g_string_append_c(quoted->code, byte);
    }
    g_array_append_val(quoted->places, at);
    return strpbrk(quoted->code->str, "(;=") != NULL;
}

/* `eval("code");` becomes `code`. */
static void unwrap_evaluation(const Rewrite *r, const JsNode *string, const Quoted *quoted) {
    const JsNode *statement = js_parent(string);
    if (statement->kind != NODE_ARGUMENTS) return;
    while (statement->up && !js_is_statement(statement)) statement = js_parent(statement);
    if (statement->kind != NODE_EXPRESSION_STATEMENT) return;
    g_autofree char *code = g_strconcat(quoted->code->str, ";", NULL);
    js_propose(r, statement, code);
}

/* Runs the main passes on a string's value, and carries their proposals over to the source. */
static void reduce_within(const Rewrite *r, const JsTree *tree, const Quoted *quoted) {
    g_autoptr(JsScopes) scopes = js_scopes_new(tree);
    g_auto(Edits) inner = edits_blank();
    Rewrite within = {tree, scopes, &inner};
    js_delete_statements(&within);
    js_unwrap_statements(&within);
    js_extract_expressions(&within);
    js_delete_items(&within);
    js_hoist_expressions(&within);
    js_delete_parameters(&within);
    js_delete_options(&within);
    const size_t *places = (size_t *)quoted->places->data;
    for (size_t i = 0, count; i < edits_count(&inner); i++) {
        js_begin(r);
        for (const Replacement *part = edits_proposal(&inner, i, &count); count--; part++)
            edits_extend(r->edits, places[part->start], places[part->end],
                         inner.bytes->str + part->offset, part->size);
    }
}

static bool may_hold_code(const JsNode *node) {
    if (node->kind != NODE_STRING && node->kind != NODE_TEMPLATE) return false;
    JS_EACH_CHILD (child, node)
        if (child->kind == NODE_SUBSTITUTION) return false;
    return js_length(node) >= QUOTED_CODE_LEAST;
}

void js_reduce_quoted_code(const Rewrite *r) {
    for (const JsNode *node = r->tree->nodes + r->tree->count - 1; node->up; node--) {
        if (!may_hold_code(node)) continue;
        g_autoptr(GString) code = g_string_new(NULL);
        g_autoptr(GArray) places = g_array_new(false, false, sizeof(size_t));
        Quoted quoted = {code, places};
        if (!unquote(r->tree, node, &quoted)) continue;
        g_autoptr(JsTree) tree = js_tree_parse(code->str, code->len);
        if (!tree->has_errors) unwrap_evaluation(r, node, &quoted);
        reduce_within(r, tree, &quoted);
    }
}
