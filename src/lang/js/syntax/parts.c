/* What a script is made of: the built-ins, operators, syntax and kinds of value in it. Variables,
 * functions, counting loops and printing are left out, since any harness has those. So
 * `for (var i = 0; i < 9; i++) print("a".slice(-1))` has "slice", "string" and "negative". */
#include <math.h>
#include <string.h>

#include "base/words.h"
#include "lang/js/syntax/passes.h"
#include "lang/js/syntax/token.h"

enum { WORD_SHORTEST = 3 };

static const bool is_scenery[NODE_KINDS] = {
    [NODE_OTHER] = true,
    [NODE_PROGRAM] = true,
    [NODE_DECLARATOR] = true,
    [NODE_ELSE] = true,
    [NODE_CATCH] = true,
    [NODE_ARGUMENTS] = true,
    [NODE_PARAMETERS] = true,
    [NODE_PAIR] = true,
    [NODE_BLOCK] = true,
    [NODE_EXPRESSION_STATEMENT] = true,
    [NODE_VAR] = true,
    [NODE_IF] = true,
    [NODE_FOR] = true,
    [NODE_TRY] = true,
    [NODE_RETURN] = true,
    [NODE_EMPTY] = true,
    [NODE_FUNCTION_DECLARATION] = true,
    [NODE_FUNCTION] = true,
    [NODE_ARROW] = true,
    [NODE_SEQUENCE] = true,
    [NODE_TERNARY] = true,
    [NODE_CALL] = true,
    [NODE_MEMBER] = true,
    [NODE_PARENTHESES] = true,
    [NODE_STRING_FRAGMENT] = true,
    [NODE_ESCAPE] = true,
    [NODE_LEXICAL] = true,
    [NODE_METHOD] = true,
    [NODE_NEW] = true,
    [NODE_SHORTHAND] = true,
    [NODE_REGEXP] = true,
};

/* `arguments` is NULL unless it is called. A missing argument takes a path of its own through a
 * built-in, and a constructor or a namespace says less than what is taken from it. */
static void add_name(Parts *parts, const char *start, size_t size, const JsNode *arguments) {
    g_autofree char *name = g_strndup(start, size);
    g_autofree char *part = g_strconcat(name, arguments && arguments->size == 1 ? "()" : "", NULL);
    words_add(&parts->all, part);
    if (arguments) words_add(&parts->calls, part);
    if (!g_ascii_isupper(*name) && !g_str_equal(name, "length")) words_add(&parts->telling, name);
}

static const JsNode *arguments_of(const JsNode *name) {
    const JsNode *callee = name->role == ROLE_PROPERTY ? js_parent(name) : name;
    const JsNode *call = callee->role == ROLE_CONSTRUCTOR ? js_parent(callee) : js_call_of(callee);
    return call ? js_child(call, ROLE_ARGUMENTS) : NULL;
}

/* Reduction gives a case's own properties names like these. */
static bool is_own_property(const char *name, size_t size) {
    return size == 1 || (size == 2 && g_ascii_isdigit(name[1]));
}

static bool is_printer(const JsTree *tree, const JsNode *node) {
    return js_node_is(tree, node, "print") || js_node_is(tree, node, "console") ||
           js_node_is(tree, js_parent(node), "console.log");
}

static void add_identifier(const JsScopes *scopes, const JsNode *node, Parts *parts) {
    const JsTree *tree = scopes->tree;
    const JsVariable *variable = js_variable_of(scopes, node);
    if (*js_source(tree, node) & 0x80) words_add(&parts->all, "non-ASCII name");
    if ((variable && variable->declaration) || is_printer(tree, node) ||
        is_own_property(js_source(tree, node), js_length(node)) ||
        js_node_is(tree, node, "prototype"))
        return;
    if (js_node_is(tree, node, "NaN") || js_node_is(tree, node, "Infinity"))
        words_add(&parts->all, *js_source(tree, node) == 'N' ? "NaN" : "Infinity");
    else
        add_name(parts, js_source(tree, node), js_length(node), arguments_of(node));
}

