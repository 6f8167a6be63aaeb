/* The natives of the core language. */
#pragma once

#include "lang/js/gen/generator.h"

/* generate.c: these write nothing, and change how the case is run */
Native js_as_module, js_limit_memory;

/* statements.c */
Native js_statements, js_params, js_operation, js_assignment, js_in_sight;

/* Wraps the statement that was written from `start` on in a try, unless that would hide it. */
void js_catch(Generator *g, size_t start);

/* edit.c: applies the edits that a mutant has for the statement from `start` on. Before it,
 * `declared` variables were in scope. */
void js_edit(Generator *g, size_t start, unsigned declared);
Native js_edited_statement, js_edited_operand;

/* expand.c: a value of the type that the menu `disguise` stands in for */
Native js_disguised;

/* literals.c */
Native js_small, js_digits, js_random_int, js_random_double, js_characters;

/* built_ins.c */
Native js_built_in_call, js_built_in_name;
