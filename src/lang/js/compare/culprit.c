/* Whatever is left in a reduced case is needed, but most of it only sets the scene or shows the
 * result. The culprit is the most telling thing there: rare syntax before a built-in, a built-in
 * before the everyday ones, and those before an operator. Of equals, the one that runs first. */
#include <string.h>

#include "base/text.h"
#include "lang/js/compare/compare.h"
#include "lang/js/syntax/tree.h"

typedef enum { NOTHING, SCAFFOLD, OPERATOR, EVERYDAY, COMMON, BUILT_IN, RARE } Weight;

/* Between tiers the fault lies in what runs often, not in what prepares it. */
enum { HOT_BONUS = 2 };

enum { NODES_READ = 3000 }; /* a user's file comes unreduced */

typedef struct {
    const char *name; /* interned or constant */
    Weight weight;
} Clue;

typedef struct {
    const char *pattern; /* of the whole name */
    Clue clue;           /* without a name, it keeps its own */
} Naming;

typedef struct {
    const JsTree *tree;
    GHashTable *own_names;
    bool across_engines;
} Reading;

/* Built-ins that share their code count as one. Any that is not here is a BUILT_IN. */
static const Naming built_ins[] = {
    {".|v\\d+|print|see|note|assert\\w*|prototype|Math|JSON|Reflect|Error|NaN|"
     "Infinity|value|done|Symbol|Atomics|exports|Instance|Module|noDFG|noInline",
     {NULL, NOTHING}},
    {"length|name|String|Object|Array|Function|toString|valueOf|call|isArray|next|[A-Z]\\w*Error",
     {NULL, OPERATOR}},
    {"create|join|push|apply|bind|Number|Boolean|Date|hasOwnProperty|constructor|getTime|RegExp|"
     "ArrayBuffer|buffer|Map|Set|test|exec|charCodeAt|map|forEach|from|fill|iterator|eval",
     {NULL, EVERYDAY}},
    {"(Big)?(Int|Uint|Float)\\d+(Clamped)?Array", {"typed arrays", EVERYDAY}},
    {"get(UTC)?(FullYear|Month|Date|Day|Hours|Minutes|Seconds|Milliseconds)", {"Date", EVERYDAY}},
    {"keys|getOwnPropertyNames|values|entries", {"own keys", COMMON}},
    {"definePropert(y|ies)|__define[GS]etter__", {"defineProperty", COMMON}},
    {"setPrototypeOf|__proto__", {"setPrototypeOf", COMMON}},
    {"freeze|seal|preventExtensions", {"freezing", COMMON}},
    {"getOwnPropertyDescriptors?|getPrototypeOf|stringify|lastIndex|Proxy|DataView",
     {NULL, COMMON}},
    {"is(Frozen|Sealed|Extensible)", {"isFrozen", BUILT_IN}},
    {"set(UTC)?(FullYear|Month|Date|Hours|Minutes|Seconds|Milliseconds)",
     {"Date setters", BUILT_IN}},
    {"[gs]et(Big)?(Int|Uint|Float)\\d+", {"DataView", BUILT_IN}},
    {"(en|de)codeURI(Component)?", {"URI functions", BUILT_IN}},
    {"to(Lower|Upper)Case", {"case conversion", BUILT_IN}},
    {"anchor|link|fontcolor|fontsize", {"HTML methods", BUILT_IN}},
    {"some|every", {"some and every", BUILT_IN}},
    {"Atomics\\.(?!isLockFree).*", {"Atomics", BUILT_IN}},
    {"M(IN|AX)_VALUE", {"long numbers", COMMON}},
    {"is", {"Object.is", BUILT_IN}},
    {"trim\\w*", {"trim", BUILT_IN}},
    {"reduce(Right)?", {"reduce", BUILT_IN}},
    {"min|max", {"min and max", BUILT_IN}},
    {"as(Int|Uint)N", {"asIntN", BUILT_IN}},
    {"arguments|WebAssembly", {NULL, RARE}},
    {0}};

