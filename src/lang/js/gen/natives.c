/* The rules that are written in C, by the names that templates call them. */
#include "lang/js/gen/core.h"
#include "lang/js/gen/grammar.h"
#include "lang/js/gen/observe.h"
#include "lang/js/gen/parts.h"
#include "lang/js/gen/shell.h"

static const NativeRow core_natives[] = {
    {"statements", js_statements},
    {"params", js_params},
    {"operation", js_operation},
    {"assignment", js_assignment},
    {"in_sight", js_in_sight, .leaf = true},
    {"disguised", js_disguised},
    {"as_module", js_as_module, .leaf = true},
    {"limit_memory", js_limit_memory, .leaf = true},
    {"edited_statement", js_edited_statement, .leaf = true},
    {"edited_operand", js_edited_operand, .leaf = true},
    {"shell_call", js_shell_call},
    {"small", js_small, .leaf = true},
    {"digits", js_digits, .leaf = true},
    {"random_int", js_random_int, .leaf = true},
    {"random_double", js_random_double, .leaf = true},
    {"characters", js_characters, .leaf = true},
    {"built_in_call", js_built_in_call},
    {"built_in_name", js_built_in_name, .leaf = true},

    {"regexp_literal", js_regexp_literal, .leaf = true},
    {"regexp_arguments", js_regexp_arguments, .leaf = true},
    {"regexp_variables", js_regexp_variables, .leaf = true},
    {"regexp_and_subject", js_regexp_and_subject, .leaf = true},
    {"regexp_and_subjects", js_regexp_and_subjects, .leaf = true},
    {"regexp_and_long_subject", js_regexp_and_long_subject, .leaf = true},
    {"damaged_pattern", js_damaged_pattern, .leaf = true},
    {"crowded_function", js_crowded_function},
    {"damaged_code", js_damaged_code},
    {"damaged_parameters", js_damaged_parameters},
    {"damaged_json", js_damaged_json},
    {"halves", js_halves},

    {"helpers", js_helpers, .leaf = true},
    {"exhaustion", js_exhaustion, .leaf = true},
    {"exhausted", js_exhausted, .leaf = true},
    {"see_variables", js_see_variables, .leaf = true},
    {"focus", js_focus, .leaf = true},
    {"setup", js_setup},
    {"warm", js_warm},
    {"late", js_late},
    {"change", js_change},
    {"probe", js_probe},
    {"probe_again", js_probe_again, .leaf = true},
    {0},
};

static const NativeRow *const tables[] = {core_natives, js_wasm_natives, js_seed_natives};

static NativeRow find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const NativeRow *row = tables[i]; row->name; row++)
            if (g_str_equal(row->name, name)) return *row;
    return (NativeRow){0};
}

Native *js_native(const char *name) {
    return find(name).write;
}

bool native_is_leaf(const char *name) {
    return find(name).leaf;
}
