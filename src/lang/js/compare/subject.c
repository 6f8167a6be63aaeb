/* A short case is its own best title. A long one is known by the built-ins that it uses. */
#include <string.h>

#include "base/text.h"
#include "base/words.h"
#include "lang/js/compare/describe.h"
#include "lang/js/syntax/token.h"
#include "lang/js/syntax/tree.h"

enum { QUOTED_MAX = 90, NAMES_SHOWN = 3, NAME_MAX_SIZE = 40 };

/* How a generated case prints. */
static bool is_printer(const JsTree *tree, const JsNode *name) {
    return name && (js_node_is(tree, name, "print") || js_node_is(tree, name, "see") ||
                    js_node_is(tree, name, "seeText") || js_node_is(tree, name, "note"));
}

static bool declares_printer(const JsTree *tree, const JsNode *node) {
    return node->kind == NODE_FUNCTION_DECLARATION && is_printer(tree, js_child(node, ROLE_NAME));
}

/* NULL unless there is just one, the printers aside. */
static const JsNode *only_child(const JsTree *tree, const JsNode *parent) {
    const JsNode *only = NULL;
    JS_EACH_CHILD (child, parent) {
        if (declares_printer(tree, child) || child->kind == NODE_EMPTY) continue;
        if (only) return NULL;
        only = child;
    }
    return only;
}

/* The X of `print(X);`, or NULL. */
static const JsNode *printed_expression(const JsTree *tree, const JsNode *statement) {
    if (!statement || statement->kind != NODE_EXPRESSION_STATEMENT) return NULL;
    const JsNode *call = js_first_child(statement);
    if (!call || call->kind != NODE_CALL || !is_printer(tree, js_child(call, ROLE_FUNCTION)))
        return NULL;
    const JsNode *arguments = js_child(call, ROLE_ARGUMENTS);
    return arguments && arguments->kind == NODE_ARGUMENTS ? only_child(tree, arguments) : NULL;
}

static void append_on_one_line(const JsTree *tree, const JsNode *node, GString *line) {
    const char *source = js_source(tree, node);
    g_autoptr(GArray) tokens = js_tokens(source, js_length(node));
    uint32_t end = G_MAXUINT32;
    for (guint i = 0; i < tokens->len && line->len <= QUOTED_MAX; i++) {
        const JsToken *token = &g_array_index(tokens, JsToken, i);
        if (token->kind == TOKEN_COMMENT) continue;
        if (line->len && token->start != end) g_string_append_c(line, ' ');
        g_string_append_len(line, source + token->start, token->end - token->start);
        end = token->end;
    }
}

/* It is cut short, once it is over QUOTED_MAX. */
static GString *on_one_line(const JsTree *tree, const JsNode *block, const JsNode *expression) {
    GString *line = g_string_new("");
    if (expression) append_on_one_line(tree, expression, line);
    JS_EACH_CHILD (statement, block)
        if (!expression && line->len <= QUOTED_MAX && !declares_printer(tree, statement))
            append_on_one_line(tree, statement, line);
    return line;
}

static char *quote(const GString *line) {
    bool is_long = line->len > QUOTED_MAX;
    size_t size = is_long ? QUOTED_MAX / 2 : line->len - g_str_has_suffix(line->str, ";");
    g_autofree char *printable = g_strdelimit(text_printable(line->str, (gssize)size), "\n", ' ');
    return g_strdup_printf("`%s%s`", printable, is_long ? "..." : "");
}

static bool is_name(const JsNode *node) {
    return node->kind == NODE_IDENTIFIER || node->kind == NODE_PROPERTY;
}

static bool defines(const JsNode *name) {
    const JsNode *parent = js_parent(name);
    return name->role == ROLE_NAME || name->role == ROLE_KEY || name->role == ROLE_PARAMETER ||
           parent->kind == NODE_PARAMETERS ||
           (name->role == ROLE_PROPERTY ? parent : name)->role == ROLE_LEFT;
}

static GHashTable *names_defined(const JsTree *tree) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JS_EACH_NODE (node, tree->nodes)
        if (is_name(node) && defines(node))
            g_hash_table_add(names, g_strndup(js_source(tree, node), js_length(node)));
    return names;
}

/* "bind", or for a member of a global, "Reflect.get". NULL for a name that the case defines. */
static char *built_in_at(const JsTree *tree, const JsNode *node, GHashTable *defined) {
    const JsNode *parent = js_parent(node);
    bool has_member = node->kind == NODE_IDENTIFIER && parent->kind == NODE_MEMBER;
    if (!is_name(node) || is_printer(tree, node) || js_length(node) < 3) return NULL;
    g_autofree char *name = g_strndup(js_source(tree, node), js_length(node));
    if (g_hash_table_contains(defined, name)) return NULL;
    const JsNode *whole = has_member ? parent : node;
    if (js_length(whole) > NAME_MAX_SIZE) return NULL;
    return g_strdelimit(text_printable(js_source(tree, whole), (gssize)js_length(whole)), "\n",
                        ' ');
}

static int longest_first(const void *one, const void *other) {
    return (int)strlen(*(char *const *)other) - (int)strlen(*(char *const *)one);
}

/* The longer a name, the more it tells, as a rule. NULL if there is none. */
static char *list_built_ins(const JsTree *tree) {
    g_autoptr(GHashTable) seen = names_defined(tree);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const JsNode *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        char *name = built_in_at(tree, node, seen);
        bool has_member = name && strchr(name, '.');
        if (name && g_hash_table_add(seen, name)) g_ptr_array_add(names, g_strdup(name));
        if (has_member)
            node = js_parent(node) + js_parent(node)->size - 1;
        else if (declares_printer(tree, node))
            node += node->size - 1;
    }
    g_ptr_array_sort(names, longest_first);
    g_ptr_array_set_size(names, (int)MIN(names->len, NAMES_SHOWN));
    if (!names->len) return NULL;
    g_ptr_array_add(names, NULL);
    g_autofree char *list = words_in_prose((char **)names->pdata);
    return g_strconcat("a case with ", list, NULL);
}

CaseSubject js_case_subject(const GString *text, bool sheds_try) {
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    const JsNode *block = tree->nodes, *only = only_child(tree, block);
    if (sheds_try && only && only->kind == NODE_TRY && !js_child(only, ROLE_FINALIZER) &&
        js_child(only, ROLE_BODY))
        only = only_child(tree, block = js_child(only, ROLE_BODY));
    const JsNode *expression = printed_expression(tree, only);
    g_autoptr(GString) line = on_one_line(tree, block, expression);
    char *built_ins = line->len > QUOTED_MAX ? list_built_ins(tree) : NULL;
    return (CaseSubject){built_ins ? built_ins : quote(line), expression && !built_ins};
}
