/* A module's functions, tables, memories, globals and tags, whether imported or defined. */
#include "lang/js/gen/wasm/builder.h"

enum { TABLE_HAS_INITIALIZER = 0x40 };

static Entity *add(WasmBuilder *b, Entity entity) {
    entity.index = entity_count(b->module, entity.kind);
    g_ptr_array_add(b->module->entities[entity.kind], g_memdup2(&entity, sizeof entity));
    if (!entity.reserved) b->allowed |= HAS(entity.kind);
    return entity_at(b->module, entity.kind, entity.index);
}

/* Of the reserved globals, the only i32 is the fuel. */
static void first_value(WasmBuilder *b, const Entity *entity) {
    if (!entity->reserved) {
        wasm_initializer(b, entity->type);
        return;
    }
    if (entity->type == I32)
        wasm_put_integer(b, I32, WASM_FUEL);
    else
        wasm_zero(b, entity->type);
    wasm_put_op(b, OP_END);
}

Entity *wasm_define(WasmBuilder *b, Entity entity) {
    static const SectionId sections[] = {SECTION_FUNCTION, SECTION_TABLE, SECTION_MEMORY,
                                         SECTION_GLOBAL, SECTION_TAG};
    GString *outer = wasm_begin_entry(b, sections[entity.kind]);
    bool filled = entity.kind == TABLE && entity.type != FUNCREF && allows(b, WASM_GC);
    if (filled) wasm_put_indexed(b, TABLE_HAS_INITIALIZER, 0);
    wasm_put_entity_type(b, &entity);
    if (filled || entity.kind == GLOBAL) first_value(b, &entity);
    b->out = outer;
    return add(b, entity);
}

/* Without a `name`, under its own. */
Entity *wasm_import(WasmBuilder *b, Entity entity, const char *module, const char *name) {
    entity.imported = true;
    Entity *import = add(b, entity);
    wasm_begin_entry(b, SECTION_IMPORT);
    wasm_put_name(b, module);
    if (name)
        wasm_put_name(b, name);
    else
        wasm_put_entity_name(b, import);
    wasm_put_byte(b, import->kind);
    wasm_put_entity_type(b, import);
    return import;
}

const Entity *wasm_pick_entity(WasmBuilder *b, EntityKind kind, Type type) {
    Candidates fitting = {0};
    for (unsigned i = 0; i < entity_count(b->module, kind); i++) {
        const Entity *entity = entity_at(b->module, kind, i);
        if (!entity->reserved && (!type || wasm_fits(b->module, entity->type, nullable(type))))
            offer(&fitting, entity->id, (int)i);
    }
    int index = pick(b, &fitting, -1);
    return index < 0 ? NULL : entity_at(b->module, kind, index);
}

/* Defines one if need be, which only references lead to. */
const Entity *wasm_function_of(WasmBuilder *b, Type type) {
    const Entity *known = wasm_pick_entity(b, FUNCTION, type);
    if (known) return known;
    return wasm_define(
        b, (Entity){~definition(b->module, type)->id, FUNCTION, .type = nullable(type)});
}

static void draw_function(WasmBuilder *b, Entity *function) {
    if (sometimes(b, WASM_GC, 3)) function->type = wasm_declared_type(b, FUNCREF);
    bool internal = !function->imported && sometimes(b, 0, 5);
    if (!function->type) function->type = wasm_new_signature(b, internal ? ANY_TYPE : PASSABLE);
}

static void draw_table(WasmBuilder *b, Entity *table) {
    table->type = sometimes(b, WASM_REFERENCES, 2) ? wasm_reference_type(b) : FUNCREF;
    if (table->imported && table->type != FUNCREF) table->type = EXTERNREF;
    table->address = sometimes(b, WASM_TABLE64, 3) ? I64 : I32;
    table->minimum = WASM_TABLE_SIZE;
    table->maximum = sometimes(b, 0, 3) ? 0 : WASM_TABLE_SIZE + choice_small(b->choices, 32);
}

static void draw_memory(WasmBuilder *b, Entity *memory) {
    uint64_t wide = WASM_MEMORY64 | (memory->imported ? WASM_TABLE64 : 0);
    memory->address = sometimes(b, wide, 2) ? I64 : I32;
    memory->shared = sometimes(b, WASM_THREADS, 3);
    memory->minimum = sometimes(b, 0, 8) ? 2 : 1;
    memory->maximum = memory->minimum + choice_below(b->choices, 4);
    if (!memory->shared && sometimes(b, 0, 3)) memory->maximum = 0;
}

static void draw_global(WasmBuilder *b, Entity *global) {
    global->type = wasm_any_type(b, global->imported ? NAMED : ANY_TYPE);
    global->writable = !sometimes(b, 0, global->imported ? 2 : 4);
}

static void draw_tag(WasmBuilder *b, Entity *tag) {
    Types parameters = {0};
    wasm_add_types(b, &parameters, (Length){0, 12, 60}, tag->imported ? NAMED : ANY_TYPE);
    if (sometimes(b, WASM_REFERENCES, 4)) parameters = *ONE_TYPE(EXTERNREF); /* as JSTag has */
    tag->type = wasm_signature(b, &parameters, NO_TYPES);
}

