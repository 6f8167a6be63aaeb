/* WebAssembly's plain instructions, those that take numbers or vectors and leave at most one. */
#include "lang/js/gen/wasm/builder.h"

typedef enum {
    PLAIN,
    ACCESS,      /* alignment and offset follow; `size` is the log of the bytes accessed */
    ATOMIC,      /* likewise, with exact alignment */
    ACCESS_LANE, /* likewise, and a lane */
    LANE,        /* `size` is the log of a lane's bytes */
    SHUFFLE,
    FENCE,
    PAIR,       /* leaves two halves */
    FLOAT_LANES /* may leave NaN in lanes of `size` */
} Form;

/* `count` opcodes alike, `step` apart. An operand is i (i32), l (i64), f (f32), d (f64) or v
 * (v128); a, an address; 0, no time; I or L, a divisor; F or D, a float whose bits will show. */
typedef struct {
    Option option;
    const char *operands;
    unsigned first, count;
    Form form;
    unsigned size, step;
} WasmInstruction;

#define ROW(name, needs, type, operands, first, count, ...)                                        \
    { {name, 2 + (count), (needs) | LEAVES(type)}, operands, first, count, __VA_ARGS__ }
#define CORE(name, ...) ROW(name, 0, __VA_ARGS__)
#define LOAD_STORE(name, ...) ROW(name, HAS(MEMORY), __VA_ARGS__)
#define SIMD(name, type, operands, first, ...)                                                     \
    ROW(name, WASM_SIMD, type, operands, OP_SIMD | (first), __VA_ARGS__)
#define SIMD_MEMORY(name, type, operands, first, ...)                                              \
    ROW(name, WASM_SIMD | HAS(MEMORY), type, operands, OP_SIMD | (first), __VA_ARGS__)
#define RELAXED(name, operands, first, count)                                                      \
    ROW(name, WASM_RELAXED_SIMD, V128, operands, OP_SIMD | (first), count, PLAIN)
#define THREADS(name, type, operands, first, count, size)                                          \
    ROW(name, WASM_THREADS | HAS(MEMORY), type, operands, OP_ATOMIC | (first), count, ATOMIC,      \
        size, 7)

/* It traps unless the memory is shared, and a host may forbid it even then. */
#define WAIT(name, operands, op, size)                                                             \
    ROW(name, WASM_THREADS | HAS(MEMORY) | WASM_TRAPS | WASM_LOOSE, I32, operands,                 \
        OP_ATOMIC | (op), 1, ATOMIC, size)

/* Atomic instructions come in groups of seven widths. */
#define ATOMICS(name, type, operand, width, size)                                                  \
    THREADS(name ".load", type, "a", 0x10 + (width), 1, size),                                     \
        THREADS(name ".store", VOID, "a" operand, 0x17 + (width), 1, size),                        \
        THREADS(name ".rmw", type, "a" operand, 0x1e + (width), 6, size),                          \
        THREADS(name ".cmpxchg", type, "a" operand operand, 0x48 + (width), 1, size)

