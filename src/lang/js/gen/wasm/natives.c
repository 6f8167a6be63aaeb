/* The JavaScript that instantiates a generated module, calls it in a loop and looks at
 * its state. */
#include "lang/js/gen/parts.h"
#include "lang/js/gen/wasm/module.h"

static const FeatureBit proposals[] = {
    {"wasm_sign_extension", WASM_SIGN_EXTENSION},
    {"wasm_saturation", WASM_SATURATION},
    {"wasm_bulk_memory", WASM_BULK_MEMORY},
    {"wasm_references", WASM_REFERENCES},
    {"wasm_multi_value", WASM_MULTI_VALUE},
    {"wasm_simd", WASM_SIMD},
    {"wasm_threads", WASM_THREADS},
    {"wasm_exceptions", WASM_EXCEPTIONS},
    {"wasm_tail_calls", WASM_TAIL_CALLS},
    {"wasm_try_table", WASM_TRY_TABLE},
    {"wasm_gc", WASM_GC},
};

static void build(Generator *g, WasmModule *module) {
    wasm_module_build(module, g->choices, js_feature_bits(g, proposals, G_N_ELEMENTS(proposals)));
}

static void write_bytes(Generator *g, const GString *bytes) {
    js_emit(g, "new Uint8Array([");
    for (size_t i = 0; i < bytes->len; i++) {
        uint8_t byte = bytes->str[i];
        if (i) g_string_append_c(g->out, ',');
        if (byte >= 100) g_string_append_c(g->out, '0' + byte / 100);
        if (byte >= 10) g_string_append_c(g->out, '0' + byte / 10 % 10);
        g_string_append_c(g->out, '0' + byte % 10);
    }
    js_emit(g, "])");
}

static void wasm_bytes(Generator *g) {
    g_auto(WasmModule) module;
    build(g, &module);
    write_bytes(g, module.bytes);
}

static void wasm_damaged_bytes(Generator *g) {
    g_auto(WasmModule) module;
    build(g, &module);
    size_t at = choice_below(g->choices, module.bytes->len);
    module.bytes->str[at] ^= (char)(1 + choice_small(g->choices, 255));
    if (choice_chance(g->choices, 1, 8)) g_string_truncate(module.bytes, at);
    write_bytes(g, module.bytes);
}

static void value(Generator *g, char type) {
    switch (type) {
    case 'i': js_write(g, "@wasm_int"); break;
    case 'l': js_write(g, "@wasm_long"); break;
    case 'r': js_write(g, "@wasm_reference"); break;
    default: js_write(g, "@wasm_float");
    }
}

static void imports(Generator *g, const WasmModule *module) {
    js_emit(g, "{ m: { ");
    for (unsigned i = 0; i < module->imported_functions; i++) {
        js_emitf(g, "f%u: function (a) { ", i);
        js_write(g, "@wasm_effect return ");
        value(g, module->functions[i].results[0]);
        js_emit(g, "; }, ");
    }
    for (unsigned i = 0; i < module->imported_globals; i++) {
        js_emitf(g, "g%u: ", i);
        js_write(g, module->globals[i] == 'l' ? "@wasm_long, " : "@maths_constant, ");
    }
    if (module->memory == WASM_IMPORTED)
        js_emitf(g, "memory: new WebAssembly.Memory({ initial: 1, maximum: %d%s }), ",
                 WASM_PAGES_MAX, module->shared_memory ? ", shared: true" : "");
    if (module->table == WASM_IMPORTED)
        js_emitf(
            g, "table: new WebAssembly.Table({ element: \"anyfunc\", initial: %d, maximum: %d }) ",
            WASM_TABLE_SIZE, WASM_TABLE_MAX);
    js_emit(g, "} }");
}

/* A trap is a result like any other, but a slow one, so it brings the loop's end nearer. */
static void call(Generator *g, const WasmModule *module, size_t index) {
    const WasmSignature *callee = &module->functions[index];
    if (strpbrk(callee->parameters, "veoyz") || strpbrk(callee->results, "veoyz")) return;
    js_emitf(g, "w.fuel.value = %d; ", WASM_FUEL);
    js_write(g, "try { @see(");
    js_emitf(g, "w.f%zu(", index);
    for (const char *type = callee->parameters; *type; type++) {
        value(g, *type);
        if (type[1]) js_emit(g, ", ");
    }
    js_write(g, ")); } catch (e) { @caught i += 4; }\n");
}

static void turn(Generator *g, const WasmModule *module) {
    for (size_t i = module->imported_functions; i < module->function_count; i++) {
        choice_open(g->choices, node_kind("wasm.call", 0));
        call(g, module, i);
        choice_close(g->choices);
    }
    if (choice_chance(g->choices, module->memory != WASM_ABSENT, 3))
        js_write(g, "try { @wasm_memory_use } catch (e) { @caught }\n");
    if (choice_chance(g->choices, module->table != WASM_ABSENT, 4))
        js_write(g, "try { @wasm_table_use } catch (e) { @caught }\n");
}

static void state(Generator *g, const WasmModule *module) {
    for (unsigned i = module->imported_globals; i < module->global_count; i++) {
        js_write(g, "@see(");
        js_emitf(g, "w.g%u.value);\n", i);
    }
    if (!module->memory || !js_allows(g, NEED_COMPARED)) return;
    js_write(g, "@see(");
    js_emitf(g, "new Int32Array(w.memory.buffer, 0, %d).join());\n", WASM_BUSY_BYTES / 4);
}

static void wasm_program(Generator *g) {
    g_auto(WasmModule) module;
    build(g, &module);
    js_emit(g, "var i = 0, w = new WebAssembly.Instance(new WebAssembly.Module(");
    write_bytes(g, module.bytes);
    js_emit(g, "), ");
    imports(g, &module);
    js_write(g, ").exports;\nfor (; i < @few_turns; i++) {\n");
    turn(g, &module);
    js_emit(g, "}\n");
    state(g, &module);
}

const NativeRow js_wasm_natives[] = {
    {"wasm_bytes", wasm_bytes, .leaf = true},
    {"wasm_damaged_bytes", wasm_damaged_bytes, .leaf = true},
    {"wasm_program", wasm_program},
    {0},
};
