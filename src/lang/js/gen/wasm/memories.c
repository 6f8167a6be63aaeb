/* Instructions on a memory as a whole, or on a range of it. */
#include "lang/js/gen/wasm/builder.h"

enum { LENGTH_MASK = 63 }; /* compilers inline copies about this short */

static void size(WasmBuilder *b, Type type) {
    const Entity *memory = wasm_pick_entity(b, MEMORY, VOID);
    wasm_put_indexed(b, OP_MEMORY_SIZE, memory->index);
    wasm_keep(b, ONE_TYPE(memory->address), type);
}

static void grow(WasmBuilder *b, Type type) {
    const Entity *memory = wasm_pick_entity(b, MEMORY, VOID);
    wasm_growth(b, memory);
    wasm_put_indexed(b, OP_MEMORY_GROW, memory->index);
    wasm_keep(b, ONE_TYPE(memory->address), type);
}

static void fill(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *memory = wasm_pick_entity(b, MEMORY, VOID);
    wasm_address(b, memory);
    wasm_value(b, I32);
    wasm_bounded(b, memory->address, LENGTH_MASK);
    wasm_put_indexed(b, OP_MEMORY_FILL, memory->index);
}

static void copy(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *to = wasm_pick_entity(b, MEMORY, VOID), *from = wasm_pick_entity(b, MEMORY, VOID);
    wasm_address(b, to);
    wasm_address(b, from);
    wasm_bounded(b, to->address == from->address ? to->address : I32, LENGTH_MASK);
    wasm_put_indexed(b, OP_MEMORY_COPY, to->index);
    wasm_put_unsigned(b, from->index);
}

static void init(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *memory = wasm_pick_entity(b, MEMORY, VOID);
    wasm_address(b, memory);
    wasm_bounded(b, I32, SMALL_MASK);
    wasm_bounded(b, I32, SMALL_MASK);
    wasm_put_indexed(b, OP_MEMORY_INIT, wasm_data_segment(b, LEAST_LENGTH));
    wasm_put_unsigned(b, memory->index);
}

static void drop(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    wasm_put_indexed(b, OP_DATA_DROP, wasm_data_segment(b, LEAST_LENGTH));
}

static const WasmRule rules[] = {
    {{"memory.size", 2}, size},
    {{"memory.grow", 3}, grow},
    {{"memory.fill", 4, WASM_BULK_MEMORY}, fill},
    {{"memory.copy", 5, WASM_BULK_MEMORY}, copy},
    {{"memory.init", 3, WASM_BULK_MEMORY}, init},
    {{"data.drop", 1, WASM_BULK_MEMORY | WASM_TRAPS}, drop},
};

void wasm_memory_operation(WasmBuilder *b, Type type) {
    static Menu menu = MENU("wasm.memory", rules);
    wasm_apply(b, &menu, type);
}