/* What a pattern that could not be made plainer still has in it. */
static const Naming patterns[] = {{".*\\\\[1-9k].*", {"regexp back-references", RARE}},
                                  {".*\\(\\?<?[=!].*", {"regexp lookaround", RARE}},
                                  {".*\\)[*+?{].*", {"regexp repeated groups", RARE}},
                                  {".*\\[(?!\\^ -~).*", {"regexp classes", RARE}},
                                  {".*\\\\.*", {"regexp escapes", RARE}},
                                  {".*\\{.*", {"regexp counts", RARE}},
                                  {".*", {"RegExp", EVERYDAY}},
                                  {0}};

static const Naming literals[] = {
    {".([-+]\\d{6}|\\d{4}-\\d\\d).*", {"date strings", RARE}},
    {".*use asm.*", {"asm.js", RARE}},
    {".*use strict.*", {"strict mode", EVERYDAY}},
    {".*(\\\\u[dD][89a-fA-F]|\\\\u\\{|[\\x{10000}-\\x{10FFFF}]).*", {"surrogates", RARE}},
    {".*\\\\(0|x00|u0000).*", {"NUL in strings", COMMON}},
    {".*", {NULL, NOTHING}},
    {0}};

static const Naming numbers[] = {
    {"\\w+n", {"BigInt", EVERYDAY}},
    {"[\\d.]+e[-+]?\\d+|\\d{17,}|\\d*\\.\\d{12,}", {"long numbers", COMMON}},
    {".*", {NULL, NOTHING}},
    {0}};

static const Naming operators[] = {{"delete|instanceof|in", {NULL, EVERYDAY}},
                                   {"\\+\\+|--", {"++ and --", OPERATOR}},
                                   {"<|<=|>|>=", {"ordering", OPERATOR}},
                                   {"==|!=", {"==", OPERATOR}},
                                   {"===|!==|!|&&|\\|\\||=|typeof|void|\\+=?", {NULL, SCAFFOLD}},
                                   {".*", {NULL, OPERATOR}},
                                   {0}};

static const Clue syntax[NODE_KINDS] = {
    [NODE_SUPER] = {"super", RARE},
    [NODE_PRIVATE_NAME] = {"private names", RARE},
    [NODE_META_PROPERTY] = {"new.target", RARE},
    [NODE_STATIC_BLOCK] = {"static blocks", RARE},
    [NODE_CLASS_FIELD] = {"class fields", BUILT_IN},
    [NODE_REST_PATTERN] = {"rest", BUILT_IN},
    [NODE_SPREAD] = {"spread", BUILT_IN},
    [NODE_WITH] = {"with", COMMON},
    [NODE_FINALLY] = {"finally", COMMON},
    [NODE_YIELD] = {"generators", COMMON},
    [NODE_AWAIT] = {"await", COMMON},
    [NODE_FOR_IN] = {"for-in and for-of", COMMON},
    [NODE_SWITCH] = {"switch", COMMON},
    [NODE_LABELED] = {"labels", COMMON},
    [NODE_OPTIONAL_CHAIN] = {"optional chains", COMMON},
    [NODE_ARRAY_PATTERN] = {"destructuring", COMMON},
    [NODE_OBJECT_PATTERN] = {"destructuring", COMMON},
    [NODE_TEMPLATE] = {"templates", EVERYDAY},
    [NODE_CLASS_BODY] = {"classes", EVERYDAY},
    [NODE_COMPUTED_KEY] = {"computed keys", EVERYDAY},
    [NODE_METHOD] = {"accessors and methods", EVERYDAY},
    [NODE_LEXICAL] = {"let and const", OPERATOR},
    [NODE_SUBSCRIPT] = {"elements", OPERATOR},
    [NODE_NEW] = {"new", SCAFFOLD},
    [NODE_THIS] = {"this", SCAFFOLD},
};

static Clue look_up(const Naming *table, const char *start, size_t size) {
    g_autofree char *text = g_strstrip(g_utf8_make_valid(start, (gssize)size));
    Clue clue = {NULL, BUILT_IN};
    for (; table->pattern; table++) {
        g_autofree char *whole = g_strdup_printf("^(?:%s)$", table->pattern);
        if (!g_regex_match_simple(whole, text, G_REGEX_DOTALL, 0)) continue;
        clue = table->clue;
        break;
    }
    if (!clue.name && clue.weight) clue.name = text_intern(text);
    return clue;
}

