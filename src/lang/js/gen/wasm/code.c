/* The menus of values and statements, which lead to all other rules. */
#include "lang/js/gen/wasm/builder.h"

enum { CODE_MAX = 2500, FUNCTION_MAX = 900 }; /* bytes, past which nothing nests */

static void drop(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    wasm_value(b, wasm_any_type(b, ANY_TYPE));
    wasm_put_op(b, OP_DROP);
}

static void select_value(WasmBuilder *b, Type type) {
    wasm_values(b, &(Types){3, {type, type, I32}});
    if (is_reference(type) || sometimes(b, WASM_REFERENCES, 8)) {
        wasm_put_indexed(b, OP_SELECT_TYPED, 1);
        wasm_put_type(b, type);
    } else {
        wasm_put_op(b, OP_SELECT);
    }
}

/* Add, subtract or multiply. */
static void arithmetic(WasmBuilder *b, Type type) {
    wasm_values(b, &(Types){2, {type, type}});
    wasm_put_op(b, (type == I32 ? OP_I32_ADD : OP_I64_ADD) + choice_below(b->choices, 3));
}

static const WasmRule initializers[] = {
    {{"constant", 10}, wasm_constant},
    {{"global.get", 6}, wasm_global_get},
    {{"new reference", 30, ROOM | LEAVES_REFERENCE}, wasm_new_reference},
    {{"i32 arithmetic", 6, ROOM | LEAVES(I32) | WASM_EXTENDED_CONSTANTS}, arithmetic},
    {{"i64 arithmetic", 6, ROOM | LEAVES(I64) | WASM_EXTENDED_CONSTANTS}, arithmetic},
};
static Menu initializer_menu = MENU("wasm.initializer", initializers);

static const WasmRule numbers[] = {
    {{"constant", 14}, wasm_constant},
    {{"local.get", 26}, wasm_local_get},
    {{"global.get", 3, HAS(GLOBAL)}, wasm_global_get},
    {{"instruction", 40, ROOM}, wasm_instruction},
    {{"local.tee", 2, ROOM}, wasm_local_tee},
    {{"select", 3, ROOM}, select_value},
    {{"control", 4, ROOM}, wasm_control},
    {{"call", 2, ROOM | FUELLED}, wasm_call},
    {{"heap", 9, ROOM | WASM_GC}, wasm_heap_access},
    {{"reference", 5, ROOM | LEAVES(I32) | WASM_REFERENCES}, wasm_reference},
    {{"string", 8, ROOM | LEAVES(I32) | WASM_STRINGS}, wasm_string_call},
};
static Menu number_menu = MENU("wasm.number", numbers);

static const WasmRule references[] = {
    {{"constant", 3}, wasm_constant},
    {{"local.get", 26}, wasm_local_get},
    {{"global.get", 6, HAS(GLOBAL)}, wasm_global_get},
    {{"new", 12, ROOM}, wasm_new_reference},
    {{"conversion", 12, ROOM | WASM_GC}, wasm_reference},
    {{"local.tee", 2, ROOM}, wasm_local_tee},
    {{"select", 3, ROOM}, select_value},
    {{"control", 4, ROOM}, wasm_control},
    {{"call", 2, ROOM | FUELLED}, wasm_call},
    {{"heap", 6, ROOM | WASM_GC}, wasm_heap_access},
    {{"table", 4, ROOM | HAS(TABLE)}, wasm_table_operation},
};
static Menu reference_menu = MENU("wasm.reference", references);

static const WasmRule statements[] = {
    {{"drop", 3}, drop},
    {{"local.set", 14}, wasm_local_set},
    {{"observe", 4}, wasm_observe},
    {{"global.set", 4, HAS(GLOBAL)}, wasm_global_set},
    {{"instruction", 9, HAS(MEMORY)}, wasm_instruction},
    {{"memory", 3, HAS(MEMORY)}, wasm_memory_operation},
    {{"table", 4, HAS(TABLE) | WASM_REFERENCES}, wasm_table_operation},
    {{"heap", 10, WASM_GC}, wasm_heap_access},
    {{"string", 8, WASM_STRINGS}, wasm_string_call},
    {{"control", 13, ROOM}, wasm_control},
    {{"escape", 2, ROOM}, wasm_escape},
    {{"escape from try", 8, ROOM | IN_TRY}, wasm_escape},
    {{"call", 7, FUELLED}, wasm_call},
    {{"resume", 5, FUELLED | WASM_STACK_SWITCHING}, wasm_resume},
    {{"suspend", 12, WASM_STACK_SWITCHING}, wasm_suspend},
};
static Menu statement_menu = MENU("wasm.statement", statements);

static bool has_room(const WasmBuilder *b) {
    const GString *code = b->sections[SECTION_CODE].entries;
    size_t size = b->out->len;
    return b->depth < DEPTH_MAX && size < FUNCTION_MAX && size + (code ? code->len : 0) < CODE_MAX;
}

void wasm_apply(WasmBuilder *b, Menu *menu, Type type) {
    uint64_t allowed = b->allowed | (has_room(b) ? ROOM : 0) | (type ? LEAVES_VALUE : 0) |
                       (is_reference(type) ? LEAVES_REFERENCE : LEAVES(type));
    const WasmRule *rule = (const WasmRule *)menu->rows + choice_pick(b->choices, menu, allowed);
    if (rule->option.needs & ~allowed) /* none is on offer */
        wasm_keep(b, NO_TYPES, type);
    else
        rule->write(b, type);
}

static void nest(WasmBuilder *b, Menu *menu, Type type) {
    b->depth++;
    wasm_apply(b, menu, type);
    b->depth--;
}

/* Where dead code starts, the stack gives whatever is taken from it. */
static bool may_omit_value(const WasmBuilder *b) {
    return allows(b, IN_CODE) && b->function.dead_from && b->function.dead_from == b->out->len;
}

void wasm_value(WasmBuilder *b, Type type) {
    Menu *menu = is_reference(type) ? &reference_menu : &number_menu;
    NodeKind kind = node_kind("wasm.value", is_reference(type) ? ANYREF : type);
    choice_open(b->choices, allows(b, IN_CODE) ? kind : ~kind);
    if (!may_omit_value(b) || !sometimes(b, 0, 3))
        nest(b, allows(b, IN_CODE) ? menu : &initializer_menu, type);
    choice_close(b->choices);
}

/* The longer the list, the simpler its values. */
void wasm_values(WasmBuilder *b, const Types *types) {
    unsigned deeper = types->count / 4;
    b->depth += deeper;
    for (unsigned i = 0; i < types->count; i++) wasm_value(b, types->at[i]);
    b->depth -= deeper;
}

void wasm_statements(WasmBuilder *b, Length length) {
    NodeKind kind = node_kind("wasm.statement", 0);
    choice_open(b->choices, node_kind("wasm.statements", 0));
    for (unsigned i = 0; has_room(b) && choice_open_next(b->choices, kind, i, length); i++) {
        nest(b, &statement_menu, VOID);
        choice_close(b->choices);
    }
    choice_close(b->choices);
}

void wasm_initializer(WasmBuilder *b, Type type) {
    uint64_t in_code = b->allowed & IN_CODE;
    unsigned depth = b->depth;
    b->allowed &= ~IN_CODE;
    b->depth = MAX(depth, DEPTH_MAX - 3);
    wasm_value(b, type);
    wasm_put_op(b, OP_END);
    b->depth = depth;
    b->allowed |= in_code;
}
