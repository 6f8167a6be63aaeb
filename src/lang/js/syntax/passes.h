/* The passes over JavaScript. syntax.c puts them in order. */
#pragma once

#include "base/json.h"
#include "lang/js/syntax/rewrite.h"

/* Inlining copies code, so nested functions would cost quadratic memory without a limit. */
enum { INLINED_BYTES_MAX = 8192 };

/* nesting.c */
void js_collapse_nesting(const Rewrite *r);

/* statements.c */
void js_delete_statements(const Rewrite *r);
void js_unwrap_statements(const Rewrite *r);
void js_extract_expressions(const Rewrite *r);

/* expressions.c */
void js_hoist_expressions(const Rewrite *r);
void js_hoist_deeply(const Rewrite *r);
void js_substitute_constants(const Rewrite *r);

/* items.c */
void js_delete_items(const Rewrite *r);
void js_delete_options(const Rewrite *r);
void js_tidy(const Rewrite *r);

/* variables.c */
void js_delete_unused(const Rewrite *r);
void js_inline_variables(const Rewrite *r);

/* functions.c */
void js_print_instead(const Rewrite *r);
void js_inline_calls(const Rewrite *r);
void js_delete_parameters(const Rewrite *r);

/* printing.c */
void js_print_earlier(const Rewrite *r);
void js_propose_printing(const Rewrite *r);
extern const char js_printing_control[];

/* Whether the node is printed: itself, its length, its time or its type. */
bool js_is_shown(const JsTree *tree, const JsNode *node);

/* Whether it is such a `.length`, `.getTime` or `typeof`. */
bool js_only_shows(const JsTree *tree, const JsNode *node);

/* literals.c */
void js_fold_constants(const Rewrite *r);
void js_simplify_literals(const Rewrite *r);
void js_shorten_strings(const Rewrite *r);
void js_reduce_quoted_code(const Rewrite *r);

/* The enclosures_of() the sequence that a string is an item of, or NULL if it is in none. */
json_t *js_enclosures_at(const JsTree *tree, const JsNode *string);

/* regexp.c */
void js_simplify_regexps(const Rewrite *r);
void js_simplify_regexp(const Rewrite *r, const JsNode *regexp);

/* Adds what a pattern has beyond plain letters: "(?=", "*", "\\b". */
void js_list_regexp_parts(const char *pattern, size_t size, GStrv *parts);

/* matching.c: scripts that try a regular expression of the text, or a plainer one, on many
 * subjects. */
void js_propose_matches(const Rewrite *r);
extern const char js_matching_control[];

/* The regular expression, if the node is a call like `/a/.exec(subject)`. */
const JsNode *js_executed_by(const JsTree *tree, const JsNode *node);

/* siblings.c */
bool js_propose_siblings(const Rewrite *r, const JsNode *node);
void js_propose_sibling_pieces(const Rewrite *r, const JsNode *regexp);

/* wasm.c */
void js_reduce_wasm(const Rewrite *r);

/* names.c */
void js_rename_variables(const Rewrite *r);
void js_rename_properties(const Rewrite *r);

/* equivalents.c */
void js_propose_equivalents(const Rewrite *r);

/* plainer.c */
void js_propose_plainer(const Rewrite *r);

/* Each of `fillers` in the place of a value, as far as the one that it is already. */
void js_propose_fillers(const Rewrite *r, const JsNode *node, const char *const *fillers);

/* Whether the node is an expression that another could replace. */
bool js_is_value(const JsNode *node);

/* Visits the nodes outside the counting of turns, but not those within one that gives false. */
void js_visit_parts(const Rewrite *r, bool (*visit)(const Rewrite *r, const JsNode *node));

/* Whether the node counts the turns of a loop, or picks out some of them. */
bool js_counts_turns(const JsNode *node);

/* parts.c */
Parts js_list_parts(const JsScopes *scopes);
bool js_has_hole(const JsTree *tree, const JsNode *array);
bool js_has_parts(const JsScopes *scopes, const JsNode *root);
void js_propose_without(const Rewrite *r, const char *part);