/* The first text of a node that is in none of its children: its operator, if it has one. */
static Clue operator_of(const JsTree *tree, const JsNode *node) {
    const JsNode *first = js_first_child(node), *second = first ? js_next_sibling(first) : NULL;
    if (!first) return (Clue){0};
    bool leads = first->start > node->start;
    uint32_t start = leads ? node->start : first->end;
    uint32_t end = leads ? first->start : second ? second->start : node->end;
    return look_up(operators, tree->text->str + start, end - start);
}

static bool has_hole(const JsTree *tree, const JsNode *array) {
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

static bool defines(const JsNode *node) {
    const JsNode *parent = js_parent(node);
    return node->role == ROLE_NAME || node->role == ROLE_KEY || node->role == ROLE_PARAMETER ||
           parent->kind == NODE_PARAMETERS ||
           (node->role == ROLE_PROPERTY ? parent : node)->role == ROLE_LEFT;
}

static GHashTable *own_names(const JsTree *tree) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JS_EACH_NODE (node, tree->nodes)
        if ((node->kind == NODE_IDENTIFIER || node->kind == NODE_PROPERTY) && defines(node))
            g_hash_table_add(names, g_strndup(js_source(tree, node), js_length(node)));
    return names;
}

static bool is_namespace(const JsTree *tree, const JsNode *node) {
    return js_node_is(tree, node, "Reflect") || js_node_is(tree, node, "Math") ||
           js_node_is(tree, node, "JSON") || js_node_is(tree, node, "Atomics");
}

/* A name that the case gives to something of its own is no clue. */
static Clue name_of(const Reading *reading, const JsNode *node) {
    const JsTree *tree = reading->tree;
    const JsNode *member = node->role == ROLE_PROPERTY ? js_parent(node) : NULL;
    if (!member && node->kind == NODE_PROPERTY) return (Clue){0};
    Clue clue = look_up(built_ins, js_source(tree, node), js_length(node));
    if (!clue.name || !js_node_is(tree, node, clue.name) ||
        js_node_is(tree, node, "defineProperty"))
        return clue;
    if (member && member->kind == NODE_MEMBER && is_namespace(tree, js_first_child(member))) {
        Clue whole = look_up(built_ins, js_source(tree, member), js_length(member));
        return (Clue){whole.name, clue.weight};
    }
    return clue.weight == BUILT_IN && g_hash_table_contains(reading->own_names, clue.name)
               ? (Clue){0}
               : clue;
}

static bool is_huge_index(const JsTree *tree, const JsNode *number) {
    const JsNode *parent = js_parent(number), *left = js_child(parent, ROLE_LEFT);
    const JsNode *property = left ? js_child(left, ROLE_PROPERTY) : NULL;
    return (number->role == ROLE_INDEX || (property && js_node_is(tree, property, "length"))) &&
           g_ascii_strtod(js_source(tree, number), NULL) >= G_MAXINT32 - 1;
}

/* Engines read and write long numbers in their own ways, but the tiers of one do not. */
static Clue number_of(const Reading *reading, const JsNode *number, Weight pervasive) {
    if (is_huge_index(reading->tree, number)) return (Clue){"huge arrays", pervasive};
    Clue clue = look_up(numbers, js_source(reading->tree, number), js_length(number));
    return reading->across_engines || clue.weight < COMMON ? clue : (Clue){0};
}

/* Every built-in and operator converts its operands, so a fault there shows in all of them. */
static bool lacks_conversion(const JsTree *tree, const JsNode *node) {
    if (node->kind == NODE_CALL) return js_node_is(tree, node, "Object.create(null)");
    const JsNode *key = js_child(node, ROLE_KEY), *value = js_child(node, ROLE_VALUE);
    return key && value && !js_is_function(value) &&
           (js_node_is(tree, key, "toString") || js_node_is(tree, key, "valueOf"));
}

static bool is_arithmetic(const JsTree *tree, const JsNode *node) {
    if (node->kind == NODE_UNARY) return strchr("+-~", *js_source(tree, node));
    if (node->kind != NODE_BINARY && node->kind != NODE_COMPOUND_ASSIGNMENT) return false;
    Clue sign = operator_of(tree, node);
    return sign.weight == OPERATOR && strchr("-*/%<>&|^", *sign.name);
}

