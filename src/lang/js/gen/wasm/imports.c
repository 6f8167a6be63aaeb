/* The object that a module imports from. */
#include "lang/js/gen/wasm/script.h"

static const char *type_name(Type type) {
    static const char *const names[] = {[I32] = "i32",
                                        [I64] = "i64",
                                        [F32] = "f32",
                                        [F64] = "f64",
                                        [EXTERNREF] = "externref",
                                        [FUNCREF] = "anyfunc"};
    return names[type];
}

/* It may declare fewer or more than it is passed. The first is seen. */
static void parameters(Generator *g, const Module *module, const Types *types) {
    unsigned count = types->count, first = g->names;
    if (choice_chance(g->choices, 1, 4)) count = choice_small(g->choices, 12);
    for (unsigned i = 0; i < count; i++) {
        unsigned name = js_new_name(g);
        if (i) js_emit(g, ", ");
        js_emit_name(g, name);
        js_declare(g, name, i < types->count ? wasm_script_type(module, types->at[i]) : "unknown",
                   false);
    }
    js_emit(g, ") { ");
    if (!count) return;
    js_write(g, "@see(");
    js_emit_name(g, first);
    js_emit(g, "); ");
}

static void own_function(Generator *g, const Instance *instance, const Definition *signature) {
    Scope outer = js_enter(g, "function");
    js_emit(g, "function (");
    choice_open(g->choices, node_kind("wasm.parameters", 0));
    parameters(g, &instance->module, &signature->fields);
    choice_close(g->choices);
    js_enter(g, "straight");
    js_write(g, "@wasm_effect ");
    if (choice_chance(g->choices, entity_count(&instance->module, TAG) > 0, 4)) {
        js_write(g, "if (@wasm_now) throw ");
        wasm_write_exception(g, instance);
        js_emit(g, "; ");
    }
    js_enter(g, "closed");
    js_emit(g, signature->results.count > 1 ? "return [" : "return ");
    wasm_write_values(g, instance, &signature->results);
    js_emit(g, signature->results.count > 1 ? "]; }" : "; }");
    js_leave(g, outer);
}

static bool takes_any_result(const Types *results) {
    Type type = results->count ? results->at[0] : I32;
    return results->count < 2 && (type == I32 || type == F32 || type == F64 || type == EXTERNREF);
}

static void function(Generator *g, const Instance *instance, const Entity *import) {
    const Definition *signature = definition(&instance->module, import->type);
    bool suspends = choice_chance(g->choices, instance->suspends * 3, 4);
    if (suspends) js_write(g, "@wasm_suspending");
    js_emit(g, "(");
    if (choice_chance(g->choices, takes_any_result(&signature->results), 4)) {
        js_write(g, "@wasm_callee");
    } else {
        js_write(g, suspends ? "@wasm_async(" : "@wasm_wrapper(");
        own_function(g, instance, signature);
        js_emit(g, ")");
    }
    js_emit(g, ")");
}

static void limits(Generator *g, const Entity *import) {
    const char *suffix = import->address == I64 ? "n" : "";
    js_emitf(g, "initial: %u%s", import->minimum, suffix);
    if (import->maximum) js_emitf(g, ", maximum: %u%s", import->maximum, suffix);
    if (import->address == I64) js_emit(g, ", address: \"i64\"");
    js_emit(g, import->shared ? ", shared: true })" : " })");
}

static void global(Generator *g, const Entity *import) {
    bool boxed = import->writable || choice_chance(g->choices, 1, 3);
    if (boxed)
        js_emitf(g, "new WebAssembly.Global({ value: \"%s\", mutable: %s }, ",
                 type_name(import->type), import->writable ? "true" : "false");
    switch (import->type) {
    case FUNCREF: js_emit(g, "null"); break;
    case EXTERNREF: js_write(g, "@wasm_early_reference"); break;
    case I64: js_write(g, "@wasm_long"); break;
    default: js_write(g, "@maths_constant");
    }
    if (boxed) js_emit(g, ")");
}

static void tag(Generator *g, const Types *types) {
    if (types->count == 1 && types->at[0] == EXTERNREF) {
        js_write(g, "@wasm_reference_tag");
        return;
    }
    js_emit(g, "new WebAssembly.Tag({ parameters: [");
    for (unsigned i = 0; i < types->count; i++)
        js_emitf(g, "%s\"%s\"", i ? ", " : "", type_name(types->at[i]));
    js_emit(g, "] })");
}

static void make(Generator *g, const Instance *instance, const Entity *import) {
    switch (import->kind) {
    case FUNCTION: function(g, instance, import); break;
    case TABLE:
        js_emitf(g, "new WebAssembly.Table({ element: \"%s\", ", type_name(import->type));
        limits(g, import);
        break;
    case MEMORY: js_emit(g, "new WebAssembly.Memory({ "), limits(g, import); break;
    case GLOBAL: global(g, import); break;
    default: tag(g, &definition(&instance->module, import->type)->fields);
    }
}

void wasm_write_imports(Generator *g, const Instance *instance, const Instance *peer) {
    const Module *module = &instance->module;
    js_emit(g, "{ m: {\n");
    for (EntityKind kind = 0; kind < ENTITY_KINDS; kind++) {
        for (unsigned i = 0; i < entity_count(module, kind); i++) {
            const Entity *import = entity_at(module, kind, i);
            if (!import->imported || !import->exported) continue;
            choice_open(g->choices, node_kind("wasm.import", import->id));
            js_emitf(g, import == module->fuel ? "fuel: " : "%c%u: ", entity_letter(import), i);
            if (import->source)
                wasm_write_export(g, peer, import->source);
            else
                make(g, instance, import);
            js_emit(g, ",\n");
            choice_close(g->choices);
        }
    }
    js_emit(g, "} }");
}
