/* WebAssembly's plain instructions, those that take operands and leave at most one value. */
#include "lang/js/gen/wasm/builder.h"

typedef enum {
    PLAIN,
    ACCESS,      /* alignment and offset follow; `size` is the log of the bytes accessed */
    ATOMIC,      /* likewise, with exact alignment */
    LANE,        /* `size` is the log of a lane's bytes */
    ACCESS_LANE, /* both */
    SHUFFLE,
    INDEXED,    /* `size` indexes follow, a byte each; 0 is the only memory, table or segment */
    FLOAT_LANES /* may leave NaN in lanes of `size` */
} Form;

/* `count` opcodes alike, `step` apart. Besides types, operands may be: a, an address; s, a small
 * number; S, a length; n, an i31; p, a function reference; I or L, a divisor; F or D, a float whose
 * bits will show. */
typedef struct {
    Option option;
    const char *operands;
    unsigned first, count;
    Form form;
    unsigned size, step;
    char indexes[2];
} Instruction;

#define ROW(name, needs, type, operands, first, count, ...)                                        \
    { {name, 2 + (count), (needs) | LEAVES(type)}, operands, first, count, __VA_ARGS__ }
#define CORE(name, ...) ROW(name, 0, __VA_ARGS__)
#define MEMORY(name, ...) ROW(name, HAS_MEMORY, __VA_ARGS__)
#define BULK(name, ...) ROW(name, HAS_MEMORY | WASM_BULK_MEMORY, __VA_ARGS__)
#define TABLE(name, ...) ROW(name, HAS_TABLE | WASM_BULK_MEMORY | WASM_REFERENCES, __VA_ARGS__)
#define SIMD(name, type, operands, first, ...)                                                     \
    ROW(name, WASM_SIMD, type, operands, OP_SIMD | (first), __VA_ARGS__)
#define SIMD_MEMORY(name, type, operands, first, ...)                                              \
    ROW(name, WASM_SIMD | HAS_MEMORY, type, operands, OP_SIMD | (first), __VA_ARGS__)
#define THREADS(name, type, operands, first, count, size)                                          \
    ROW(name, WASM_THREADS | HAS_MEMORY, type, operands, OP_ATOMIC | (first), count, ATOMIC, size, \
        7)

#define GC(name, type, operands, first, count, size, ...)                                          \
    ROW(name, WASM_GC, type, operands, OP_GC | (first), count, INDEXED, size, 1, {__VA_ARGS__})
#define FIELD(name, type, operand, index)                                                          \
    GC("struct.get_" name, type, "o", 2, 1, 2, TYPE_STRUCT, index),                                \
        GC("struct.set_" name, 0, "o" operand, 5, 1, 2, TYPE_STRUCT, index)

/* Atomic instructions come in groups of seven widths. */
#define ATOMICS(name, type, operand, width, size)                                                  \
    THREADS(name ".load", type, "a", 0x10 + (width), 1, size),                                     \
        THREADS(name ".store", 0, "a" operand, 0x17 + (width), 1, size),                           \
        THREADS(name ".rmw", type, "a" operand, 0x1e + (width), 6, size),                          \
        THREADS(name ".cmpxchg", type, "a" operand operand, 0x48 + (width), 1, size)

