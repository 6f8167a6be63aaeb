/* Data and element segments. Passive ones are made when an instruction needs them. */
#include "lang/js/gen/wasm/builder.h"

enum { ACTIVE, PASSIVE, ACTIVE_WITH_INDEX, DECLARATIVE, WITH_EXPRESSIONS };
enum { RANDOM_BYTES = 24 };

static void put_data(WasmBuilder *b, unsigned size) {
    uint32_t seed = choice_bits(b->choices);
    wasm_put_unsigned(b, size);
    for (unsigned i = 0; i < size; i++)
        wasm_put_byte(b, seed && i < RANDOM_BYTES ? rng_mix(seed * (i + 1)) & 0xff : i % 10);
}

unsigned wasm_data_segment(WasmBuilder *b, unsigned size) {
    for (unsigned i = 0; i < b->data_sizes->len; i++)
        if (g_array_index(b->data_sizes, unsigned, i) >= size) return i;
    GString *outer = wasm_begin_entry(b, SECTION_DATA);
    wasm_put_byte(b, PASSIVE);
    put_data(b, size);
    b->out = outer;
    return g_array_append_val(b->data_sizes, size)->len - 1;
}

/* Each function is in the place of its own index, which is where indirect calls look for it. */
static void put_functions(WasmBuilder *b, unsigned count) {
    wasm_put_unsigned(b, count);
    for (unsigned i = 0; i < count; i++) {
        const Entity *function =
            entity_at(b->module, FUNCTION, i % entity_count(b->module, FUNCTION));
        wasm_put_unsigned(b, (function->reserved ? b->module->main : function)->index);
    }
}

static void put_expressions(WasmBuilder *b, Type type) {
    wasm_put_type(b, type);
    wasm_put_unsigned(b, 2 * LEAST_LENGTH);
    size_t start = b->out->len;
    unsigned depth = b->depth;
    b->depth = DEPTH_MAX - 1;
    for (unsigned i = 0; i < 2; i++) wasm_initializer(b, type);
    b->depth = depth;
    size_t size = b->out->len - start;
    for (unsigned i = 1; i < LEAST_LENGTH; i++)
        g_string_append_len(b->out, b->out->str + start, size);
}

int wasm_element_segment(WasmBuilder *b, Type type) {
    if (type != FUNCREF && !allows(b, WASM_GC)) return -1;
    for (unsigned i = 0; i < b->element_types->len; i++)
        if (wasm_fits(b->module, g_array_index(b->element_types, Type, i), type)) return (int)i;
    GString *outer = wasm_begin_entry(b, SECTION_ELEMENT);
    if (type == FUNCREF) {
        wasm_put_indexed(b, PASSIVE, FUNCTION);
        put_functions(b, 2 * LEAST_LENGTH);
    } else {
        wasm_put_byte(b, PASSIVE | WITH_EXPRESSIONS);
        put_expressions(b, type);
    }
    b->out = outer;
    return (int)g_array_append_val(b->element_types, type)->len - 1;
}

static void begin_active(WasmBuilder *b, SectionId section, const Entity *target, unsigned offset) {
    wasm_begin_entry(b, section);
    wasm_put_byte(b, target->index ? ACTIVE_WITH_INDEX : ACTIVE);
    if (target->index) wasm_put_unsigned(b, target->index);
    wasm_put_integer(b, target->address, offset);
    wasm_put_op(b, OP_END);
}

static void fill_memory(WasmBuilder *b, const Entity *memory) {
    choice_open(b->choices, node_kind("wasm.data", 0));
    if (choice_chance(b->choices, 3, 4)) {
        begin_active(b, SECTION_DATA, memory, choice_small(b->choices, 32));
        put_data(b, RANDOM_BYTES);
    }
    choice_close(b->choices);
}

static void fill_table(WasmBuilder *b, const Entity *table) {
    if (table->type != FUNCREF) return;
    begin_active(b, SECTION_ELEMENT, table, 0);
    if (table->index) wasm_put_byte(b, FUNCTION);
    put_functions(b, WASM_TABLE_SIZE);
}

/* These come last, when all functions are known. */
void wasm_active_segments(WasmBuilder *b) {
    for (unsigned i = 0; i < entity_count(b->module, MEMORY); i++)
        fill_memory(b, entity_at(b->module, MEMORY, i));
    for (unsigned i = 0; i < entity_count(b->module, TABLE); i++)
        fill_table(b, entity_at(b->module, TABLE, i));
    if (!allows(b, WASM_REFERENCES)) return;
    wasm_begin_entry(b, SECTION_ELEMENT);
    wasm_put_indexed(b, DECLARATIVE, FUNCTION);
    put_functions(b, entity_count(b->module, FUNCTION));
}