static const char *class_of_number(const JsTree *tree, const JsNode *node) {
    if (js_source(tree, node)[js_length(node) - 1] == 'n') return "BigInt";
    double value = g_ascii_strtod(js_source(tree, node), NULL);
    if (value != floor(value)) return "fraction";
    return value >= 0x1p53 ? "huge number" : value >= 0x1p31 - 1 ? "large number" : NULL;
}

/* What the character at `*at` is an example of, or NULL for a digit. Moves past it. */
static char *take_character(const char **at, const char *end) {
    const char *start = (*at)++;
    if (*start & 0x80) return g_strdup("non-ASCII");
    if (*start != '\\' || *at == end) return g_ascii_isdigit(*start) ? NULL : g_strndup(start, 1);
    char letter = *(*at)++;
    size_t digits = letter == 'u' ? 4 : letter == 'x' ? 2 : 0;
    *at = letter == 'u' && **at == '{' ? *at + strcspn(*at, "}") + 1 : *at + digits;
    if (digits ? strspn(start + 2, "0") >= digits : letter == '0') return g_strdup("NUL");
    if (letter == 'u' && strchr("dD{", start[2])) return g_strdup("surrogate");
    return digits ? g_strdup("non-ASCII") : g_strndup(start, 2);
}

/* A word that reduction has left in a string is a name, or code. */
static void add_string(const char *start, const char *end, Parts *parts) {
    words_add(&parts->all, "string");
    for (const char *at = start; at < end;) {
        size_t letters = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z);
        if (letters >= WORD_SHORTEST) add_name(parts, at, letters, NULL);
        at += letters;
        g_autofree char *kind = letters ? NULL : take_character(&at, end);
        g_autofree char *part = kind ? g_strconcat("string ", kind, NULL) : NULL;
        if (part) words_add(&parts->all, part);
    }
}

static void add_operator(const JsTree *tree, const JsNode *node, Parts *parts) {
    JsSpan span = js_operator_of(tree, node);
    /* `+=` counts as `+`. After a syntax error the span may be empty. */
    span.end -= node->kind == NODE_COMPOUND_ASSIGNMENT && span.end > span.start;
    g_autofree char *sign = g_strndup(tree->text->str + span.start, span.end - span.start);
    if (node->kind == NODE_UNARY && *sign == '-' && node[1].kind == NODE_NUMBER)
        words_add(&parts->all, js_node_is(tree, node + 1, "0") ? "-0" : "negative");
    else if (!words_contain((char *[]){"&&", "||", "!", NULL}, sign))
        words_add(&parts->all, sign);
}

bool js_has_hole(const JsTree *tree, const JsNode *array) {
    unsigned allowed = 0; /* commas before the next element */
    uint32_t from = array->start;
    for (const JsNode *element = js_first_child(array);; element = js_next_sibling(element)) {
        unsigned commas = 0;
        for (uint32_t at = from; at < (element ? element->start : array->end); at++)
            commas += tree->text->str[at] == ',';
        if (commas > allowed || !element) return commas > allowed;
        from = element->end;
        allowed = 1;
    }
}

/* Reduction leaves whole functions in a module, so no two are taken for alike. */
static void add_wasm(const JsTree *tree, const JsNode *node, Parts *parts) {
    g_autoptr(GString) bytes = g_string_new("");
    for (const char *at = js_source(tree, node); at < tree->text->str + node->end; at++)
        if (!g_ascii_isspace(*at)) g_string_append_c(bytes, *at);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, bytes->str, -1);
    g_autofree char *part = g_strdup_printf("module %.8s", digest);
    words_add(&parts->all, part);
}

