/* A module under construction, and the binary format's encodings. */
#pragma once

#include "lang/js/gen/wasm/module.h"

/* What a menu row may need besides a proposal. */
enum {
    HAS_MEMORY = 1 << 16,
    HAS_TABLE = 1 << 17,
    HAS_ROOM = 1 << 18, /* to nest deeper */
};

/* A bit for each type that an instruction may leave; 0 is no value. */
#define LEAVES(type) (1ULL << (32 + (type) % 32))

enum {
    OP_UNREACHABLE = 0x00,
    OP_BLOCK = 0x02,
    OP_LOOP,
    OP_IF,
    OP_ELSE,
    OP_TRY,
    OP_CATCH,
    OP_THROW,
    OP_RETHROW,
    OP_END = 0x0b,
    OP_BR,
    OP_BR_IF,
    OP_BR_TABLE,
    OP_RETURN,
    OP_CALL,
    OP_CALL_INDIRECT,
    OP_RETURN_CALL,
    OP_CATCH_ALL = 0x19,
    OP_DROP,
    OP_SELECT,
    OP_SELECT_TYPED,
    OP_TRY_TABLE = 0x1f,
    OP_LOCAL_GET = 0x20,
    OP_LOCAL_SET,
    OP_LOCAL_TEE,
    OP_GLOBAL_GET,
    OP_GLOBAL_SET,
    OP_TABLE_GET,
    OP_I32_CONST = 0x41,
    OP_I64_CONST,
    OP_F32_CONST,
    OP_F64_CONST,
    OP_I32_LT_S = 0x48,
    OP_F32_EQ = 0x5b,
    OP_F64_EQ = 0x61,
    OP_I32_ADD = 0x6a,
    OP_I32_AND = 0x71,
    OP_I32_OR,
    OP_I64_OR = 0x84,
    OP_REF_NULL = 0xd0,
    OP_REF_FUNC = 0xd2,

    /* A prefix, then a number. */
    OP_GC = 0xfb00,
    OP_STRUCT_NEW_DEFAULT = OP_GC | 1,
    OP_ARRAY_NEW_DEFAULT = OP_GC | 7,
    OP_REF_I31 = OP_GC | 28,
    OP_MISC = 0xfc00,
    OP_SIMD = 0xfd00,
    OP_V128_CONST = OP_SIMD | 0x0c,
    OP_F32X4_EQ = OP_SIMD | 0x41,
    OP_F64X2_EQ = OP_SIMD | 0x47,
    OP_V128_AND = OP_SIMD | 0x4e,
    OP_ATOMIC = 0xfe00,
};

enum { LOCALS_MAX = 48, DEPTH_MAX = 6, LABELS_MAX = 3 * DEPTH_MAX /* a rule opens up to three */ };

/* With garbage collection, a module's first types are these. */
enum { TYPE_STRUCT, TYPE_SUBSTRUCT, TYPE_SHORTS, TYPE_OBJECTS, GC_TYPES };
enum { TYPE_ARRAYREF = 0x6a, TYPE_STRUCTREF, TYPE_I31REF, TYPE_EQREF, TYPE_FUNCREF = 0x70 };

static inline bool is_collected(char type) {
    return type && strchr("eoyz", type);
}

typedef struct {
    Choices *choices;
    WasmModule *module;
    uint64_t allowed;
    GArray *types; /* WasmSignature */
    GString *out;

    /* The function being written, which is the module's last. */
    char locals[LOCALS_MAX + 1];
    uint32_t local_ids[LOCALS_MAX];
    unsigned local_count; /* those on offer; scratch locals follow them */
    char labels[LABELS_MAX];
    uint32_t label_ids[LABELS_MAX];
    unsigned label_count, depth;
    bool calls;
} WasmBuilder;

static inline void put_byte(GString *out, unsigned byte) {
    g_string_append_c(out, (char)byte);
}

/* LEB128. */
static inline void put_unsigned(GString *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) put_byte(out, (value & 0x7f) | 0x80);
    put_byte(out, value);
}

static inline void put_signed(GString *out, int64_t value) {
    for (; value < -64 || value >= 64; value >>= 7) put_byte(out, (value & 0x7f) | 0x80);
    put_byte(out, value & 0x7f);
}

static inline void put_sized(GString *out, const char *bytes, size_t size) {
    put_unsigned(out, size);
    g_string_append_len(out, bytes, size);
}

static inline void put_op(GString *out, unsigned op) {
    if (op > 0xff) {
        put_byte(out, op >> 8);
        put_unsigned(out, op & 0xff);
    } else {
        put_byte(out, op);
    }
}

/* An instruction with one index. */
static inline void put_indexed(GString *out, unsigned op, uint32_t index) {
    put_op(out, op);
    put_unsigned(out, index);
}

static inline void put_i32(GString *out, int32_t value) {
    put_op(out, OP_I32_CONST);
    put_signed(out, value);
}

/* module.c */
void wasm_put_type(GString *out, char type);
char wasm_any_type(WasmBuilder *b);
uint32_t wasm_type_index(WasmBuilder *b, const WasmSignature *signature);

/* code.c */
void wasm_function_body(WasmBuilder *b);
void wasm_value(WasmBuilder *b, char type);
uint32_t wasm_scratch_local(const WasmBuilder *b, char type);

/* constants.c */
void wasm_zero(GString *out, char type);
void wasm_constant(WasmBuilder *b, char type);

/* instructions.c */
void wasm_instruction(WasmBuilder *b, char type);

/* operands.c */
void wasm_operand(WasmBuilder *b, char letter);
void wasm_hide_nan_lanes(WasmBuilder *b, unsigned equals);
