/* Instantiates a module or two, calls their exports in a loop and looks at their state. The exports
 * are variables, for any rule of the grammar to use between calls and from within them. */
#include "lang/js/gen/wasm/script.h"

enum { HOT_FUEL = 20 * WASM_FUEL }; /* for a tier that counts turns to take over */

static bool all_passable(const Module *module, const Types *types) {
    for (unsigned i = 0; i < types->count; i++)
        if (!wasm_is_passable(module, types->at[i])) return false;
    return true;
}

static bool is_offered(const Module *module, const Entity *entity) {
    if (!entity->exported || entity->reserved) return false;
    if (entity->kind == GLOBAL) return wasm_is_passable(module, entity->type);
    if (entity->kind != FUNCTION) return true;
    const Definition *signature = definition(module, entity->type);
    return all_passable(module, &signature->fields) && all_passable(module, &signature->results);
}

static unsigned new_variable(Generator *g, const char *type) {
    unsigned name = js_new_name(g);
    js_declare(g, name, type, true);
    return name;
}

static void begin_definition(Generator *g, unsigned name) {
    js_emit(g, "var ");
    js_emit_name(g, name);
    js_emit(g, " = ");
}

/* Declares the variables, and returns the statements that give them their values. */
static GString *export_variables(Generator *g, const Instance *instance) {
    static const char *const types[] = {"wasm_function", "wasm_table", "wasm_memory", "wasm_global",
                                        "wasm_tag"};
    const Module *module = &instance->module;
    GString *text = g->out;
    g->out = g_string_new(NULL);
    for (EntityKind kind = 0; kind < ENTITY_KINDS; kind++) {
        for (unsigned i = 0; i < entity_count(module, kind); i++) {
            const Entity *entity = entity_at(module, kind, i);
            if (!is_offered(module, entity) ||
                (kind == GLOBAL && i % 2 && entity != module->object))
                continue;
            choice_open(g->choices, node_kind("wasm.export", entity->id));
            bool is_object = entity == module->object;
            begin_definition(g, new_variable(g, is_object ? wasm_script_type(module, entity->type)
                                                          : types[kind]));
            wasm_write_export(g, instance, entity);
            js_emit(g, is_object ? ".value;\n" : ";\n");
            choice_close(g->choices);
        }
    }
    GString *statements = g->out;
    g->out = text;
    return statements;
}

/* Returns where the bytes go. They are put in last, as a long text keeps rules from nesting. */
static size_t instantiate(Generator *g, Instance *instance, const Instance *peer) {
    choice_open(g->choices, node_kind("wasm.instance", peer != NULL));
    instance->exports = js_new_name(g);
    js_emit(g, "var bytes = ");
    size_t place = g->out->len;
    js_write(g, instance->module.features & WASM_STRINGS
                    ? ";\nvar module = @wasm_string_compilation;\n"
                    : ";\nvar module = @wasm_compilation;\n");
    g_autoptr(GString) variables = export_variables(g, instance);
    js_emit(g, "var imports = ");
    wasm_write_imports(g, instance, peer);
    js_emit(g, ";\n");
    begin_definition(g, instance->exports);
    js_write(g, "(@wasm_instantiation).exports;\n");
    js_emit(g, variables->str);
    choice_close(g->choices);
    return place;
}

static const Entity *pick_export(Generator *g, const Module *module, EntityKind kind) {
    if (!entity_count(module, kind)) return NULL;
    const Entity *entity =
        entity_at(module, kind, choice_below(g->choices, entity_count(module, kind)));
    return is_offered(module, entity) ? entity : NULL;
}

static void set_global(Generator *g, const Instance *instance) {
    const Entity *global = pick_export(g, &instance->module, GLOBAL);
    if (!global || !global->writable) return;
    wasm_write_export(g, instance, global);
    js_emit(g, ".value = ");
    wasm_write_value(g, instance, global->type);
    js_emit(g, ";");
}

static void set_element(Generator *g, const Instance *instance) {
    const Entity *table = pick_export(g, &instance->module, TABLE);
    if (!table) return;
    bool grows = choice_chance(g->choices, 1, 4);
    wasm_write_export(g, instance, table);
    js_emitf(g, ".%s(%u%s, ", grows ? "grow" : "set",
             grows ? 1 : choice_below(g->choices, WASM_TABLE_SIZE),
             table->address == I64 ? "n" : "");
    wasm_write_value(g, instance, table->type);
    js_emit(g, ");");
}

static void steps(Generator *g, const Instance *instance) {
    NodeKind kind = node_kind("wasm.step", 0);
    choice_open(g->choices, node_kind("list", kind));
    for (unsigned i = 0; choice_open_next(g->choices, kind, i, (Length){0, 4, 35}); i++) {
        Scope outer = js_enter(g, "try");
        js_emit(g, "try { ");
        switch (choice_below(g->choices, 8)) {
        case 7: set_global(g, instance); break;
        case 6: set_element(g, instance); break;
        default: js_write(g, "@wasm_step");
        }
        js_leave(g, outer);
        js_write(g, " } catch (e) { @caught }\n");
        choice_close(g->choices);
    }
    choice_close(g->choices);
}