static const WasmInstruction instructions[] = {
    CORE("nop", VOID, "", 0x01, 1, PLAIN),
    CORE("i32.arithmetic", I32, "ii", 0x6a, 3, PLAIN),
    CORE("i32.divide", I32, "iI", 0x6d, 4, PLAIN),
    CORE("i32.bitwise", I32, "ii", 0x71, 8, PLAIN),
    CORE("i32.count", I32, "i", 0x67, 3, PLAIN),
    CORE("i32.eqz", I32, "i", 0x45, 1, PLAIN),
    CORE("i32.compare", I32, "ii", 0x46, 10, PLAIN),
    CORE("i64.arithmetic", I64, "ll", 0x7c, 3, PLAIN),
    CORE("i64.divide", I64, "lL", 0x7f, 4, PLAIN),
    CORE("i64.bitwise", I64, "ll", 0x83, 8, PLAIN),
    CORE("i64.count", I64, "l", 0x79, 3, PLAIN),
    CORE("i64.eqz", I32, "l", 0x50, 1, PLAIN),
    CORE("i64.compare", I32, "ll", 0x51, 10, PLAIN),
    CORE("f32.unary", F32, "f", 0x8b, 7, PLAIN),
    CORE("f32.binary", F32, "ff", 0x92, 6, PLAIN),
    CORE("f32.copysign", F32, "fF", 0x98, 1, PLAIN),
    CORE("f32.compare", I32, "ff", 0x5b, 6, PLAIN),
    CORE("f64.unary", F64, "d", 0x99, 7, PLAIN),
    CORE("f64.binary", F64, "dd", 0xa0, 6, PLAIN),
    CORE("f64.copysign", F64, "dD", 0xa6, 1, PLAIN),
    CORE("f64.compare", I32, "dd", 0x61, 6, PLAIN),

    CORE("i32.wrap", I32, "l", 0xa7, 1, PLAIN),
    CORE("i64.extend", I64, "i", 0xac, 2, PLAIN),
    ROW("i32.trunc_f32", WASM_TRAPS, I32, "f", 0xa8, 2, PLAIN),
    ROW("i32.trunc_f64", WASM_TRAPS, I32, "d", 0xaa, 2, PLAIN),
    ROW("i64.trunc_f32", WASM_TRAPS, I64, "f", 0xae, 2, PLAIN),
    ROW("i64.trunc_f64", WASM_TRAPS, I64, "d", 0xb0, 2, PLAIN),
    CORE("f32.convert_i32", F32, "i", 0xb2, 2, PLAIN),
    CORE("f32.convert_i64", F32, "l", 0xb4, 2, PLAIN),
    CORE("f32.demote", F32, "d", 0xb6, 1, PLAIN),
    CORE("f64.convert_i32", F64, "i", 0xb7, 2, PLAIN),
    CORE("f64.convert_i64", F64, "l", 0xb9, 2, PLAIN),
    CORE("f64.promote", F64, "f", 0xbb, 1, PLAIN),
    CORE("i32.reinterpret", I32, "F", 0xbc, 1, PLAIN),
    CORE("i64.reinterpret", I64, "D", 0xbd, 1, PLAIN),
    CORE("f32.reinterpret", F32, "i", 0xbe, 1, PLAIN),
    CORE("f64.reinterpret", F64, "l", 0xbf, 1, PLAIN),
    ROW("i32.extend_s", WASM_SIGN_EXTENSION, I32, "i", 0xc0, 2, PLAIN),
    ROW("i64.extend_s", WASM_SIGN_EXTENSION, I64, "l", 0xc2, 3, PLAIN),
    ROW("i32.trunc_sat_f32", WASM_SATURATION, I32, "f", OP_MISC | 0, 2, PLAIN),
    ROW("i32.trunc_sat_f64", WASM_SATURATION, I32, "d", OP_MISC | 2, 2, PLAIN),
    ROW("i64.trunc_sat_f32", WASM_SATURATION, I64, "f", OP_MISC | 4, 2, PLAIN),
    ROW("i64.trunc_sat_f64", WASM_SATURATION, I64, "d", OP_MISC | 6, 2, PLAIN),
    ROW("i64.add128", WASM_WIDE_ARITHMETIC, I64, "llll", OP_MISC | 19, 2, PAIR),
    ROW("i64.mul_wide", WASM_WIDE_ARITHMETIC, I64, "ll", OP_MISC | 21, 2, PAIR),

    LOAD_STORE("i32.load", I32, "a", 0x28, 1, ACCESS, 2),
    LOAD_STORE("i64.load", I64, "a", 0x29, 1, ACCESS, 3),
    LOAD_STORE("f32.load", F32, "a", 0x2a, 1, ACCESS, 2),
    LOAD_STORE("f64.load", F64, "a", 0x2b, 1, ACCESS, 3),
    LOAD_STORE("i32.load8", I32, "a", 0x2c, 2, ACCESS, 0),
    LOAD_STORE("i32.load16", I32, "a", 0x2e, 2, ACCESS, 1),
    LOAD_STORE("i64.load8", I64, "a", 0x30, 2, ACCESS, 0),
    LOAD_STORE("i64.load16", I64, "a", 0x32, 2, ACCESS, 1),
    LOAD_STORE("i64.load32", I64, "a", 0x34, 2, ACCESS, 2),
    LOAD_STORE("i32.store", VOID, "ai", 0x36, 1, ACCESS, 2),
    LOAD_STORE("i64.store", VOID, "al", 0x37, 1, ACCESS, 3),
    LOAD_STORE("f32.store", VOID, "aF", 0x38, 1, ACCESS, 2),
    LOAD_STORE("f64.store", VOID, "aD", 0x39, 1, ACCESS, 3),
    LOAD_STORE("i32.store8", VOID, "ai", 0x3a, 1, ACCESS, 0),
    LOAD_STORE("i32.store16", VOID, "ai", 0x3b, 1, ACCESS, 1),
    LOAD_STORE("i64.store8", VOID, "al", 0x3c, 1, ACCESS, 0),
    LOAD_STORE("i64.store16", VOID, "al", 0x3d, 1, ACCESS, 1),
    LOAD_STORE("i64.store32", VOID, "al", 0x3e, 1, ACCESS, 2),

    ROW("memory.atomic.notify", WASM_THREADS | HAS(MEMORY), I32, "ai", OP_ATOMIC, 1, ATOMIC, 2),
    WAIT("memory.atomic.wait32", "ai0", 1, 2),
    WAIT("memory.atomic.wait64", "al0", 2, 3),
    ROW("atomic.fence", WASM_THREADS, VOID, "", OP_ATOMIC | 3, 1, FENCE),
    ATOMICS("i32.atomic", I32, "i", 0, 2),
    ATOMICS("i64.atomic", I64, "l", 1, 3),
    ATOMICS("i32.atomic8", I32, "i", 2, 0),
    ATOMICS("i32.atomic16", I32, "i", 3, 1),
    ATOMICS("i64.atomic8", I64, "l", 4, 0),
    ATOMICS("i64.atomic16", I64, "l", 5, 1),
    ATOMICS("i64.atomic32", I64, "l", 6, 2),

    SIMD_MEMORY("v128.load", V128, "a", 0x00, 1, ACCESS, 4),
    SIMD_MEMORY("v128.load_extend", V128, "a", 0x01, 6, ACCESS, 3),
    SIMD_MEMORY("v128.load_splat", V128, "a", 0x07, 4, ACCESS, 0),
    SIMD_MEMORY("v128.load_zero", V128, "a", 0x5c, 2, ACCESS, 2),
    SIMD_MEMORY("v128.store", VOID, "av", 0x0b, 1, ACCESS, 4),
    SIMD_MEMORY("v128.load8_lane", V128, "av", 0x54, 1, ACCESS_LANE, 0),
    SIMD_MEMORY("v128.load16_lane", V128, "av", 0x55, 1, ACCESS_LANE, 1),
    SIMD_MEMORY("v128.load32_lane", V128, "av", 0x56, 1, ACCESS_LANE, 2),
    SIMD_MEMORY("v128.load64_lane", V128, "av", 0x57, 1, ACCESS_LANE, 3),
    SIMD_MEMORY("v128.store8_lane", VOID, "av", 0x58, 1, ACCESS_LANE, 0),
    SIMD_MEMORY("v128.store16_lane", VOID, "av", 0x59, 1, ACCESS_LANE, 1),
    SIMD_MEMORY("v128.store32_lane", VOID, "av", 0x5a, 1, ACCESS_LANE, 2),
    SIMD_MEMORY("v128.store64_lane", VOID, "av", 0x5b, 1, ACCESS_LANE, 3),
    {{"i8x16.shuffle", 24, WASM_SIMD | LEAVES(V128)}, "vv", OP_SIMD | 0x0d, 1, SHUFFLE},
    SIMD("i8x16.swizzle", V128, "vv", 0x0e, 1, PLAIN),
    SIMD("splat_i32", V128, "i", 0x0f, 3, PLAIN),
    SIMD("i64x2.splat", V128, "l", 0x12, 1, PLAIN),
    SIMD("f32x4.splat", V128, "F", 0x13, 1, PLAIN),
    SIMD("f64x2.splat", V128, "D", 0x14, 1, PLAIN),
    SIMD("i8x16.extract", I32, "v", 0x15, 2, LANE, 0),
    SIMD("i8x16.replace", V128, "vi", 0x17, 1, LANE, 0),
    SIMD("i16x8.extract", I32, "v", 0x18, 2, LANE, 1),
    SIMD("i16x8.replace", V128, "vi", 0x1a, 1, LANE, 1),
    SIMD("i32x4.extract", I32, "v", 0x1b, 1, LANE, 2),
    SIMD("i32x4.replace", V128, "vi", 0x1c, 1, LANE, 2),
    SIMD("i64x2.extract", I64, "v", 0x1d, 1, LANE, 3),
    SIMD("i64x2.replace", V128, "vl", 0x1e, 1, LANE, 3),
    SIMD("f32x4.extract", F32, "v", 0x1f, 1, LANE, 2),
    SIMD("f32x4.replace", V128, "vF", 0x20, 1, LANE, 2),
    SIMD("f64x2.extract", F64, "v", 0x21, 1, LANE, 3),
    SIMD("f64x2.replace", V128, "vD", 0x22, 1, LANE, 3),
    SIMD("v128.compare", V128, "vv", 0x23, 42, PLAIN),
    SIMD("v128.not", V128, "v", 0x4d, 1, PLAIN),
    SIMD("v128.bitwise", V128, "vv", 0x4e, 4, PLAIN),
    SIMD("v128.bitselect", V128, "vvv", 0x52, 1, PLAIN),
    SIMD("v128.any_true", I32, "v", 0x53, 1, PLAIN),
    SIMD("all_true", I32, "v", 0x63, 4, PLAIN, 0, 32),
    SIMD("bitmask", I32, "v", 0x64, 4, PLAIN, 0, 32),
    SIMD("integer.abs", V128, "v", 0x60, 4, PLAIN, 0, 32),
    SIMD("integer.neg", V128, "v", 0x61, 4, PLAIN, 0, 32),
    SIMD("integer.shl", V128, "vi", 0x6b, 4, PLAIN, 0, 32),
    SIMD("integer.shr_s", V128, "vi", 0x6c, 4, PLAIN, 0, 32),
    SIMD("integer.shr_u", V128, "vi", 0x6d, 4, PLAIN, 0, 32),
    SIMD("i8x16.popcnt", V128, "v", 0x62, 1, PLAIN),
    SIMD("i8x16.narrow", V128, "vv", 0x65, 2, PLAIN),
    SIMD("i8x16.add_sub", V128, "vv", 0x6e, 6, PLAIN),
    SIMD("i8x16.min_max", V128, "vv", 0x76, 4, PLAIN),
    SIMD("avgr", V128, "vv", 0x7b, 2, PLAIN, 0, 32),
    SIMD("extadd_pairwise", V128, "v", 0x7c, 4, PLAIN),
    SIMD("i16x8.q15mulr", V128, "vv", 0x82, 1, PLAIN),
    SIMD("i16x8.narrow", V128, "vv", 0x85, 2, PLAIN),
    SIMD("i16x8.extend", V128, "v", 0x87, 4, PLAIN),
    SIMD("i16x8.add_sub", V128, "vv", 0x8e, 6, PLAIN),
    SIMD("i16x8.mul_min_max", V128, "vv", 0x95, 5, PLAIN),
    SIMD("i16x8.extmul", V128, "vv", 0x9c, 4, PLAIN),
    SIMD("i32x4.extend", V128, "v", 0xa7, 4, PLAIN),
    SIMD("i32x4.add_sub", V128, "vv", 0xae, 2, PLAIN, 0, 3),
    SIMD("i32x4.mul_min_max_dot", V128, "vv", 0xb5, 6, PLAIN),
    SIMD("i32x4.extmul", V128, "vv", 0xbc, 4, PLAIN),
    SIMD("i64x2.extend", V128, "v", 0xc7, 4, PLAIN),
    SIMD("i64x2.add_sub", V128, "vv", 0xce, 2, PLAIN, 0, 3),
    SIMD("i64x2.mul_compare_extmul", V128, "vv", 0xd5, 11, PLAIN),
    SIMD("trunc_sat_convert", V128, "v", 0xf8, 8, PLAIN),
    SIMD("f32x4.demote", V128, "v", 0x5e, 1, FLOAT_LANES, 2),
    SIMD("f32x4.round", V128, "v", 0x67, 4, FLOAT_LANES, 2),
    SIMD("f32x4.abs_neg", V128, "v", 0xe0, 2, FLOAT_LANES, 2),
    SIMD("f32x4.sqrt", V128, "v", 0xe3, 1, FLOAT_LANES, 2),
    SIMD("f32x4.binary", V128, "vv", 0xe4, 8, FLOAT_LANES, 2),
    SIMD("f64x2.promote", V128, "v", 0x5f, 1, FLOAT_LANES, 3),
    SIMD("f64x2.ceil_floor", V128, "v", 0x74, 2, FLOAT_LANES, 3),
    SIMD("f64x2.trunc_nearest", V128, "v", 0x7a, 2, FLOAT_LANES, 3, 0x1a),
    SIMD("f64x2.abs_neg", V128, "v", 0xec, 2, FLOAT_LANES, 3),
    SIMD("f64x2.sqrt", V128, "v", 0xef, 1, FLOAT_LANES, 3),
    SIMD("f64x2.binary", V128, "vv", 0xf0, 8, FLOAT_LANES, 3),

    RELAXED("relaxed_swizzle", "vv", 0x100, 1),
    RELAXED("relaxed_trunc", "v", 0x101, 4),
    RELAXED("relaxed_madd_laneselect", "vvv", 0x105, 8),
    RELAXED("relaxed_min_max_q15mulr_dot", "vv", 0x10d, 6),
    RELAXED("relaxed_dot_add", "vvv", 0x113, 1),
};
static Menu instruction_menu = MENU("wasm.instruction", instructions);