static const struct {
    void (*draw)(WasmBuilder *b, Entity *entity);
    Length imports, definitions;
    uint64_t any_of, for_several;
} kinds[] = {
    [FUNCTION] = {draw_function, {0, 4, 45}, {0, 6, 62}, UINT64_MAX},
    [TABLE] = {draw_table, {0, 2, 12}, {0, 3, 40}, UINT64_MAX, WASM_REFERENCES},
    [MEMORY] = {draw_memory, {0, 2, 18}, {0, 2, 50}, UINT64_MAX, WASM_MULTI_MEMORY},
    [GLOBAL] = {draw_global, {0, 4, 25}, {0, 8, 62}, UINT64_MAX},
    [TAG] = {draw_tag, {0, 2, 25}, {1, 3, 35}, WASM_EXCEPTIONS | WASM_TRY_TABLE},
};

/* An import may ask for less than it gets. */
static void widen(WasmBuilder *b, Entity *import) {
    if (import->kind == FUNCTION && definition(b->module, import->type)->super)
        import->type = definition(b->module, import->type)->super;
    if (import->kind == GLOBAL && !import->writable && is_reference(import->type))
        import->type = wasm_supertype(b, import->type);
}

static void take_from_peer(WasmBuilder *b, Entity *entity) {
    Candidates exports = {0};
    for (unsigned i = 0; i < entity_count(b->peer, entity->kind); i++) {
        const Entity *export = entity_at(b->peer, entity->kind, i);
        if (export->exported && !export->reserved) offer(&exports, export->id, (int)i);
    }
    int index = pick(b, &exports, -1);
    if (index < 0) return;
    uint32_t id = entity->id;
    const Entity *source = entity_at(b->peer, entity->kind, index);
    *entity = *source;
    entity->id = id;
    entity->source = source;
    if (sometimes(b, WASM_GC, 3)) widen(b, entity);
}

static void declare(WasmBuilder *b, EntityKind kind, bool imported) {
    Entity entity = {choice_new_id(b->choices), kind, .imported = imported, .exported = true};
    if (imported && b->peer && !sometimes(b, 0, 6)) take_from_peer(b, &entity);
    if (!entity.source) kinds[kind].draw(b, &entity);
    if (imported)
        wasm_import(b, entity, "m", NULL);
    else
        wasm_define(b, entity);
}

static void declare_some(WasmBuilder *b, EntityKind kind, bool imported) {
    Length length = imported ? kinds[kind].imports : kinds[kind].definitions;
    if (imported && b->peer) length.percent = 65;
    if (!allows(b, kinds[kind].for_several)) length.most = !entity_count(b->module, kind);
    if (!(b->allowed & kinds[kind].any_of)) return;
    NodeKind node = node_kind("wasm.entity", 2 * kind + imported);
    choice_open(b->choices, node_kind("list", node));
    for (unsigned i = 0; choice_open_next(b->choices, node, i, length); i++) {
        declare(b, kind, imported);
        choice_close(b->choices);
    }
    choice_close(b->choices);
}

static void declare_fuel(WasmBuilder *b) {
    Entity fuel = {
        .kind = GLOBAL, .type = I32, .writable = true, .exported = true, .reserved = true};
    fuel.source = b->peer ? b->peer->fuel : NULL;
    b->module->fuel = b->peer ? wasm_import(b, fuel, "m", "fuel") : wasm_define(b, fuel);
}

static const Entity *define_export(WasmBuilder *b, EntityKind kind, Type type) {
    return wasm_define(b, (Entity){choice_new_id(b->choices), kind, .type = type, .writable = true,
                                   .exported = true});
}

const Entity *wasm_sample(const Module *module, Type type) {
    for (unsigned i = entity_count(module, GLOBAL); i--;) {
        const Entity *global = entity_at(module, GLOBAL, i);
        if (!global->reserved && wasm_fits(module, global->type, type)) return global;
    }
    return NULL;
}

/* JavaScript cannot make most references, so it gets them from globals. */
static void define_samples(WasmBuilder *b, const Types *types) {
    for (unsigned i = 0; i < types->count; i++) {
        Type type = types->at[i];
        if (!is_reference(type) || type == EXTERNREF || wasm_sample(b->module, type)) continue;
        choice_open(b->choices, node_kind("wasm.sample", 0));
        define_export(b, GLOBAL, type);
        choice_close(b->choices);
    }
}

void wasm_declare_entities(WasmBuilder *b) {
    Module *module = b->module;
    if (allows(b, WASM_STRINGS)) wasm_import_strings(b);
    for (EntityKind kind = 0; allows(b, WASM_IMPORTS) && kind < ENTITY_KINDS; kind++)
        declare_some(b, kind, true);
    declare_fuel(b);
    choice_open(b->choices, node_kind("wasm.main", 0));
    module->main = define_export(b, FUNCTION, wasm_new_signature(b, LENIENT));
    choice_close(b->choices);
    for (EntityKind kind = 0; kind < ENTITY_KINDS; kind++) declare_some(b, kind, false);

    if (allows(b, WASM_GC))
        module->object = define_export(b, GLOBAL, wasm_declared_type(b, EQREF) | NON_NULL);
    for (unsigned i = 0; i < entity_count(module, FUNCTION); i++) {
        const Entity *function = entity_at(module, FUNCTION, i);
        const Definition *signature = definition(module, function->type);
        if (!function->exported || function->reserved) continue;
        define_samples(b, function->imported && !function->source ? &signature->results
                                                                  : &signature->fields);
    }
}
