/* Instructions on tables. */
#include "lang/js/gen/wasm/builder.h"

/* As a rule it spares the first few, which indirect calls rely on. */
void wasm_slot(WasmBuilder *b, const Entity *table) {
    wasm_bounded(b, table->address, LEAST_LENGTH - 1);
    if (sometimes(b, WASM_TRAPS, 2)) return;
    wasm_put_integer(b, table->address, LEAST_LENGTH);
    wasm_put_op(b, table->address == I64 ? OP_I64_ADD : OP_I32_ADD);
}

static void get(WasmBuilder *b, Type type) {
    const Entity *table = wasm_pick_entity(b, TABLE, type);
    if (table) {
        wasm_slot(b, table);
        wasm_put_indexed(b, OP_TABLE_GET, table->index);
    }
    wasm_keep(b, ONE_TYPE(table ? table->type : VOID), type);
}

static void set(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *table = wasm_pick_entity(b, TABLE, VOID);
    bool fills = sometimes(b, 0, 3);
    wasm_slot(b, table);
    wasm_value(b, table->type);
    if (fills) wasm_bounded(b, table->address, SMALL_MASK);
    wasm_put_indexed(b, fills ? OP_TABLE_FILL : OP_TABLE_SET, table->index);
}

static void size(WasmBuilder *b, Type type) {
    const Entity *table = wasm_pick_entity(b, TABLE, VOID);
    wasm_put_indexed(b, OP_TABLE_SIZE, table->index);
    wasm_keep(b, ONE_TYPE(table->address), type);
}

static void grow(WasmBuilder *b, Type type) {
    const Entity *table = wasm_pick_entity(b, TABLE, VOID);
    wasm_value(b, table->type);
    wasm_growth(b, table);
    wasm_put_indexed(b, OP_TABLE_GROW, table->index);
    wasm_keep(b, ONE_TYPE(table->address), type);
}

static void copy(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *to = wasm_pick_entity(b, TABLE, VOID),
                 *from = wasm_pick_entity(b, TABLE, to->type);
    if (!from || !wasm_fits(b->module, from->type, to->type)) from = to;
    wasm_slot(b, to);
    wasm_slot(b, from);
    wasm_bounded(b, to->address == from->address ? to->address : I32, SMALL_MASK);
    wasm_put_indexed(b, OP_TABLE_COPY, to->index);
    wasm_put_unsigned(b, from->index);
}

static void init(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *table = wasm_pick_entity(b, TABLE, VOID);
    int segment = wasm_element_segment(b, table->type);
    if (segment < 0) return;
    wasm_slot(b, table);
    wasm_bounded(b, I32, SMALL_MASK);
    wasm_bounded(b, I32, SMALL_MASK);
    wasm_put_indexed(b, OP_TABLE_INIT, segment);
    wasm_put_unsigned(b, table->index);
    if (sometimes(b, WASM_TRAPS, 3)) wasm_put_indexed(b, OP_ELEM_DROP, segment);
}

static const WasmRule rules[] = {
    {{"table.get", 3}, get},
    {{"table.set", 8, LEAVES(VOID)}, set},
    {{"table.size", 1, LEAVES(VOID)}, size},
    {{"table.grow", 3, LEAVES(VOID)}, grow},
    {{"table.copy", 3, LEAVES(VOID) | WASM_BULK_MEMORY}, copy},
    {{"table.init", 3, LEAVES(VOID) | WASM_BULK_MEMORY}, init},
};

void wasm_table_operation(WasmBuilder *b, Type type) {
    static Menu menu = MENU("wasm.table", rules);
    wasm_apply(b, &menu, type);
}
