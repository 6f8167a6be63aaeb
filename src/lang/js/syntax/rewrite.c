/* Edits of nodes. Where it can, an edit cuts around what stays instead of copying it, so that
 * edits inside that part still apply. */
#include "lang/js/syntax/rewrite.h"

#include "lang/js/syntax/token.h"

#include <string.h>

GPtrArray *js_outermost_first(const JsTree *tree, bool (*matches)(const JsNode *)) {
    /* A counting sort. A node's level is the number of matches at or above it. */
    g_autofree uint32_t *levels = g_new0(uint32_t, tree->count);
    g_autofree uint32_t *ends = g_new0(uint32_t, tree->count + 1);
    for (size_t i = 1; i < tree->count; i++) {
        bool match = matches(&tree->nodes[i]);
        levels[i] = levels[i - tree->nodes[i].up] + match;
        ends[levels[i]] += match;
    }
    for (size_t level = 1; level <= tree->count; level++) ends[level] += ends[level - 1];
    GPtrArray *nodes = g_ptr_array_new();
    g_ptr_array_set_size(nodes, ends[tree->count]);
    for (size_t i = 1; i < tree->count; i++)
        if (levels[i] > levels[i - tree->nodes[i].up])
            nodes->pdata[--ends[levels[i]]] = &tree->nodes[i];
    return nodes;
}

const JsNode *js_unparenthesized(const JsNode *node) {
    while (node->kind == NODE_PARENTHESES && node->size > 1) node++;
    return node;
}

const JsNode *js_parenthesized(const JsNode *node) {
    while (js_parent(node)->kind == NODE_PARENTHESES) node = js_parent(node);
    return node;
}

const JsNode *js_call_of(const JsNode *node) {
    node = js_parenthesized(node);
    if (node->role != ROLE_FUNCTION) return NULL;
    const JsNode *arguments = js_child(js_parent(node), ROLE_ARGUMENTS);
    return arguments && arguments->kind == NODE_ARGUMENTS ? js_parent(node) : NULL;
}

const JsNode *js_last_child(const JsNode *node) {
    const JsNode *last = NULL;
    JS_EACH_CHILD (child, node) last = child;
    return last;
}

bool js_holds_statements(const JsNode *node) {
    return !node->up || node->kind == NODE_BLOCK || node->kind == NODE_CASE ||
           node->kind == NODE_DEFAULT || node->kind == NODE_OTHER;
}

typedef enum {
    BINDS_SEQUENCE,
    BINDS_ASSIGNMENT,
    BINDS_TERNARY,
    BINDS_BINARY, /* and one more for each row of operators */
    BINDS_POWER = BINDS_BINARY + 10,
    BINDS_UNARY,
    BINDS_UPDATE,
    BINDS_BARE_NEW,
    BINDS_PRIMARY,
} Binding;

static Binding binding_of_operator(const JsTree *tree, const JsNode *binary) {
    static const char *const rows[] = {
        " || ?? ",
        " && ",
        " | ",
        " ^ ",
        " & ",
        " == != === !== ",
        " < > <= >= in instanceof ",
        " << >> >>> ",
        " + - ",
        " * / % ",
    };
    const JsNode *left = binary + 1, *right = js_next_sibling(left);
    char word[16] = " ";
    size_t size = 1;
    for (size_t at = left->end; right && at < right->start && size < sizeof word - 2; at++)
        if (!g_ascii_isspace(tree->text->str[at])) word[size++] = tree->text->str[at];
    word[size] = ' ';
    Binding binding = BINDS_BINARY;
    while (binding < BINDS_POWER && !strstr(rows[binding - BINDS_BINARY], word)) binding++;
    return binding;
}

static Binding binding_of(const JsTree *tree, const JsNode *node) {
    switch (node->kind) {
    case NODE_SEQUENCE: return BINDS_SEQUENCE;
    case NODE_ARROW:
    case NODE_YIELD:
    case NODE_ASSIGNMENT:
    case NODE_COMPOUND_ASSIGNMENT: return BINDS_ASSIGNMENT;
    case NODE_TERNARY: return BINDS_TERNARY;
    case NODE_BINARY: return binding_of_operator(tree, node);
    case NODE_UNARY:
    case NODE_AWAIT: return BINDS_UNARY;
    case NODE_UPDATE: return BINDS_UPDATE;
    case NODE_NEW: return js_child(node, ROLE_ARGUMENTS) ? BINDS_PRIMARY : BINDS_BARE_NEW;
    default: return BINDS_PRIMARY;
    }
}

static Binding binding_wanted(const JsTree *tree, const JsNode *place) {
    const JsNode *parent = js_parent(place);
    if (js_is_statement(place)) return BINDS_SEQUENCE;
    switch (parent->kind) {
    case NODE_PARENTHESES:
    case NODE_SUBSTITUTION:
    case NODE_EXPRESSION_STATEMENT:
    case NODE_RETURN:
    case NODE_THROW:
    case NODE_FOR: return BINDS_SEQUENCE;
    case NODE_TERNARY: return place->role == ROLE_CONDITION ? BINDS_BINARY : BINDS_ASSIGNMENT;
    case NODE_BINARY: {
        Binding binding = binding_of_operator(tree, parent);
        if (binding == BINDS_POWER) return place->role == ROLE_LEFT ? BINDS_UPDATE : BINDS_POWER;
        return binding + (place->role == ROLE_RIGHT);
    }
    case NODE_UNARY:
    case NODE_AWAIT: return BINDS_UNARY;
    case NODE_SUBSCRIPT: return place->role == ROLE_INDEX ? BINDS_SEQUENCE : BINDS_PRIMARY;
    case NODE_UPDATE:
    case NODE_HERITAGE:
    case NODE_NEW:
    case NODE_CALL:
    case NODE_MEMBER: return BINDS_PRIMARY;
    default: return BINDS_ASSIGNMENT;
    }
}

