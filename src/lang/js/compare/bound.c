#include "lang/js/compare/bound.h"

#include <string.h>

#include "base/text.h"
#include "lang/js/syntax/patch.h"

#define STEP "quarrel$step"

enum { SMALL_MOST = 256, SHORT_SCRIPT = 120 };

/* Without these a large number is only a value, and an engine that stalls on it is at fault. */
static bool has_sizes(const GString *source) {
    return text_mentions(source,
                         "length|Array|Buffer|repeat|pad[SE]|grow|resize|transfer|BigInt|\\dn\\b|"
                         "\\] *[^ =;,)]*=[^=]|defineProp|\\.set\\(|\\b(for|while|function)\\b|=>");
}

static bool is_large_number(const JsTree *tree, const JsNode *node) {
    const char *text = js_source(tree, node);
    char *end;
    double value = g_ascii_strtod(text, &end);
    return value > SMALL_MOST || (end < text + js_length(node) && *end != 'n'); /* 0b1, 1_000 */
}

static bool spells_large_number(const JsTree *tree, const JsNode *node) {
    g_autofree char *text = g_strndup(js_source(tree, node), js_length(node));
    return g_regex_match_simple("^. *(-|[+.0-9]{4}|[0-9.]+e|0[xob]|\\+?Infinity)", text,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool is_any_of(const JsTree *tree, const JsNode *node, const char *const *names) {
    while (*names && !js_node_is(tree, node, *names)) names++;
    return *names;
}

/* These make a large or a negative number out of small ones, and a length wraps around. */
static void bound_operator(Patch *patch, const JsTree *tree, size_t start, size_t end,
                           const char *replacement) {
    const char *text = tree->text->str + start;
    if (strcspn(text, "*/-~") < end - start || memmem(text, end - start, "<<", 2) ||
        memmem(text, end - start, ">>>", 3))
        patch_replace(patch, start, end, replacement);
}

static void bound_size(Patch *patch, const JsTree *tree, const JsNode *node) {
    static const char *const large[] = {"MAX_VALUE",         "MAX_SAFE_INTEGER",
                                        "MIN_SAFE_INTEGER",  "POSITIVE_INFINITY",
                                        "NEGATIVE_INFINITY", NULL};
    static const char *const growing[] = {"pow", "exp", "expm1", "sinh", "cosh", "imul", NULL};
    const JsNode *left = js_child(node, ROLE_LEFT), *right = js_child(node, ROLE_RIGHT);
    const char *small = NULL;
    switch (node->kind) {
    case NODE_NUMBER:
        if (is_large_number(tree, node))
            small = js_source(tree, node)[js_length(node) - 1] == 'n' ? "9n" : "9.0";
        break;
    case NODE_STRING: small = spells_large_number(tree, node) ? "'9'" : NULL; break;
    case NODE_IDENTIFIER: small = js_node_is(tree, node, "Infinity") ? "9.0" : NULL; break;
    case NODE_PROPERTY:
        small = is_any_of(tree, node, large)     ? "length"
                : is_any_of(tree, node, growing) ? "min"
                                                 : NULL;
        break;
    case NODE_UNARY:
        if (node->size > 1) bound_operator(patch, tree, node->start, node[1].start, " ");
        break;
    case NODE_BINARY:
    case NODE_COMPOUND_ASSIGNMENT:
        if (left && right)
            bound_operator(patch, tree, left->end, right->start,
                           node->kind == NODE_BINARY ? " % " : " %= ");
        break;
    default: break;
    }
    if (small) patch_replace(patch, node->start, node->end, small);
}

static void count_step(Patch *patch, const JsNode *body) {
    const JsNode *owner = js_parent(body);
    if (js_is_loop(owner))
        patch_wrap(patch, body, "{ " STEP "(); ", " }");
    else if (js_is_function(owner))
        patch_on_entry(patch, body, STEP "()");
}

GString *js_bound(const GString *source, unsigned steps) {
    g_autoptr(JsTree) tree = js_tree_parse(source->str, source->len);
    g_autoptr(Patch) patch = patch_new();
    bool sized = has_sizes(source);
    JS_EACH_NODE (node, tree->nodes) {
        if (steps && node->role == ROLE_BODY) count_step(patch, node);
        if (sized) bound_size(patch, tree, node);
    }
    GString *bounded = patch_apply(patch, source);
    g_string_append_printf(bounded,
                           "\n;function " STEP "() { if (%u < (" STEP ".count = (" STEP
                           ".count | 0) + 1)) throw 0; }\n",
                           steps);
    return bounded;
}

/* Built-ins can be made to call each other for ever, with no step of the script's in between. */
static bool may_chain_built_ins(const GString *source) {
    return text_mentions(source, "\\b(next|exec|then)\\s*[:=][^=]") ||
           (text_mentions(source, "Proxy") && text_mentions(source, "[gs]etPrototypeOf|__proto__"));
}

bool js_escapes_bounds(const GString *source) {
    g_autoptr(JsTree) tree = js_tree_parse(source->str, source->len);
    return tree->has_errors || may_chain_built_ins(source) ||
           text_mentions(source,
                         "\\b(eval|Function|constructor|import|WebAssembly|wait|Temporal)\\b") ||
           (has_sizes(source) &&
            text_mentions(source, "Date|parse|charCodeAt|codePointAt|get(Big)?(Uint|Int|Float)"));
}

bool js_may_backtrack(const GString *source) {
    g_autoptr(JsTree) tree = js_tree_parse(source->str, source->len);
    bool matches = text_mentions(source, "RegExp|\\.(match|search)");
    JS_EACH_NODE (node, tree->nodes) matches |= node->kind == NODE_REGEXP;
    bool is_tiny = source->len <= SHORT_SCRIPT && !text_mentions(source, "\\{\\d") &&
                   text_mentions(source, "(exec|test)\\(([\"'])[^\"']{0,6}\\2\\)|"
                                         "([\"'])[^\"']{0,6}\\3\\.(match|replace|search|split)");
    return matches && !is_tiny;
}
