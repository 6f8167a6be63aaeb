/* Collects entries in their sections, and puts the sections together. */
#include "lang/js/gen/wasm/builder.h"

enum { HAS_MAXIMUM = 1, IS_SHARED = 2, IS_64_BIT = 4 };
enum { FUNCTION_NAMES = 1 };

GString *wasm_begin_entry(WasmBuilder *b, SectionId id) {
    GString *outer = b->out;
    Section *section = &b->sections[id];
    section->count++;
    if (!section->entries) section->entries = g_string_new(NULL);
    b->out = section->entries;
    return outer;
}

void wasm_put_name(WasmBuilder *b, const char *name) {
    wasm_put_sized(b, name, strlen(name));
}

void wasm_put_entity_name(WasmBuilder *b, const Entity *entity) {
    char name[16];
    g_snprintf(name, sizeof name, "%c%u", entity_letter(entity), entity->index);
    wasm_put_name(b, entity == b->module->fuel ? "fuel" : name);
}

static void put_limits(WasmBuilder *b, const Entity *entity) {
    wasm_put_byte(b, (entity->maximum ? HAS_MAXIMUM : 0) | (entity->shared ? IS_SHARED : 0) |
                         (entity->address == I64 ? IS_64_BIT : 0));
    wasm_put_unsigned(b, entity->minimum);
    if (entity->maximum) wasm_put_unsigned(b, entity->maximum);
}

void wasm_put_entity_type(WasmBuilder *b, const Entity *entity) {
    switch (entity->kind) {
    case FUNCTION: wasm_put_unsigned(b, type_index(entity->type)); break;
    case TABLE: wasm_put_type(b, entity->type), put_limits(b, entity); break;
    case MEMORY: put_limits(b, entity); break;
    case GLOBAL: wasm_put_type(b, entity->type), wasm_put_byte(b, entity->writable); break;
    default: wasm_put_indexed(b, 0, type_index(entity->type));
    }
}

/* An entry is a whole recursive group. */
static void list_types(WasmBuilder *b) {
    for (unsigned i = 0; i < b->module->types->len; i++) {
        const Definition *type = b->module->types->pdata[i];
        if (type->group) wasm_begin_entry(b, SECTION_TYPE);
        wasm_put_definition(b, type);
    }
}

static void list_exports(WasmBuilder *b, EntityKind kind) {
    for (unsigned i = 0; i < entity_count(b->module, kind); i++) {
        const Entity *entity = entity_at(b->module, kind, i);
        if (!entity->exported) continue;
        wasm_begin_entry(b, SECTION_EXPORT);
        wasm_put_entity_name(b, entity);
        wasm_put_indexed(b, kind, i);
    }
}

static void list_names(WasmBuilder *b) {
    for (unsigned i = 0; i < entity_count(b->module, FUNCTION); i++) {
        wasm_begin_entry(b, SECTION_NAMES);
        wasm_put_unsigned(b, i);
        wasm_put_name(b, i % 3 ? "\u00e9" : i % 2 ? "" : "name");
    }
}

/* Puts the size of what was written from `start` on before it. */
static void insert_size(WasmBuilder *b, size_t start) {
    g_autoptr(GString) contents = g_string_new_len(b->out->str + start, b->out->len - start);
    g_string_truncate(b->out, start);
    wasm_put_sized(b, contents->str, contents->len);
}

static void put_section(WasmBuilder *b, SectionId id, unsigned number, const GString *entries) {
    wasm_put_byte(b, id < SECTION_HINTS ? id : SECTION_CUSTOM);
    size_t start = b->out->len;
    if (id == SECTION_HINTS) wasm_put_name(b, "metadata.code.branch_hint");
    if (id == SECTION_NAMES) wasm_put_name(b, "name"), wasm_put_byte(b, FUNCTION_NAMES);
    size_t list = b->out->len;
    wasm_put_unsigned(b, number);
    if (entries) g_string_append_len(b->out, entries->str, entries->len);
    if (id == SECTION_NAMES) insert_size(b, list);
    insert_size(b, start);
}

void wasm_assemble(WasmBuilder *b) {
    static const SectionId order[] = {
        SECTION_TYPE,       SECTION_IMPORT, SECTION_FUNCTION, SECTION_TABLE, SECTION_MEMORY,
        SECTION_TAG,        SECTION_GLOBAL, SECTION_EXPORT,   SECTION_START, SECTION_ELEMENT,
        SECTION_DATA_COUNT, SECTION_HINTS,  SECTION_CODE,     SECTION_DATA,  SECTION_NAMES,
    };
    list_types(b);
    for (EntityKind kind = 0; kind < ENTITY_KINDS; kind++) list_exports(b, kind);
    if (sometimes(b, 0, 8)) list_names(b);
    if (allows(b, WASM_BULK_MEMORY))
        b->sections[SECTION_DATA_COUNT].count = b->sections[SECTION_DATA].count;

    b->out = b->module->bytes = g_string_new_len("\0asm\1\0\0\0", 8);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        g_autoptr(GString) entries = b->sections[order[i]].entries;
        unsigned count = b->sections[order[i]].count;
        if (count) put_section(b, order[i], count, entries);
        if (order[i] == SECTION_START && b->start) put_section(b, order[i], b->start->index, NULL);
    }
}
