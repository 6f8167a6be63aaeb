/* The passes over JavaScript. syntax.c puts them in order. */
#pragma once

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
void js_propose_observers(const Rewrite *r);

/* literals.c */
void js_fold_constants(const Rewrite *r);
void js_simplify_literals(const Rewrite *r);
void js_shorten_strings(const Rewrite *r);
void js_reduce_quoted_code(const Rewrite *r);

/* regexp.c */
void js_simplify_regexps(const Rewrite *r);

/* Adds what a pattern has beyond plain letters: "(?=", "*", "\\b". */
void js_list_regexp_parts(const char *pattern, size_t size, GStrv *parts);

/* wasm.c */
void js_reduce_wasm(const Rewrite *r);

/* names.c */
void js_rename_variables(const Rewrite *r);
void js_rename_properties(const Rewrite *r);

/* plainer.c */
void js_propose_plainer(const Rewrite *r);

/* Whether the node counts the turns of a loop, or picks out some of them. */
bool js_counts_turns(const JsNode *node);

/* parts.c */
Parts js_list_parts(const JsScopes *scopes);
void js_propose_without(const Rewrite *r, const char *part);
