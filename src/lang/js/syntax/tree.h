/* JavaScript as a syntax tree: tree-sitter's named nodes, copied into an array in source order.
 * A node's descendants follow it, so every walk is a loop and no depth overflows the stack. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Each kind, with tree-sitter's name for it. The order matters to the js_is_* tests below. */
// clang-format off
#define JS_KINDS(X)                                                                                \
    X(PROGRAM, program) X(DECLARATOR, variable_declarator) X(ELSE, else_clause)                    \
    X(SWITCH_BODY, switch_body) X(CASE, switch_case) X(DEFAULT, switch_default)                    \
    X(CATCH, catch_clause) X(FINALLY, finally_clause) X(ARGUMENTS, arguments)                      \
    X(PARAMETERS, formal_parameters) X(PAIR, pair) X(SPREAD, spread_element)                       \
    X(COMPUTED_KEY, computed_property_name) X(CLASS_BODY, class_body)                              \
    X(HERITAGE, class_heritage) X(CLASS_FIELD, field_definition)                                   \
    X(STATIC_BLOCK, class_static_block) X(SUBSTITUTION, template_substitution)                     \
    X(ARRAY_PATTERN, array_pattern) X(OBJECT_PATTERN, object_pattern)                              \
    X(PAIR_PATTERN, pair_pattern) X(REST_PATTERN, rest_pattern)                                    \
    X(DEFAULT_PATTERN, assignment_pattern) X(SHORTHAND_DEFAULT, object_assignment_pattern)         \
    X(SHORTHAND_PATTERN, shorthand_property_identifier_pattern)                                    \
    X(SHORTHAND, shorthand_property_identifier) X(PROPERTY, property_identifier)                   \
    X(PRIVATE_NAME, private_property_identifier) X(LABEL, statement_identifier)                    \
    X(OPTIONAL_CHAIN, optional_chain) X(SUPER, super) X(STRING_FRAGMENT, string_fragment)          \
    X(ESCAPE, escape_sequence) X(REGEXP_PATTERN, regex_pattern) X(REGEXP_FLAGS, regex_flags)       \
    X(JSX, jsx_opening_element) X(JSX_EMPTY, jsx_self_closing_element) X(DECORATOR, decorator)     \
    /* Statements */                                                                               \
    X(BLOCK, statement_block) X(EXPRESSION_STATEMENT, expression_statement)                        \
    X(VAR, variable_declaration) X(LEXICAL, lexical_declaration) X(IF, if_statement)               \
    X(SWITCH, switch_statement) X(FOR, for_statement) X(FOR_IN, for_in_statement)                  \
    X(WHILE, while_statement) X(DO, do_statement) X(TRY, try_statement) X(WITH, with_statement)    \
    X(LABELED, labeled_statement) X(BREAK, break_statement) X(CONTINUE, continue_statement)        \
    X(RETURN, return_statement) X(THROW, throw_statement) X(EMPTY, empty_statement)                \
    X(DEBUGGER, debugger_statement) X(IMPORT, import_statement) X(EXPORT, export_statement)        \
    X(CLASS_DECLARATION, class_declaration) X(FUNCTION_DECLARATION, function_declaration)          \
    X(GENERATOR_DECLARATION, generator_function_declaration)                                       \
    X(METHOD, method_definition)                                                                   \
    /* Expressions */                                                                              \
    X(FUNCTION, function_expression) X(GENERATOR, generator_function) X(ARROW, arrow_function)     \
    X(CLASS, class) X(SEQUENCE, sequence_expression) X(YIELD, yield_expression)                    \
    X(ASSIGNMENT, assignment_expression) X(COMPOUND_ASSIGNMENT, augmented_assignment_expression)   \
    X(TERNARY, ternary_expression) X(BINARY, binary_expression) X(UNARY, unary_expression)         \
    X(AWAIT, await_expression) X(UPDATE, update_expression) X(NEW, new_expression)                 \
    X(CALL, call_expression) X(MEMBER, member_expression) X(SUBSCRIPT, subscript_expression)       \
    X(PARENTHESES, parenthesized_expression) X(ARRAY, array) X(OBJECT, object)                     \
    X(TEMPLATE, template_string) X(REGEXP, regex) X(META_PROPERTY, meta_property)                  \
    X(IDENTIFIER, identifier) X(THIS, this) X(NUMBER, number) X(STRING, string) X(TRUE, true)      \
    X(FALSE, false) X(NULL, null) X(UNDEFINED, undefined)