static Clue clue_of(const Reading *reading, const JsNode *node) {
    const JsTree *tree = reading->tree;
    const char *text = js_source(tree, node);
    /* An engine that gets such a value wrong does so everywhere; an optimizer, in one place. */
    Weight pervasive = reading->across_engines ? RARE : EVERYDAY;
    switch (node->kind) {
    case NODE_IDENTIFIER:
    case NODE_PROPERTY: return name_of(reading, node);
    case NODE_REGEXP_PATTERN: return look_up(patterns, text, js_length(node));
    case NODE_STRING:
        return is_arithmetic(tree, js_parent(node)) ? (Clue){"strings as numbers", EVERYDAY}
                                                    : look_up(literals, text, js_length(node));
    case NODE_NUMBER: return number_of(reading, node, pervasive);
    case NODE_CALL:
    case NODE_PAIR:
        return lacks_conversion(tree, node) ? (Clue){"objects that do not convert", pervasive}
                                            : (Clue){0};
    case NODE_ARRAY: return has_hole(tree, node) ? (Clue){"array holes", pervasive} : (Clue){0};
    case NODE_UNARY:
    case NODE_UPDATE:
    case NODE_BINARY:
    case NODE_COMPOUND_ASSIGNMENT: return operator_of(tree, node);
    default: return syntax[node->kind];
    }
}

static bool runs_often(const JsNode *node) {
    while (node->up) {
        node = js_parent(node);
        if (js_is_function(node) || js_is_loop(node)) return true;
    }
    return false;
}

/* They are still there if reduction was cut short. */
static bool is_helper(const JsTree *tree, const JsNode *node) {
    const JsNode *name = node->kind == NODE_FUNCTION_DECLARATION ? js_child(node, ROLE_NAME) : NULL;
    return name && (js_node_is(tree, name, "see") || js_node_is(tree, name, "note") ||
                    js_node_is(tree, name, "seeText") || js_node_is(tree, name, "seeError"));
}

/* The head of a counting loop. */
static bool counts_turns(const JsNode *node) {
    const JsNode *parent = js_parent(node);
    return node->role != ROLE_BODY && parent->kind == NODE_FOR;
}

typedef struct {
    Clue clue;
    unsigned weight; /* with any bonus */
    uint32_t end;
} Candidate;

static Candidate best_clue(const Reading *reading, const char *except) {
    const JsNode *nodes = reading->tree->nodes;
    Candidate best = {{"plain code"}};
    for (const JsNode *node = nodes; node < nodes + MIN(reading->tree->count, NODES_READ); node++) {
        if (is_helper(reading->tree, node)) {
            node += node->size - 1;
            continue;
        }
        Clue clue = clue_of(reading, node);
        if (!clue.weight || counts_turns(node) || g_strcmp0(clue.name, except) == 0) continue;
        bool is_hot = !reading->across_engines && clue.weight > OPERATOR && runs_often(node);
        /* A call ends after its arguments. */
        const JsNode *callee = node->kind == NODE_PROPERTY ? js_parent(node) : node;
        Candidate next = {clue, clue.weight + (is_hot ? HOT_BONUS : 0),
                          (callee->role == ROLE_FUNCTION ? js_parent(callee) : node)->end};
        if (next.weight > best.weight || (next.weight == best.weight && next.end < best.end))
            best = next;
    }
    return best;
}

/* An optimizer's bugs often lie between two common things, so there both are named. A proxy
 * is the exception: it shows a stray access in whatever it is given to. */
char *js_culprit(const GString *text, bool across_engines) {
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    g_autoptr(GHashTable) names = own_names(tree);
    Reading reading = {tree, names, across_engines};
    Clue first = best_clue(&reading, NULL).clue;
    if (across_engines || first.weight > COMMON || g_str_equal(first.name, "Proxy"))
        return g_strdup(first.name);
    Clue second = best_clue(&reading, first.name).clue;
    return second.weight < EVERYDAY ? g_strdup(first.name)
                                    : g_strconcat(first.name, " with ", second.name, NULL);
}