static const Instruction instructions[] = {
    CORE("nop", 0, "", 0x01, 1, PLAIN),
    CORE("i32.arithmetic", 'i', "ii", 0x6a, 3, PLAIN),
    CORE("i32.divide", 'i', "iI", 0x6d, 4, PLAIN),
    CORE("i32.bitwise", 'i', "ii", 0x71, 8, PLAIN),
    CORE("i32.count", 'i', "i", 0x67, 3, PLAIN),
    CORE("i32.eqz", 'i', "i", 0x45, 1, PLAIN),
    CORE("i32.compare", 'i', "ii", 0x46, 10, PLAIN),
    CORE("i64.arithmetic", 'l', "ll", 0x7c, 3, PLAIN),
    CORE("i64.divide", 'l', "lL", 0x7f, 4, PLAIN),
    CORE("i64.bitwise", 'l', "ll", 0x83, 8, PLAIN),
    CORE("i64.count", 'l', "l", 0x79, 3, PLAIN),
    CORE("i64.eqz", 'i', "l", 0x50, 1, PLAIN),
    CORE("i64.compare", 'i', "ll", 0x51, 10, PLAIN),
    CORE("f32.unary", 'f', "f", 0x8b, 7, PLAIN),
    CORE("f32.binary", 'f', "ff", 0x92, 6, PLAIN),
    CORE("f32.copysign", 'f', "fF", 0x98, 1, PLAIN),
    CORE("f32.compare", 'i', "ff", 0x5b, 6, PLAIN),
    CORE("f64.unary", 'd', "d", 0x99, 7, PLAIN),
    CORE("f64.binary", 'd', "dd", 0xa0, 6, PLAIN),
    CORE("f64.copysign", 'd', "dD", 0xa6, 1, PLAIN),
    CORE("f64.compare", 'i', "dd", 0x61, 6, PLAIN),

    CORE("i32.wrap", 'i', "l", 0xa7, 1, PLAIN),
    CORE("i64.extend", 'l', "i", 0xac, 2, PLAIN),
    {{"i32.trunc_f32", 1, LEAVES('i')}, "f", 0xa8, 2}, /* rare, since they often trap */
    {{"i32.trunc_f64", 1, LEAVES('i')}, "d", 0xaa, 2},
    {{"i64.trunc_f32", 1, LEAVES('l')}, "f", 0xae, 2},
    {{"i64.trunc_f64", 1, LEAVES('l')}, "d", 0xb0, 2},
    CORE("f32.convert_i32", 'f', "i", 0xb2, 2, PLAIN),
    CORE("f32.convert_i64", 'f', "l", 0xb4, 2, PLAIN),
    CORE("f32.demote", 'f', "d", 0xb6, 1, PLAIN),
    CORE("f64.convert_i32", 'd', "i", 0xb7, 2, PLAIN),
    CORE("f64.convert_i64", 'd', "l", 0xb9, 2, PLAIN),
    CORE("f64.promote", 'd', "f", 0xbb, 1, PLAIN),
    CORE("i32.reinterpret", 'i', "F", 0xbc, 1, PLAIN),
    CORE("i64.reinterpret", 'l', "D", 0xbd, 1, PLAIN),
    CORE("f32.reinterpret", 'f', "i", 0xbe, 1, PLAIN),
    CORE("f64.reinterpret", 'd', "l", 0xbf, 1, PLAIN),
    ROW("i32.extend_s", WASM_SIGN_EXTENSION, 'i', "i", 0xc0, 2, PLAIN),
    ROW("i64.extend_s", WASM_SIGN_EXTENSION, 'l', "l", 0xc2, 3, PLAIN),
    ROW("i32.trunc_sat_f32", WASM_SATURATION, 'i', "f", OP_MISC | 0, 2, PLAIN),
    ROW("i32.trunc_sat_f64", WASM_SATURATION, 'i', "d", OP_MISC | 2, 2, PLAIN),
    ROW("i64.trunc_sat_f32", WASM_SATURATION, 'l', "f", OP_MISC | 4, 2, PLAIN),
    ROW("i64.trunc_sat_f64", WASM_SATURATION, 'l', "d", OP_MISC | 6, 2, PLAIN),

    MEMORY("i32.load", 'i', "a", 0x28, 1, ACCESS, 2),
    MEMORY("i64.load", 'l', "a", 0x29, 1, ACCESS, 3),
    MEMORY("f32.load", 'f', "a", 0x2a, 1, ACCESS, 2),
    MEMORY("f64.load", 'd', "a", 0x2b, 1, ACCESS, 3),
    MEMORY("i32.load8", 'i', "a", 0x2c, 2, ACCESS, 0),
    MEMORY("i32.load16", 'i', "a", 0x2e, 2, ACCESS, 1),
    MEMORY("i64.load8", 'l', "a", 0x30, 2, ACCESS, 0),
    MEMORY("i64.load16", 'l', "a", 0x32, 2, ACCESS, 1),
    MEMORY("i64.load32", 'l', "a", 0x34, 2, ACCESS, 2),
    MEMORY("i32.store", 0, "ai", 0x36, 1, ACCESS, 2),
    MEMORY("i64.store", 0, "al", 0x37, 1, ACCESS, 3),
    MEMORY("f32.store", 0, "aF", 0x38, 1, ACCESS, 2),
    MEMORY("f64.store", 0, "aD", 0x39, 1, ACCESS, 3),
    MEMORY("i32.store8", 0, "ai", 0x3a, 1, ACCESS, 0),
    MEMORY("i32.store16", 0, "ai", 0x3b, 1, ACCESS, 1),
    MEMORY("i64.store8", 0, "al", 0x3c, 1, ACCESS, 0),
    MEMORY("i64.store16", 0, "al", 0x3d, 1, ACCESS, 1),
    MEMORY("i64.store32", 0, "al", 0x3e, 1, ACCESS, 2),
    MEMORY("memory.size", 'i', "", 0x3f, 1, INDEXED, 1),
    MEMORY("memory.grow", 'i', "s", 0x40, 1, INDEXED, 1),
    BULK("memory.init", 0, "ass", OP_MISC | 8, 1, INDEXED, 2),
    BULK("memory.copy", 0, "aas", OP_MISC | 10, 1, INDEXED, 2),
    BULK("memory.fill", 0, "ais", OP_MISC | 11, 1, INDEXED, 1),
    {{"data.drop", 1, HAS_MEMORY | WASM_BULK_MEMORY | LEAVES(0)}, "", OP_MISC | 9, 1, INDEXED, 1},

    TABLE("table.set", 0, "sp", 0x26, 1, INDEXED, 1),
    TABLE("table.init", 0, "sss", OP_MISC | 12, 1, INDEXED, 2),
    TABLE("table.copy", 0, "sss", OP_MISC | 14, 1, INDEXED, 2),
    TABLE("table.grow", 'i', "ps", OP_MISC | 15, 1, INDEXED, 1),
    TABLE("table.size", 'i', "", OP_MISC | 16, 1, INDEXED, 1),
    TABLE("table.fill", 0, "sps", OP_MISC | 17, 1, INDEXED, 1),
    TABLE("funcref.is_null", 'i', "p", 0xd1, 1, PLAIN),
    ROW("externref.is_null", WASM_REFERENCES, 'i', "r", 0xd1, 1, PLAIN),

    GC("struct.new", 'o', "ilfdie", 0, 1, 1, TYPE_STRUCT),
    GC("struct.new_sub", 'o', "ilfdiei", 0, 1, 1, TYPE_SUBSTRUCT),
    FIELD("i32", 'i', "i", 0),
    FIELD("i64", 'l', "l", 1),
    FIELD("f32", 'f', "f", 2),
    FIELD("f64", 'd', "d", 3),
    FIELD("eqref", 'e', "e", 5),
    GC("struct.get_i8", 'i', "o", 3, 2, 2, TYPE_STRUCT, 4),
    GC("struct.set_i8", 0, "oi", 5, 1, 2, TYPE_STRUCT, 4),
    GC("array.new_i16", 'y', "iS", 6, 1, 1, TYPE_SHORTS),
    GC("array.new_fixed", 'y', "iiii", 8, 1, 2, TYPE_SHORTS, 4),
    GC("array.get_i16", 'i', "ys", 12, 2, 1, TYPE_SHORTS),
    GC("array.set_i16", 0, "ysi", 14, 1, 1, TYPE_SHORTS),
    GC("array.len", 'i', "y", 15, 1, 0, 0),
    GC("array.fill_i16", 0, "ysis", 16, 1, 1, TYPE_SHORTS),
    GC("array.copy_i16", 0, "ysyss", 17, 1, 2, TYPE_SHORTS, TYPE_SHORTS),
    GC("array.new_eqref", 'z', "eS", 6, 1, 1, TYPE_OBJECTS),
    GC("array.get_eqref", 'e', "zs", 11, 1, 1, TYPE_OBJECTS),
    GC("array.set_eqref", 0, "zse", 14, 1, 1, TYPE_OBJECTS),
    GC("array.fill_eqref", 0, "zses", 16, 1, 1, TYPE_OBJECTS),
    GC("array.copy_eqref", 0, "zszss", 17, 1, 2, TYPE_OBJECTS, TYPE_OBJECTS),
    GC("ref.i31", 'e', "i", 28, 1, 0, 0),
    GC("ref.test_sub", 'i', "e", 20, 2, 1, TYPE_SUBSTRUCT),
    GC("ref.test_struct", 'i', "e", 20, 2, 1, TYPE_STRUCTREF),
    GC("ref.test_array", 'i', "e", 20, 2, 1, TYPE_ARRAYREF),
    GC("ref.test_i31", 'i', "e", 20, 2, 1, TYPE_I31REF),
    GC("ref.cast_same", 'o', "o", 22, 2, 1, TYPE_STRUCT),
    {{"ref.cast", 1, WASM_GC | LEAVES('o')}, "e", OP_GC | 22, 2, INDEXED, 1, 1, {TYPE_STRUCT}},
    GC("i31.get", 'i', "n", 29, 2, 0, 0),
    GC("extern.convert_any", 'r', "e", 27, 1, 0, 0),
    ROW("ref.eq", WASM_GC, 'i', "ee", 0xd3, 1, PLAIN),
    ROW("struct as eqref", WASM_GC, 'e', "o", 0xd4, 1, PLAIN),
    ROW("array as eqref", WASM_GC, 'e', "z", 0x01, 1, PLAIN),

    ATOMICS("i32.atomic", 'i', "i", 0, 2),
    ATOMICS("i64.atomic", 'l', "l", 1, 3),
    ATOMICS("i32.atomic8", 'i', "i", 2, 0),
    ATOMICS("i32.atomic16", 'i', "i", 3, 1),
    ATOMICS("i64.atomic8", 'l', "l", 4, 0),
    ATOMICS("i64.atomic16", 'l', "l", 5, 1),
    ATOMICS("i64.atomic32", 'l', "l", 6, 2),

    SIMD_MEMORY("v128.load", 'v', "a", 0x00, 1, ACCESS, 4),
    SIMD_MEMORY("v128.load_extend", 'v', "a", 0x01, 6, ACCESS, 3),
    SIMD_MEMORY("v128.load_splat", 'v', "a", 0x07, 4, ACCESS, 0),
    SIMD_MEMORY("v128.load_zero", 'v', "a", 0x5c, 2, ACCESS, 2),
    SIMD_MEMORY("v128.store", 0, "av", 0x0b, 1, ACCESS, 4),
    SIMD_MEMORY("v128.load8_lane", 'v', "av", 0x54, 1, ACCESS_LANE, 0),
    SIMD_MEMORY("v128.load16_lane", 'v', "av", 0x55, 1, ACCESS_LANE, 1),
    SIMD_MEMORY("v128.load32_lane", 'v', "av", 0x56, 1, ACCESS_LANE, 2),
    SIMD_MEMORY("v128.load64_lane", 'v', "av", 0x57, 1, ACCESS_LANE, 3),
    SIMD_MEMORY("v128.store8_lane", 0, "av", 0x58, 1, ACCESS_LANE, 0),
    SIMD_MEMORY("v128.store16_lane", 0, "av", 0x59, 1, ACCESS_LANE, 1),
    SIMD_MEMORY("v128.store32_lane", 0, "av", 0x5a, 1, ACCESS_LANE, 2),
    SIMD_MEMORY("v128.store64_lane", 0, "av", 0x5b, 1, ACCESS_LANE, 3),
    {{"i8x16.shuffle", 24, WASM_SIMD | LEAVES('v')}, "vv", OP_SIMD | 0x0d, 1, SHUFFLE},
    SIMD("i8x16.swizzle", 'v', "vv", 0x0e, 1, PLAIN),
    SIMD("splat_i32", 'v', "i", 0x0f, 3, PLAIN),
    SIMD("i64x2.splat", 'v', "l", 0x12, 1, PLAIN),
    SIMD("f32x4.splat", 'v', "F", 0x13, 1, PLAIN),
    SIMD("f64x2.splat", 'v', "D", 0x14, 1, PLAIN),
    SIMD("i8x16.extract", 'i', "v", 0x15, 2, LANE, 0),
    SIMD("i8x16.replace", 'v', "vi", 0x17, 1, LANE, 0),
    SIMD("i16x8.extract", 'i', "v", 0x18, 2, LANE, 1),
    SIMD("i16x8.replace", 'v', "vi", 0x1a, 1, LANE, 1),
    SIMD("i32x4.extract", 'i', "v", 0x1b, 1, LANE, 2),
    SIMD("i32x4.replace", 'v', "vi", 0x1c, 1, LANE, 2),
    SIMD("i64x2.extract", 'l', "v", 0x1d, 1, LANE, 3),
    SIMD("i64x2.replace", 'v', "vl", 0x1e, 1, LANE, 3),
    SIMD("f32x4.extract", 'f', "v", 0x1f, 1, LANE, 2),
    SIMD("f32x4.replace", 'v', "vF", 0x20, 1, LANE, 2),
    SIMD("f64x2.extract", 'd', "v", 0x21, 1, LANE, 3),
    SIMD("f64x2.replace", 'v', "vD", 0x22, 1, LANE, 3),
    SIMD("v128.compare", 'v', "vv", 0x23, 42, PLAIN),
    SIMD("v128.not", 'v', "v", 0x4d, 1, PLAIN),
    SIMD("v128.bitwise", 'v', "vv", 0x4e, 4, PLAIN),
    SIMD("v128.bitselect", 'v', "vvv", 0x52, 1, PLAIN),
    SIMD("v128.any_true", 'i', "v", 0x53, 1, PLAIN),
    SIMD("all_true", 'i', "v", 0x63, 4, PLAIN, 0, 32),
    SIMD("bitmask", 'i', "v", 0x64, 4, PLAIN, 0, 32),
    SIMD("integer.abs", 'v', "v", 0x60, 4, PLAIN, 0, 32),
    SIMD("integer.neg", 'v', "v", 0x61, 4, PLAIN, 0, 32),
    SIMD("integer.shl", 'v', "vi", 0x6b, 4, PLAIN, 0, 32),
    SIMD("integer.shr_s", 'v', "vi", 0x6c, 4, PLAIN, 0, 32),
    SIMD("integer.shr_u", 'v', "vi", 0x6d, 4, PLAIN, 0, 32),
    SIMD("i8x16.popcnt", 'v', "v", 0x62, 1, PLAIN),
    SIMD("i8x16.narrow", 'v', "vv", 0x65, 2, PLAIN),
    SIMD("i8x16.add_sub", 'v', "vv", 0x6e, 6, PLAIN),
    SIMD("i8x16.min_max", 'v', "vv", 0x76, 4, PLAIN),
    SIMD("avgr", 'v', "vv", 0x7b, 2, PLAIN, 0, 32),
    SIMD("extadd_pairwise", 'v', "v", 0x7c, 4, PLAIN),
    SIMD("i16x8.q15mulr", 'v', "vv", 0x82, 1, PLAIN),
    SIMD("i16x8.narrow", 'v', "vv", 0x85, 2, PLAIN),
    SIMD("i16x8.extend", 'v', "v", 0x87, 4, PLAIN),
    SIMD("i16x8.add_sub", 'v', "vv", 0x8e, 6, PLAIN),
    SIMD("i16x8.mul_min_max", 'v', "vv", 0x95, 5, PLAIN),
    SIMD("i16x8.extmul", 'v', "vv", 0x9c, 4, PLAIN),
    SIMD("i32x4.extend", 'v', "v", 0xa7, 4, PLAIN),
    SIMD("i32x4.add_sub", 'v', "vv", 0xae, 2, PLAIN, 0, 3),
    SIMD("i32x4.mul_min_max_dot", 'v', "vv", 0xb5, 6, PLAIN),
    SIMD("i32x4.extmul", 'v', "vv", 0xbc, 4, PLAIN),
    SIMD("i64x2.extend", 'v', "v", 0xc7, 4, PLAIN),
    SIMD("i64x2.add_sub", 'v', "vv", 0xce, 2, PLAIN, 0, 3),
    SIMD("i64x2.mul_compare_extmul", 'v', "vv", 0xd5, 11, PLAIN),
    SIMD("trunc_sat_convert", 'v', "v", 0xf8, 8, PLAIN),
    SIMD("f32x4.demote", 'v', "v", 0x5e, 1, FLOAT_LANES, 2),
    SIMD("f32x4.round", 'v', "v", 0x67, 4, FLOAT_LANES, 2),
    SIMD("f32x4.abs_neg", 'v', "v", 0xe0, 2, FLOAT_LANES, 2),
    SIMD("f32x4.sqrt", 'v', "v", 0xe3, 1, FLOAT_LANES, 2),
    SIMD("f32x4.binary", 'v', "vv", 0xe4, 8, FLOAT_LANES, 2),
    SIMD("f64x2.promote", 'v', "v", 0x5f, 1, FLOAT_LANES, 3),
    SIMD("f64x2.ceil_floor", 'v', "v", 0x74, 2, FLOAT_LANES, 3),
    SIMD("f64x2.trunc_nearest", 'v', "v", 0x7a, 2, FLOAT_LANES, 3, 0x1a),
    SIMD("f64x2.abs_neg", 'v', "v", 0xec, 2, FLOAT_LANES, 3),
    SIMD("f64x2.sqrt", 'v', "v", 0xef, 1, FLOAT_LANES, 3),
    SIMD("f64x2.binary", 'v', "vv", 0xf0, 8, FLOAT_LANES, 3),
};
static Menu instruction_menu = MENU("wasm.instruction", instructions);

