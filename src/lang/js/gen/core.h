/* The natives of the core language. */
#pragma once

#include "lang/js/gen/generator.h"

/* generate.c: these write nothing, and change how the case is run */
Native js_as_module, js_limit_memory;

/* statements.c */
Native js_statements, js_params, js_operation, js_assignment, js_in_sight;

/* expand.c: a value of the type that the menu `disguise` stands in for */
Native js_disguised;

/* literals.c */
Native js_small, js_digits, js_random_int, js_random_double, js_characters;

/* built_ins.c */
Native js_built_in_call, js_built_in_name;