static void add_flags(const char *flags, size_t count, Parts *parts) {
    for (size_t i = 0; i < count; i++) {
        g_autofree char *part = g_strdup_printf("regexp /%c", flags[i]);
        words_add(&parts->all, part);
    }
}

static bool has_match(const JsTree *tree) {
    JS_EACH_NODE (node, tree->nodes)
        if (js_executed_by(tree, node)) return true;
    return false;
}

/* `exec`, `.index` and `[1]` are how every regular expression is shown; see matching.c. */
static bool shows_match(const JsTree *tree, const JsNode *node) {
    if (node->kind == NODE_PROPERTY && js_node_is(tree, node, "exec"))
        return js_executed_by(tree, js_parent(js_parent(node)));
    const JsNode *index = node->kind == NODE_SUBSCRIPT ? js_child(node, ROLE_INDEX) : NULL;
    return (index ? index->kind == NODE_NUMBER : js_node_is(tree, node, "index")) &&
           has_match(tree);
}

/* So are `.length`, `.getTime()` and `typeof`, for any value. But of a built-in they say something
 * themselves. */
static bool shows_value(const JsScopes *scopes, const JsNode *node) {
    const JsNode *observer = node->role == ROLE_PROPERTY ? js_parent(node) : node;
    if (!js_only_shows(scopes->tree, observer)) return false;
    const JsVariable *variable = js_variable_of(scopes, observer + 1);
    return variable ? variable->declaration != NULL : observer[1].kind != NODE_MEMBER;
}

/* A subject has what its pattern asks for. Only a character of another kind says more. */
static void add_subject(const JsTree *tree, const JsNode *subject, const JsNode *regexp,
                        Parts *parts) {
    g_autofree char *pattern = g_strndup(js_source(tree, regexp), js_length(regexp));
    bool is_wide = strstr(pattern, "\\u") || strstr(pattern, "\\x") || !g_str_is_ascii(pattern);
    g_auto(Parts) all = {0};
    add_string(js_source(tree, subject) + 1, tree->text->str + subject->end - 1, &all);
    is_wide |= words_contain(all.all, "string surrogate");
    for (GStrv part = all.all; *part; part++)
        if (g_str_has_prefix(*part, "string ") && strlen(*part) > strlen("string ?") &&
            !(is_wide && g_str_equal(*part, "string non-ASCII")))
            words_add(&parts->all, *part);
}

/* The text of an enclosed file is code. False if `string` belongs to none. */
static bool add_enclosed(const JsTree *tree, const JsNode *string, Parts *parts) {
    g_autoptr(json_t) files = js_enclosures_at(tree, string);
    const json_t *file = json_object_iter_value(json_object_iter(files));
    if (json_object_size(files) != 1) return false;
    g_autoptr(JsTree) inner = js_tree_parse(json_string_value(file), json_string_length(file));
    g_autoptr(JsScopes) scopes = js_scopes_new(inner);
    *parts = js_list_parts(scopes);
    return true;
}