static void memory_argument(WasmBuilder *b, const Instruction *row) {
    static const uint32_t far[] = {0xfff8, 0x10000, 0x7ffffff8, 0x80000000, 0xfffffff8};
    bool exact = row->form == ATOMIC;
    put_byte(b->out, exact ? row->size : choice_below(b->choices, row->size + 1));
    uint32_t offset = choice_chance(b->choices, 1, 64) ? CHOICE_OF(b->choices, far)
                                                       : choice_small(b->choices, 48);
    put_unsigned(b->out, exact ? offset >> row->size << row->size : offset);
}

/* Compilers match shuffles against patterns, so most move whole lanes by a fixed stride. */
static void shuffle_lanes(WasmBuilder *b) {
    unsigned size = 1 << choice_below(b->choices, 4), lanes = 32 / size;
    unsigned lane = choice_below(b->choices, lanes), stride = choice_small(b->choices, lanes);
    bool scattered = choice_chance(b->choices, 1, 3);
    for (unsigned i = 0; i < 16 / size; i++) {
        for (unsigned byte = 0; byte < size; byte++) put_byte(b->out, lane * size + byte);
        lane = scattered ? choice_below(b->choices, lanes) : (lane + stride) % lanes;
    }
}

void wasm_instruction(WasmBuilder *b, char type) {
    const Instruction *row =
        &instructions[choice_pick(b->choices, &instruction_menu, b->allowed | LEAVES(type))];
    if (!(row->option.needs & LEAVES(type))) { /* none is on offer */
        wasm_zero(b->out, type);
        return;
    }
    unsigned op = row->first + choice_below(b->choices, row->count) * MAX(row->step, 1);
    for (const char *letter = row->operands; *letter; letter++) wasm_operand(b, *letter);
    put_op(b->out, op);
    if (row->form == ACCESS || row->form == ATOMIC || row->form == ACCESS_LANE)
        memory_argument(b, row);
    if (row->form == LANE || row->form == ACCESS_LANE)
        put_byte(b->out, choice_below(b->choices, 16 >> row->size));
    if (row->form == SHUFFLE) shuffle_lanes(b);
    if (row->form == INDEXED) g_string_append_len(b->out, row->indexes, row->size);
    if (row->form == FLOAT_LANES)
        wasm_hide_nan_lanes(b, row->size == 2 ? OP_F32X4_EQ : OP_F64X2_EQ);
}
