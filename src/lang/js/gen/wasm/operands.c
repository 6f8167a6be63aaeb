/* Operands that are more than a value of some type: they keep an instruction from trapping, as a
 * rule, or keep the bits of a NaN from showing. */
#include "lang/js/gen/wasm/builder.h"

enum { PAGE_BYTES = 0x10000, GROWTH_MAX = 4 };

/* Turns NaN on the stack into zero: select(x, 0, x == x). */
void wasm_hide_nan(WasmBuilder *b, Type type) {
    if (allows(b, WASM_UNSTABLE)) return;
    unsigned scratch = wasm_scratch_local(b, type);
    wasm_put_indexed(b, OP_LOCAL_TEE, scratch);
    wasm_zero(b, type);
    wasm_put_indexed(b, OP_LOCAL_GET, scratch);
    wasm_put_indexed(b, OP_LOCAL_GET, scratch);
    wasm_put_op(b, type == F32 ? OP_F32_EQ : OP_F64_EQ);
    wasm_put_op(b, OP_SELECT);
}

void wasm_hide_nan_lanes(WasmBuilder *b, Type lane) {
    if (allows(b, WASM_UNSTABLE)) return;
    unsigned scratch = wasm_scratch_local(b, V128);
    wasm_put_indexed(b, OP_LOCAL_TEE, scratch);
    wasm_put_indexed(b, OP_LOCAL_GET, scratch);
    wasm_put_indexed(b, OP_LOCAL_GET, scratch);
    wasm_put_op(b, lane == F32 ? OP_F32X4_EQ : OP_F64X2_EQ);
    wasm_put_op(b, OP_V128_AND);
}

/* A constant within `mask`, or a value cut down to it. */
void wasm_bounded(WasmBuilder *b, Type type, int32_t mask) {
    choice_open(b->choices, node_kind("wasm.bounded", 0));
    if (sometimes(b, WASM_TRAPS, 12)) {
        wasm_value(b, type);
    } else if (sometimes(b, 0, 2)) {
        wasm_value(b, type);
        wasm_put_integer(b, type, mask);
        wasm_put_op(b, type == I64 ? OP_I64_AND : OP_I32_AND);
    } else {
        wasm_put_integer(b, type, choice_below(b->choices, mask + 1) & mask);
    }
    choice_close(b->choices);
}

void wasm_address(WasmBuilder *b, const Entity *memory) {
    wasm_bounded(b, memory->address, 64 - 8);
    if (!sometimes(b, WASM_TRAPS, 6)) return;
    wasm_put_integer(b, memory->address, PAGE_BYTES - 64 + choice_small(b->choices, 64));
    wasm_put_op(b, memory->address == I64 ? OP_I64_ADD : OP_I32_ADD);
}

/* By how much a table or a memory grows. One without a maximum grows by one, while it is small. */
void wasm_growth(WasmBuilder *b, const Entity *entity) {
    if (entity->maximum) {
        wasm_bounded(b, entity->address, SMALL_MASK);
        return;
    }
    wasm_put_indexed(b, entity->kind == TABLE ? OP_TABLE_SIZE : OP_MEMORY_SIZE, entity->index);
    if (entity->address == I64) wasm_put_op(b, OP_I32_WRAP);
    wasm_put_integer(b, I32, GROWTH_MAX * entity->minimum);
    wasm_put_op(b, OP_I32_LT_U);
    if (entity->address == I64) wasm_put_op(b, OP_I64_EXTEND_U);
}

/* A reference that is seldom null. A local of a nullable type starts as an object too. */
void wasm_object(WasmBuilder *b, Type type) {
    choice_open(b->choices, node_kind("wasm.object", 0));
    if (sometimes(b, WASM_TRAPS, 4))
        wasm_value(b, nullable(type));
    else if (sometimes(b, 0, 3))
        wasm_local_get(b, nullable(type));
    else
        wasm_value(b, wasm_non_null(b, type));
    choice_close(b->choices);
}

static void divisor(WasmBuilder *b, Type type) {
    bool constant = !sometimes(b, 0, 2); /* those get their own code */
    if (constant)
        wasm_constant(b, type);
    else
        wasm_value(b, type);
    bool may_be_zero = !constant || b->out->str[b->out->len - 1] == 0;
    if (!may_be_zero || sometimes(b, WASM_TRAPS, 2)) return;
    wasm_put_integer(b, type, 1);
    wasm_put_op(b, type == I32 ? OP_I32_OR : OP_I64_OR);
}

/* The letters are listed in instructions.c. */
void wasm_operand(WasmBuilder *b, char letter) {
    static const Type types[] = {['i'] = I32, ['l'] = I64, ['f'] = F32, ['d'] = F64, ['v'] = V128};
    Type type = types[(int)g_ascii_tolower(letter)];
    switch (letter) {
    case '0': wasm_put_integer(b, I64, 0); break;
    case 'I':
    case 'L': divisor(b, type); break;
    case 'F':
    case 'D': wasm_value(b, type), wasm_hide_nan(b, type); break;
    default: wasm_value(b, type);
    }
}