static uint64_t offset(WasmBuilder *b, const Entity *memory) {
    static const uint64_t far[] = {0xfff8,     0x10000,     0x1fffff8,  0x7ffffff8,    0x80000000,
                                   0xfffffff8, 0x100000000, 1ULL << 47, UINT64_MAX - 7};
    if (!sometimes(b, WASM_TRAPS, 16)) return choice_small(b->choices, 48);
    uint64_t bytes = CHOICE_OF(b->choices, far);
    return memory->address == I64 ? bytes : (uint32_t)bytes;
}

static void memory_argument(WasmBuilder *b, const WasmInstruction *row, const Entity *memory) {
    enum { HAS_INDEX = 0x40 };
    bool exact = row->form == ATOMIC;
    unsigned alignment = exact ? row->size : choice_below(b->choices, row->size + 1);
    wasm_put_byte(b, alignment | (memory->index ? HAS_INDEX : 0));
    if (memory->index) wasm_put_unsigned(b, memory->index);
    unsigned cleared = exact && !sometimes(b, WASM_TRAPS, 12) ? row->size : 0;
    wasm_put_unsigned(b, offset(b, memory) >> cleared << cleared);
}

/* Compilers match shuffles against patterns, so most move whole lanes by a fixed stride, of one
 * operand or of both in turn. */
