/* JavaScript values for WebAssembly's types. */
#include "lang/js/gen/wasm/script.h"

void wasm_write_export(Generator *g, const Instance *instance, const Entity *entity) {
    js_emit_name(g, instance->exports);
    if (entity == instance->module.fuel)
        js_emit(g, ".fuel");
    else
        js_emitf(g, ".%c%u", entity_letter(entity), entity->index);
}

static void reference(Generator *g, const Instance *instance, Type type) {
    const Entity *sample = wasm_sample(&instance->module, type);
    bool takes_any = nullable(type) == EXTERNREF || nullable(type) == ANYREF;
    if (choice_chance(g->choices, js_allows(g, NEED_LOOSE), 40) ||
        (takes_any && !choice_chance(g->choices, sample != NULL, 3))) {
        js_write(g, "@wasm_reference");
    } else if (nullable(type) == I31REF && choice_chance(g->choices, 1, 2)) {
        js_emit(g, "i");
    } else if (sample) {
        wasm_write_export(g, instance, sample);
        js_emit(g, ".value");
    } else {
        js_emit(g, "null");
    }
}

void wasm_write_value(Generator *g, const Instance *instance, Type type) {
    if (!is_reference(type)) {
        js_write(g, type == I32 ? "@wasm_int" : type == I64 ? "@wasm_long" : "@wasm_float");
        return;
    }
    choice_open(g->choices, node_kind("wasm.argument", 0));
    reference(g, instance, type);
    choice_close(g->choices);
}

void wasm_write_values(Generator *g, const Instance *instance, const Types *types) {
    for (unsigned i = 0; i < types->count; i++) {
        if (i) js_emit(g, ", ");
        wasm_write_value(g, instance, types->at[i]);
    }
}

void wasm_write_exception(Generator *g, const Instance *instance) {
    const Module *module = &instance->module;
    const Entity *tag = entity_at(module, TAG, choice_below(g->choices, entity_count(module, TAG)));
    js_emit(g, "new WebAssembly.Exception(");
    wasm_write_export(g, instance, tag);
    js_emit(g, ", [");
    wasm_write_values(g, instance, &definition(module, tag->type)->fields);
    js_write(g, "]@wasm_exception_options)");
}

/* The grammar's type for what JavaScript gets. */
const char *wasm_script_type(const Module *module, Type type) {
    switch (type) {
    case I32: return "int";
    case I64: return "bigint";
    case F32:
    case F64: return "number";
    default:
        if (wasm_fits(module, type, FUNCREF | NON_NULL)) return "wasm_function";
        bool is_object = wasm_fits(module, type, STRUCTREF | NON_NULL) ||
                         wasm_fits(module, type, ARRAYREF | NON_NULL);
        return is_object && module->features & WASM_LOOSE ? "wasm_object" : "unknown";
    }
}