/* Without those of its children. */
static Parts parts_of(const JsScopes *scopes, const JsNode *node) {
    const JsTree *tree = scopes->tree;
    const char *source = js_source(tree, node), *part = NULL;
    const JsNode *regexp = js_executed_by(tree, js_parent(js_parent(node)));
    Parts parts = {0};
    if (shows_match(tree, node) || shows_value(scopes, node)) return parts;
    switch (node->kind) {
    case NODE_IDENTIFIER:
    case NODE_PROPERTY: add_identifier(scopes, node, &parts); break;
    case NODE_NUMBER: part = class_of_number(tree, node); break;
    case NODE_STRING:
        if (regexp)
            add_subject(tree, node, regexp, &parts);
        else if (!add_enclosed(tree, node, &parts))
            add_string(source + 1, source + js_length(node) - 1, &parts);
        break;
    case NODE_LABEL: part = *source & 0x80 ? "non-ASCII name" : js_kind_name(node->kind); break;
    case NODE_TRUE:
    case NODE_FALSE: part = "boolean"; break;
    case NODE_REGEXP_PATTERN:
        part = "regexp";
        js_list_regexp_parts(source, js_length(node), &parts.telling);
        words_append(&parts.all, parts.telling);
        break;
    case NODE_REGEXP_FLAGS: add_flags(source, js_length(node), &parts); break;
    case NODE_ARRAY:
        if (node->is_wasm) add_wasm(tree, node, &parts);
        part = !node->is_wasm && js_has_hole(tree, node) ? "array with holes" : "array";
        if (!g_str_equal(part, "array")) words_add(&parts.telling, part);
        break;
    case NODE_ASSIGNMENT: part = node[1].kind == NODE_IDENTIFIER ? NULL : "assignment"; break;
    case NODE_UNARY:
    case NODE_UPDATE:
    case NODE_BINARY:
    case NODE_COMPOUND_ASSIGNMENT: add_operator(tree, node, &parts); break;
    default: part = is_scenery[node->kind] ? NULL : js_kind_name(node->kind);
    }
    if (part) words_add(&parts.all, part);
    return parts;
}

bool js_has_parts(const JsScopes *scopes, const JsNode *root) {
    JS_EACH_NODE (node, root) {
        g_auto(Parts) parts = parts_of(scopes, node);
        if (parts.all) return true;
    }
    return false;
}

static unsigned count_distinctive(char *const *parts) {
    static char *const bland[] = {"array", "length", "object", "regexp", "string", "typeof", NULL};
    unsigned count = 0;
    for (; parts && *parts; parts++) count += !words_contain(bland, *parts);
    return count;
}

static void add_new(GStrv *set, char *const *words) {
    for (; words && *words; words++)
        if (!words_contain(*set, *words)) words_add(set, *words);
}

Parts js_list_parts(const JsScopes *scopes) {
    g_auto(Parts) all = {0};
    const JsNode *root = scopes->tree->nodes;
    for (const JsNode *node = root; node < root + root->size; node++) {
        if (js_counts_turns(node)) {
            node += node->size - 1;
            continue;
        }
        g_auto(Parts) parts = parts_of(scopes, node);
        add_new(&all.all, parts.all);
        add_new(&all.calls, parts.calls);
        add_new(&all.telling, parts.telling);
    }
    return (Parts){words_sorted(all.all), words_sorted(all.calls), words_sorted(all.telling),
                   count_distinctive(all.all)};
}

/* The operation that a node belongs to: the whole call for the name of a method. */
static const JsNode *operation_of(const JsNode *node) {
    while (node->up && !js_is_statement(node) &&
           (!js_is_expression(node) || js_is_target(node) || node->role == ROLE_FUNCTION ||
            node->role == ROLE_CONSTRUCTOR))
        node = js_parent(node);
    return node;
}

void js_propose_without(const Rewrite *r, const char *part) {
    const JsNode *root = r->tree->nodes;
    js_begin(r);
    g_autoptr(GPtrArray) doomed = g_ptr_array_new(); /* of which none holds another */
    for (const JsNode *node = root; node < root + root->size; node++) {
        if (js_counts_turns(node)) {
            node += node->size - 1;
            continue;
        }
        g_auto(Parts) parts = parts_of(r->scopes, node);
        if (!words_contain(parts.all, part)) continue;
        const JsNode *operation = operation_of(node);
        while (doomed->len && js_contains(operation, doomed->pdata[doomed->len - 1]))
            g_ptr_array_set_size(doomed, (int)doomed->len - 1);
        if (!doomed->len || !js_contains(doomed->pdata[doomed->len - 1], operation))
            g_ptr_array_add(doomed, (void *)operation);
    }
    for (guint i = 0; i < doomed->len; i++)
        js_replace(r, doomed->pdata[i], js_is_expression(doomed->pdata[i]) ? "(0)" : ";");
}
