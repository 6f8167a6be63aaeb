/* WebAssembly constants, most of them at the edge of some representation. */
#include <math.h>

#include "lang/js/gen/wasm/builder.h"

/* Small, or next to a power of two. */
static int64_t edge_integer(Choices *choices, unsigned bits) {
    switch (choice_below(choices, 4)) {
    case 0: return choice_small(choices, 70);
    case 1: return -1 - (int64_t)choice_small(choices, 70);
    case 2: {
        uint64_t power = 1ULL << choice_below(choices, bits);
        return (int64_t)(power + choice_below(choices, 3) - 1);
    }
    default: {
        static const uint64_t limits[] = {INT8_MAX,   UINT8_MAX,  INT16_MAX, UINT16_MAX, INT32_MAX,
                                          1ULL << 31, UINT32_MAX, INT64_MAX, 1ULL << 63};
        if (choice_chance(choices, 1, 3))
            return (int64_t)(choice_bits(choices) * 0x9e3779b97f4a7c15);
        return (int64_t)CHOICE_OF(choices, limits);
    }
    }
}

static double edge_float(Choices *choices) {
    static const double edges[] = {
        0,      1,       -1,       -0.0,      0.5,      -0.5,     1.5,       2.5,
        0.1,    0x1p23,  0x1p31,   -0x1p31,   0x1p32,   0x1p52,   0x1p63,    -0x1p63,
        0x1p64, 0x1p127, 0x1p-149, 0x1p-1074, 0x1p1023, INFINITY, -INFINITY, NAN,
    };
    if (!choice_chance(choices, 1, 3)) return CHOICE_OF(choices, edges);
    double whole = (double)edge_integer(choices, 64);
    return whole + 0.25 * choice_below(choices, 4);
}

static void put_little_endian(WasmBuilder *b, uint64_t bits, unsigned size) {
    for (unsigned i = 0; i < size; i++) wasm_put_byte(b, (bits >> 8 * i) & 0xff);
}

static void put_float(WasmBuilder *b, Type type, double value) {
    union {
        float single;
        double twice;
        uint32_t bits32;
        uint64_t bits64;
    } number = {.twice = value};
    if (type == F32) number.single = (float)value;
    put_little_endian(b, type == F32 ? number.bits32 : number.bits64, type == F32 ? 4 : 8);
}

static void float_constant(WasmBuilder *b, Type type, double value) {
    wasm_put_op(b, type == F32 ? OP_F32_CONST : OP_F64_CONST);
    put_float(b, type, value);
}

static void least_object(WasmBuilder *b, Type type) {
    const Definition *defined = definition(b->module, type);
    bool by_default = wasm_is_defaultable(defined);
    for (unsigned i = 0; !by_default && i < defined->fields.count; i++)
        wasm_zero(b, defined->fields.at[i]);
    if (defined->kind == ARRAYREF) wasm_put_integer(b, I32, LEAST_LENGTH);
    wasm_put_indexed(b, (defined->kind == ARRAYREF ? OP_ARRAY_NEW : OP_STRUCT_NEW) + by_default,
                     type_index(type));
}

static void least_reference(WasmBuilder *b, Type type) {
    if (!(type & NON_NULL)) {
        wasm_put_op(b, OP_REF_NULL);
        wasm_put_heap_type(b, type);
    } else if (wasm_top(b->module, type) == FUNCREF) {
        wasm_put_indexed(b, OP_REF_FUNC, wasm_function_of(b, type)->index);
    } else if (nullable(type) == I31REF || nullable(type) == EXTERNREF) {
        wasm_put_integer(b, I32, 0);
        wasm_put_op(b, OP_REF_I31);
        if (nullable(type) == EXTERNREF) wasm_put_op(b, OP_EXTERN_CONVERT_ANY);
    } else {
        least_object(b, is_defined(type) ? type : DEFINED + (nullable(type) == ARRAYREF));
    }
}

/* The simplest constant expression of a type. */
void wasm_zero(WasmBuilder *b, Type type) {
    switch (type) {
    case I8:
    case I16:
    case I32:
    case I64: wasm_put_integer(b, type, 0); break;
    case F32:
    case F64: float_constant(b, type, 0); break;
    case V128:
        wasm_put_op(b, OP_V128_CONST);
        put_little_endian(b, 0, 8);
        put_little_endian(b, 0, 8);
        break;
    default: least_reference(b, type);
    }
}

/* Lanes of any shape, all alike or each its own. */
static void vector_constant(WasmBuilder *b) {
    unsigned size = 1 << choice_below(b->choices, 4);
    bool floats = size >= 4 && choice_chance(b->choices, 1, 2);
    unsigned distinct = choice_chance(b->choices, 1, 2) ? 16 : size;
    wasm_put_op(b, OP_V128_CONST);
    for (unsigned done = 0; done < distinct; done += size) {
        if (floats)
            put_float(b, size == 4 ? F32 : F64, edge_float(b->choices));
        else
            put_little_endian(b, edge_integer(b->choices, 8 * size), size);
    }
    for (unsigned done = distinct; done < 16; done++)
        wasm_put_byte(b, b->out->str[b->out->len - size]);
}

void wasm_constant(WasmBuilder *b, Type type) {
    switch (type) {
    case I32: wasm_put_integer(b, type, edge_integer(b->choices, 32)); break;
    case I64: wasm_put_integer(b, type, edge_integer(b->choices, 64)); break;
    case F32:
    case F64: float_constant(b, type, edge_float(b->choices)); break;
    case V128: vector_constant(b); break;
    default: wasm_zero(b, choice_chance(b->choices, 5, 6) ? wasm_non_null(b, type) : type);
    }
}
