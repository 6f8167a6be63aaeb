/* Operands that are more than a value of some type: they keep an instruction from trapping, as a
 * rule, or keep the bits of a NaN from showing. The letters are listed in instructions.c. */
#include "lang/js/gen/wasm/builder.h"

/* Turns NaN on the stack into zero: select(x, 0, x == x). */
static void hide_nan(WasmBuilder *b, char type) {
    uint32_t scratch = wasm_scratch_local(b, type);
    put_indexed(b->out, OP_LOCAL_TEE, scratch);
    wasm_zero(b->out, type);
    put_indexed(b->out, OP_LOCAL_GET, scratch);
    put_indexed(b->out, OP_LOCAL_GET, scratch);
    put_op(b->out, type == 'f' ? OP_F32_EQ : OP_F64_EQ);
    put_op(b->out, OP_SELECT);
}

void wasm_hide_nan_lanes(WasmBuilder *b, unsigned equals) {
    uint32_t scratch = wasm_scratch_local(b, 'v');
    put_indexed(b->out, OP_LOCAL_TEE, scratch);
    put_indexed(b->out, OP_LOCAL_GET, scratch);
    put_indexed(b->out, OP_LOCAL_GET, scratch);
    put_op(b->out, equals);
    put_op(b->out, OP_V128_AND);
}

/* A constant within `mask`, or a value cut down to it; now and then any value, which may trap. */
static void masked(WasmBuilder *b, int32_t mask) {
    if (!choice_chance(b->choices, 2, 3)) {
        put_i32(b->out, (int32_t)choice_below(b->choices, mask + 1) & mask);
        return;
    }
    wasm_value(b, 'i');
    if (choice_chance(b->choices, 1, 24)) return;
    put_i32(b->out, mask);
    put_op(b->out, OP_I32_AND);
}

static void address(WasmBuilder *b) {
    masked(b, WASM_BUSY_BYTES / 2 - 8);
    if (!choice_chance(b->choices, 1, 16)) return;
    put_i32(b->out, 0x10000 - 64 + (int32_t)choice_small(b->choices, 64));
    put_op(b->out, OP_I32_ADD);
}

static void divisor(WasmBuilder *b, char type) {
    if (!choice_chance(b->choices, 1, 2)) { /* constants get their own code */
        wasm_constant(b, type);
        return;
    }
    wasm_value(b, type);
    if (choice_chance(b->choices, 1, 8)) return;
    put_indexed(b->out, type == 'i' ? OP_I32_CONST : OP_I64_CONST, 1);
    put_op(b->out, type == 'i' ? OP_I32_OR : OP_I64_OR);
}

static void function_reference(WasmBuilder *b) {
    const WasmModule *module = b->module;
    if (!choice_chance(b->choices, 7, 8)) {
        put_indexed(b->out, OP_REF_NULL, TYPE_FUNCREF);
    } else if (choice_chance(b->choices, 1, 2)) {
        masked(b, 3);
        put_indexed(b->out, OP_TABLE_GET, 0);
    } else {
        size_t function = choice_id(b->choices, module->function_ids, module->function_count);
        put_indexed(b->out, OP_REF_FUNC, function);
    }
}

void wasm_operand(WasmBuilder *b, char letter) {
    char type = g_ascii_tolower(letter);
    switch (letter) {
    case 'a': address(b); break;
    case 's': masked(b, 3); break;
    case 'S': put_i32(b->out, 4 + (int32_t)choice_small(b->choices, 300)); break;
    case 'n': wasm_value(b, 'i'), put_op(b->out, OP_REF_I31); break;
    case 'p': function_reference(b); break;
    case 'I':
    case 'L': divisor(b, type); break;
    case 'F':
    case 'D': wasm_value(b, type), hide_nan(b, type); break;
    default: wasm_value(b, type);
    }
}