static void shuffle_lanes(WasmBuilder *b) {
    unsigned size = 1 << choice_below(b->choices, 4), lanes = (sometimes(b, 0, 3) ? 16 : 32) / size;
    unsigned lane = choice_below(b->choices, lanes), stride = choice_small(b->choices, lanes);
    bool scattered = sometimes(b, 0, 4), interleaved = sometimes(b, 0, 4);
    if (interleaved) lane &= 8 / size, stride = 1;
    for (unsigned i = 0; i < 16 / size; i++) {
        unsigned other = interleaved && i % 2 ? 16 : 0;
        for (unsigned byte = 0; byte < size; byte++) wasm_put_byte(b, (lane * size + byte) ^ other);
        if (interleaved && !other) continue;
        lane = scattered ? choice_below(b->choices, lanes) : (lane + stride) % lanes;
    }
}

void wasm_instruction(WasmBuilder *b, Type type) {
    const WasmInstruction *row =
        &instructions[choice_pick(b->choices, &instruction_menu, b->allowed | LEAVES(type))];
    unsigned op = row->first + choice_below(b->choices, row->count) * MAX(row->step, 1);
    const Entity *memory = *row->operands == 'a' ? wasm_pick_entity(b, MEMORY, VOID) : NULL;
    if (memory) wasm_address(b, memory);
    for (const char *letter = row->operands + !!memory; *letter; letter++) wasm_operand(b, *letter);
    wasm_put_op(b, op);
    if (memory) memory_argument(b, row, memory);
    switch (row->form) {
    case ACCESS_LANE:
    case LANE: wasm_put_byte(b, choice_below(b->choices, 16 >> row->size)); break;
    case SHUFFLE: shuffle_lanes(b); break;
    case FENCE: wasm_put_byte(b, 0); break;
    case PAIR: wasm_put_op(b, OP_I64_XOR); break;
    case FLOAT_LANES: wasm_hide_nan_lanes(b, row->size == 2 ? F32 : F64); break;
    default: break;
    }
}