bool js_misleads(const char *source, size_t size) {
    static const char *const words[] = {"function", "class", "async function"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        size_t length = strlen(words[i]);
        if (size > length && !memcmp(source, words[i], length) && !js_is_name_byte(source[length]))
            return true;
    }
    return *source == '{';
}

static bool opens_statement(const JsNode *place) {
    while (!js_is_statement(place) && place->up && js_parent(place)->start == place->start)
        place = js_parent(place);
    return js_is_statement(place) || place->role == ROLE_BODY;
}

bool js_needs_parentheses(const JsTree *tree, const JsNode *value, const JsNode *place) {
    if (binding_of(tree, value) < binding_wanted(tree, place)) return true;
    if (value->kind == NODE_NUMBER && place->role == ROLE_OBJECT) return true;
    if (js_is_function(value) && place->role == ROLE_FUNCTION) return true;
    if (place->role == ROLE_CONSTRUCTOR) {
        const JsNode *head = value;
        while (head->kind == NODE_MEMBER || head->kind == NODE_SUBSCRIPT) head++;
        if (head->kind == NODE_CALL) return true;
    }
    return js_misleads(js_source(tree, value), js_length(value)) && opens_statement(place);
}

void js_begin(const Rewrite *r) {
    edits_begin(r->edits);
}

void js_cut(const Rewrite *r, size_t start, size_t end) {
    js_splice(r, start, end, "");
}

static bool would_join(char left, char right) {
    return (js_is_name_byte(left) && js_is_name_byte(right)) ||
           (left == right && (left == '+' || left == '-' || left == '/'));
}

void js_splice(const Rewrite *r, size_t start, size_t end, const char *text) {
    size_t size = strlen(text);
    if (start == end && !size) return;
    char before = start ? r->tree->text->str[start - 1] : ' ', after = r->tree->text->str[end];
    bool space_before = would_join(before, size ? *text : after);
    bool space_after = size && would_join(text[size - 1], after);
    g_autofree char *spaced = NULL;
    if (space_before || space_after)
        text = spaced = g_strconcat(space_before ? " " : "", text, space_after ? " " : "", NULL);
    edits_extend(r->edits, start, end, text, size + space_before + space_after);
}

void js_replace(const Rewrite *r, const JsNode *node, const char *text) {
    js_splice(r, node->start, node->end, text);
}

void js_substitute(const Rewrite *r, const JsNode *place, const JsNode *value, const char *text) {
    g_autoptr(GString) code = g_string_new(text);
    if (!text) g_string_append_len(code, js_source(r->tree, value), js_length(value));
    if (js_needs_parentheses(r->tree, value, place))
        g_string_append_c(g_string_prepend_c(code, '('), ')');
    if (place->kind == NODE_SHORTHAND)
        g_string_prepend_len(g_string_prepend_c(code, ':'), js_source(r->tree, place),
                             js_length(place));
    js_replace(r, place, code->str);
}

void js_hoist(const Rewrite *r, const JsNode *place, const JsNode *value) {
    bool wraps = js_needs_parentheses(r->tree, value, place);
    const char *closing = js_is_statement(place) ? ");" : ")";
    js_splice(r, place->start, value->start, wraps ? "(" : "");
    js_splice(r, value->end, place->end, closing + !wraps);
}

/* With the rest of its line, if that is blank. */
static void cut_line(const Rewrite *r, const JsNode *node) {
    const char *text = r->tree->text->str;
    size_t end = node->end + strspn(text + node->end, " \t\r");
    edits_extend(r->edits, node->start, end + (text[end] == '\n'), "", 0);
}

static void cut_item(const Rewrite *r, const JsNode *item) {
    const JsNode *list = js_parent(item), *previous = item - 1, *next = js_next_sibling(item);
    while (previous != list && js_parent(previous) != list) previous = js_parent(previous);
    if (previous != list)
        js_cut(r, previous->end, item->end);
    else if (next)
        js_cut(r, item->start, next->start);
    else if (js_is_statement(list))
        js_remove(r, list);
    else
        js_cut(r, item->start, list->end - 1);
}

void js_remove(const Rewrite *r, const JsNode *node) {
    const JsNode *parent = js_parent(node);
    if (js_holds_statements(parent) || parent->kind == NODE_CLASS_BODY ||
        parent->kind == NODE_SWITCH_BODY)
        cut_line(r, node);
    else if (js_is_statement(node))
        js_replace(r, node, ";");
    else
        cut_item(r, node);
}

void js_propose(const Rewrite *r, const JsNode *node, const char *text) {
    js_begin(r);
    js_replace(r, node, text);
}

void js_propose_cut(const Rewrite *r, size_t start, size_t end) {
    edits_propose(r->edits, start, end, "", 0);
}
