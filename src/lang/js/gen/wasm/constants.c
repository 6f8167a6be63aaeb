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

static void put_little_endian(GString *out, uint64_t bits, unsigned size) {
    for (unsigned i = 0; i < size; i++) put_byte(out, (bits >> 8 * i) & 0xff);
}

static void put_float(GString *out, char type, double value) {
    union {
        float single;
        double twice;
        uint32_t bits32;
        uint64_t bits64;
    } number = {.twice = value};
    if (type == 'f') number.single = (float)value;
    put_little_endian(out, type == 'f' ? number.bits32 : number.bits64, type == 'f' ? 4 : 8);
}

void wasm_zero(GString *out, char type) {
    switch (type) {
    case 'i': put_indexed(out, OP_I32_CONST, 0); break;
    case 'l': put_indexed(out, OP_I64_CONST, 0); break;
    case 'f':
    case 'd':
        put_op(out, type == 'f' ? OP_F32_CONST : OP_F64_CONST);
        put_float(out, type, 0);
        break;
    case 'v':
        put_op(out, OP_V128_CONST);
        put_little_endian(out, 0, 8);
        put_little_endian(out, 0, 8);
        break;
    case 'e': put_i32(out, 0), put_op(out, OP_REF_I31); break;
    case 'o': put_indexed(out, OP_STRUCT_NEW_DEFAULT, TYPE_STRUCT); break;
    case 'y':
    case 'z':
        put_i32(out, 6);
        put_indexed(out, OP_ARRAY_NEW_DEFAULT, type == 'y' ? TYPE_SHORTS : TYPE_OBJECTS);
        break;
    default: put_op(out, OP_REF_NULL), wasm_put_type(out, type);
    }
}

/* Lanes of any shape, all alike or each its own. */
static void vector_constant(WasmBuilder *b) {
    unsigned size = 1 << choice_below(b->choices, 4);
    bool floats = size >= 4 && choice_chance(b->choices, 1, 2);
    unsigned distinct = choice_chance(b->choices, 1, 2) ? 16 : size;
    put_op(b->out, OP_V128_CONST);
    for (unsigned done = 0; done < distinct; done += size) {
        if (floats)
            put_float(b->out, size == 4 ? 'f' : 'd', edge_float(b->choices));
        else
            put_little_endian(b->out, edge_integer(b->choices, 8 * size), size);
    }
    for (unsigned done = distinct; done < 16; done++)
        put_byte(b->out, b->out->str[b->out->len - size]);
}

void wasm_constant(WasmBuilder *b, char type) {
    switch (type) {
    case 'i': put_i32(b->out, (int32_t)edge_integer(b->choices, 32)); break;
    case 'l':
        put_op(b->out, OP_I64_CONST);
        put_signed(b->out, edge_integer(b->choices, 64));
        break;
    case 'f':
    case 'd':
        put_op(b->out, type == 'f' ? OP_F32_CONST : OP_F64_CONST);
        put_float(b->out, type, edge_float(b->choices));
        break;
    case 'v': vector_constant(b); break;
    default: wasm_zero(b->out, type);
    }
}
