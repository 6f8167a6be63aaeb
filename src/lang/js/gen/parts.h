/* The natives of the self-contained areas; each has a .rules file of the same name. */
#pragma once

#include "lang/js/gen/generator.h"

/* regexp/natives.c */
Native js_regexp_literal, js_regexp_arguments, js_regexp_variables, js_regexp_and_subject,
    js_regexp_and_subjects, js_regexp_and_long_subject;

/* Writes a pattern's source alone, with no slashes or quotes. */
Native js_regexp_source;

/* wasm/natives.c */
extern const NativeRow js_wasm_natives[];

/* registers.c */
Native js_crowded_function;

/* damage.c */
Native js_damaged_code, js_damaged_parameters, js_damaged_pattern, js_damaged_json, js_halves;

/* seeds/splice.c */
extern const NativeRow js_seed_natives[];

/* A feature or built-in of the target, and the bit that stands for it in a builder. */
typedef struct {
    const char *name;
    uint64_t bit;
} FeatureBit;

static inline uint64_t js_feature_bits(const Generator *g, const FeatureBit *table, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        if (js_has(g, table[i].name)) bits |= table[i].bit;
    return bits;
}