/* The part that a node plays in its parent. */
#define JS_ROLES(X)                                                                                \
    X(ALTERNATIVE, alternative) X(ARGUMENT, argument) X(ARGUMENTS, arguments) X(BODY, body)        \
    X(CONDITION, condition) X(CONSEQUENCE, consequence) X(CONSTRUCTOR, constructor)                \
    X(FINALIZER, finalizer) X(FUNCTION, function) X(HANDLER, handler) X(INCREMENT, increment)      \
    X(INDEX, index) X(INITIALIZER, initializer) X(KEY, key) X(LABEL, label) X(LEFT, left)          \
    X(NAME, name) X(OBJECT, object) X(PARAMETER, parameter) X(PARAMETERS, parameters)              \
    X(PROPERTY, property) X(RIGHT, right) X(VALUE, value)

#define JS_KIND(kind, name) NODE_##kind,
#define JS_ROLE(role, name) ROLE_##role,
typedef enum { NODE_OTHER, JS_KINDS(JS_KIND) NODE_KINDS } JsKind;
typedef enum { ROLE_NONE, JS_ROLES(JS_ROLE) } JsRole;
#undef JS_KIND
#undef JS_ROLE
// clang-format on

typedef struct {
    uint8_t kind, role;  /* JsKind, JsRole */
    bool is_wasm;        /* an array that holds a WebAssembly module */
    uint32_t start, end; /* bytes */
    uint32_t up;         /* how far back the parent is; 0 for the root */
    uint32_t size;       /* of its subtree, in nodes, counting itself */
} JsNode;

typedef struct {
    GString *text;
    JsNode *nodes; /* the root first; comments and the bytes of wasm modules are left out */
    size_t count;
    bool has_errors; /* what could not be parsed lies in nodes of kind NODE_OTHER */
} JsTree;

/* Takes any bytes, and never fails. Thread-safe. */
JsTree *js_tree_parse(const char *text, size_t size);
void js_tree_free(JsTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsTree, js_tree_free)

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define JS_EACH_NODE(node, root)                                                                   \
    for (const JsNode *node = (root); (node) < (root) + (root)->size; (node)++)
#define JS_EACH_CHILD(child, parent)                                                               \
    for (const JsNode *child = (parent) + 1; (child) < (parent) + (parent)->size;                  \
         (child) += (child)->size)
// NOLINTEND(bugprone-macro-parentheses)

/* The root is its own parent. */
static inline const JsNode *js_parent(const JsNode *node) {
    return node - node->up;
}

/* These three give NULL if there is none. */
const JsNode *js_child(const JsNode *node, JsRole role);
const JsNode *js_first_child(const JsNode *node);
const JsNode *js_next_sibling(const JsNode *node);

static inline bool js_contains(const JsNode *outer, const JsNode *node) {
    return node >= outer && node < outer + outer->size;
}

static inline size_t js_length(const JsNode *node) {
    return node->end - node->start;
}

static inline const char *js_source(const JsTree *tree, const JsNode *node) {
    return tree->text->str + node->start;
}

/* tree-sitter's name for it: "for_in_statement". */
const char *js_kind_name(JsKind kind);

/* The operator of an operation, as the bytes of the source that it takes up. */
typedef struct {
    uint32_t start, end;
} JsSpan;
JsSpan js_operator_of(const JsTree *tree, const JsNode *node);

bool js_node_is(const JsTree *tree, const JsNode *node, const char *spelling);

static inline bool js_is_statement(const JsNode *node) {
    return node->kind >= NODE_BLOCK && node->kind <= NODE_GENERATOR_DECLARATION;
}

/* Or a string that only looks like one, further down its block. */
static inline bool js_is_directive(const JsNode *node) {
    return node->kind == NODE_EXPRESSION_STATEMENT && node->size > 1 && node[1].kind == NODE_STRING;
}

static inline bool js_is_loop(const JsNode *node) {
    return node->kind >= NODE_FOR && node->kind <= NODE_DO;
}

static inline bool js_is_function(const JsNode *node) {
    return node->kind >= NODE_FUNCTION_DECLARATION && node->kind <= NODE_ARROW;
}

static inline bool js_is_expression(const JsNode *node) {
    return node->kind >= NODE_FUNCTION;
}

static inline bool js_is_primitive(const JsNode *node) {
    return node->kind >= NODE_NUMBER;
}
