/* The natives of wasm*.rules: modules as bytes, and exports that stand alone. */
#include "lang/js/gen/parts.h"
#include "lang/js/gen/wasm/script.h"

static const FeatureBit probed[] = {
    {"wasm_sign_extension", WASM_SIGN_EXTENSION},
    {"wasm_saturation", WASM_SATURATION},
    {"wasm_bulk_memory", WASM_BULK_MEMORY},
    {"wasm_references", WASM_REFERENCES},
    {"wasm_multi_value", WASM_MULTI_VALUE},
    {"wasm_simd", WASM_SIMD},
    {"wasm_relaxed_simd", WASM_RELAXED_SIMD},
    {"wasm_threads", WASM_THREADS},
    {"wasm_exceptions", WASM_EXCEPTIONS},
    {"wasm_try_table", WASM_TRY_TABLE},
    {"wasm_mixed_exceptions", WASM_MIXED_EXCEPTIONS},
    {"wasm_tail_calls", WASM_TAIL_CALLS},
    {"wasm_gc", WASM_GC},
    {"wasm_extended_constants", WASM_EXTENDED_CONSTANTS},
    {"wasm_multi_memory", WASM_MULTI_MEMORY},
    {"wasm_memory64", WASM_MEMORY64},
    {"wasm_table64", WASM_TABLE64},
    {"wasm_wide_arithmetic", WASM_WIDE_ARITHMETIC},
    {"wasm_strings", WASM_STRINGS},
    {"wasm_stack_switching", WASM_STACK_SWITCHING},
};

/* An engine that does not know branch hints skips them. */
uint64_t wasm_features(const Generator *g) {
    return js_feature_bits(g, probed, G_N_ELEMENTS(probed)) | WASM_BRANCH_HINTS | WASM_TRAPS |
           (js_allows(g, NEED_LOOSE) ? WASM_LOOSE : 0) |
           (js_allows(g, NEED_UNSTABLE) ? WASM_UNSTABLE : 0);
}

void wasm_insert_bytes(Generator *g, size_t at, const Module *module) {
    g_autoptr(GString) text = g_string_new("new Uint8Array([");
    for (size_t i = 0; i < module->bytes->len; i++) {
        uint8_t byte = module->bytes->str[i];
        if (i) g_string_append_c(text, ',');
        if (byte >= 100) g_string_append_c(text, '0' + byte / 100);
        if (byte >= 10) g_string_append_c(text, '0' + byte / 10 % 10);
        g_string_append_c(text, '0' + byte % 10);
    }
    g_string_insert(g->out, at, g_string_append(text, "])")->str);
}

static void write_bytes(Generator *g, uint64_t imports) {
    g_auto(Module) module;
    wasm_module_build(&module, g->choices, wasm_features(g) | imports, 0);
    wasm_insert_bytes(g, g->out->len, &module);
}

static void any_bytes(Generator *g) {
    write_bytes(g, WASM_IMPORTS);
}

static void bytes_without_imports(Generator *g) {
    write_bytes(g, 0);
}

static void write_export(Generator *g, const Module *module, const Entity *entity) {
    js_emit(g, "new WebAssembly.Instance(new WebAssembly.Module(");
    wasm_insert_bytes(g, g->out->len, module);
    js_emitf(g, ")).exports.%c%u", entity_letter(entity), entity->index);
}

static void new_function(Generator *g) {
    g_auto(Module) module;
    wasm_module_build(&module, g->choices, wasm_features(g), 0);
    write_export(g, &module, module.main);
}

static void new_object(Generator *g) {
    g_auto(Module) module;
    wasm_module_build(&module, g->choices, wasm_features(g), WASM_GC);
    write_export(g, &module, module.object ? module.object : module.main);
    js_emit(g, ".value");
}

const NativeRow js_wasm_natives[] = {
    {"wasm_bytes", any_bytes, .leaf = true},
    {"wasm_bytes_without_imports", bytes_without_imports, .leaf = true},
    {"wasm_new_function", new_function, .leaf = true},
    {"wasm_new_object", new_object, .leaf = true},
    {"wasm_program", wasm_program},
    {0},
};