/* A trap is a result like any other, but a slow one, so it brings the loop's end nearer. */
static void call(Generator *g, const Instance *instance, const Entity *function, unsigned fuel) {
    const Definition *signature = definition(&instance->module, function->type);
    Scope outer = g->scope;
    unsigned result = js_new_name(g);
    wasm_write_export(g, instance, instance->module.fuel);
    js_emitf(g, ".value = %u;\ntry { ", fuel);
    if (!instance->suspends) js_write(g, "@wasm_repetition");
    begin_definition(g, result);
    if (instance->suspends) js_emitf(g, "(promising[%u] ||= WebAssembly.promising(", result);
    wasm_write_export(g, instance, function);
    js_emit(g, instance->suspends ? "))(" : "(");
    Types arguments = signature->fields;
    if (choice_chance(g->choices, arguments.count > 0, 16)) arguments.count--;
    wasm_write_values(g, instance, &arguments);
    js_write(g, instance->suspends ? ")@wasm_settlement; @see(" : "); @see(");
    js_emit_name(g, result);
    js_emit(g, ");\n");
    bool is_plain = signature->results.count == 1 && !instance->suspends;
    js_declare(g, result,
               is_plain ? wasm_script_type(&instance->module, signature->results.at[0]) : "unknown",
               true);
    steps(g, instance);
    js_leave(g, outer);
    js_write(g, "} catch (e) { @caught @wasm_inspection i += 4; }\n");
}

static void call_all(Generator *g, const Instance *instance, unsigned fuel) {
    for (unsigned i = 0; i < entity_count(&instance->module, FUNCTION); i++) {
        const Entity *function = entity_at(&instance->module, FUNCTION, i);
        if (function->imported || !is_offered(&instance->module, function)) continue;
        choice_open(g->choices, node_kind("wasm.call", function->id));
        call(g, instance, function, fuel);
        choice_close(g->choices);
    }
}

static void see_state(Generator *g, const Instance *instance) {
    const Module *module = &instance->module;
    for (unsigned i = 0; i < entity_count(module, GLOBAL); i++) {
        const Entity *global = entity_at(module, GLOBAL, i);
        if (!global->exported || !global->writable || !wasm_is_passable(module, global->type))
            continue;
        js_emit(g, "see(");
        wasm_write_export(g, instance, global);
        js_emit(g, ".value);\n");
    }
    for (unsigned i = 0; i < entity_count(module, MEMORY); i++) {
        js_emit(g, "see(new Int32Array(");
        wasm_write_export(g, instance, entity_at(module, MEMORY, i));
        js_emitf(g, ".buffer, 0, %d).reduce(function (a, b) { return a * 31 + b | 0; }));\n",
                 WASM_BUSY_BYTES / 4);
    }
}

static bool calls_script(const Module *module) {
    for (unsigned i = 0; i < entity_count(module, FUNCTION); i++) {
        const Entity *function = entity_at(module, FUNCTION, i);
        if (function->imported && !function->source && !function->built_in) return true;
    }
    return false;
}

static void run(Generator *g, const Instance *instances, unsigned count) {
    bool may_be_hot =
        !calls_script(&instances[0].module) && !calls_script(&instances[count - 1].module);
    unsigned fuel = choice_chance(g->choices, may_be_hot, 4) ? HOT_FUEL : WASM_FUEL;
    js_emit(g, "var turn = function () {\n");
    Scope outer = js_enter(g, "function");
    js_enter(g, "loop");
    js_enter(g, "straight");
    for (unsigned i = 0; i < count; i++) call_all(g, &instances[i], fuel);
    js_leave(g, outer);
    js_write(g, "i++; };\neffects = 24;\n@wasm_run\n");
    for (unsigned i = 0; i < count && js_allows(g, NEED_COMPARED); i++) see_state(g, &instances[i]);
}

void wasm_program(Generator *g) {
    Instance instances[2];
    size_t places[2];
    unsigned count = 1 + choice_chance(g->choices, 1, 4);
    bool suspends = choice_chance(g->choices, js_has(g, "@wasm_suspending"), 4);
    Scope outer = js_enter(g, "block");
    js_emitf(g, "var i = 0, effects = 0%s;\n", suspends ? ", promising = []" : "");
    wasm_module_build(&instances[0].module, g->choices, wasm_features(g) | WASM_IMPORTS, 0);
    if (count > 1) wasm_module_build_on(&instances[1].module, g->choices, &instances[0].module);
    for (unsigned i = 0; i < count; i++) {
        instances[i].suspends =
            suspends && (calls_script(&instances[0].module) || calls_script(&instances[i].module));
        places[i] = instantiate(g, &instances[i], i ? instances : NULL);
    }
    run(g, instances, count);
    js_leave(g, outer);
    while (count--) {
        wasm_insert_bytes(g, places[count], &instances[count].module);
        wasm_module_clear(&instances[count].module);
    }
}
