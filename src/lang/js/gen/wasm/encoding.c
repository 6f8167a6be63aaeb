/* The binary format's numbers, opcodes and types. */
#include "lang/js/gen/wasm/builder.h"

typedef struct {
    unsigned standard, draft;
} Renumbering;

/* Garbage collection as it was drafted in early 2023, which is what SpiderMonkey 115 reads. */
static const Renumbering draft_codes[] = {
    {I8, 0x7a},
    {I16, 0x79},
    {CODE_NULLABLE, 0x6c},
    {CODE_NON_NULL, 0x6b},
    {NULLEXTERNREF, 0x69},
    {NULLFUNCREF, 0x68},
    {STRUCTREF, 0x67},
    {ARRAYREF, 0x66},
    {NULLREF, 0x65},
    {CODE_GROUP, 0x4f},
    {CODE_FINAL_SUBTYPE, CODE_SUBTYPE},
    {0},
};
static const Renumbering draft_ops[] = {
    {OP_REF_AS_NON_NULL, 0xd3},
    {OP_BR_ON_NULL, 0xd4},
    {OP_REF_EQ, 0xd5},
    {OP_STRUCT_GET, OP_GC | 0x03},
    {OP_STRUCT_GET_S, OP_GC | 0x04},
    {OP_STRUCT_GET_U, OP_GC | 0x05},
    {OP_STRUCT_SET, OP_GC | 0x06},
    {OP_STRUCT_NEW, OP_GC | 0x07},
    {OP_STRUCT_NEW_DEFAULT, OP_GC | 0x08},
    {OP_ARRAY_GET, OP_GC | 0x13},
    {OP_ARRAY_GET_S, OP_GC | 0x14},
    {OP_ARRAY_GET_U, OP_GC | 0x15},
    {OP_ARRAY_SET, OP_GC | 0x16},
    {OP_ARRAY_COPY, OP_GC | 0x18},
    {OP_ARRAY_LEN, OP_GC | 0x19},
    {OP_ARRAY_NEW_FIXED, OP_GC | 0x1a},
    {OP_ARRAY_NEW, OP_GC | 0x1b},
    {OP_ARRAY_NEW_DEFAULT, OP_GC | 0x1c},
    {OP_ARRAY_NEW_DATA, OP_GC | 0x1d},
    {OP_ARRAY_NEW_ELEM, OP_GC | 0x1f},
    {OP_REF_TEST, OP_GC | 0x40},
    {OP_REF_CAST, OP_GC | 0x41},
    {OP_REF_TEST_NULL, OP_GC | 0x48},
    {OP_REF_CAST_NULL, OP_GC | 0x49},
    {OP_BR_ON_CAST, OP_GC | 0x4f},
    {OP_BR_ON_CAST_FAIL, OP_GC | 0x4f},
    {OP_ANY_CONVERT_EXTERN, OP_GC | 0x70},
    {OP_EXTERN_CONVERT_ANY, OP_GC | 0x71},
    {0},
};

static unsigned renumber(const Builder *b, const Renumbering *row, unsigned code) {
    if (!allows(b, WASM_GC) || allows(b, WASM_FINAL_GC)) return code;
    while (row->standard && row->standard != code) row++;
    return row->standard ? row->draft : code;
}

void wasm_put_byte(Builder *b, unsigned byte) {
    g_string_append_c(b->out, (char)byte);
}

/* LEB128. */
void wasm_put_unsigned(Builder *b, uint64_t value) {
    for (; value >= 0x80; value >>= 7) wasm_put_byte(b, (value & 0x7f) | 0x80);
    wasm_put_byte(b, value);
}

void wasm_put_signed(Builder *b, int64_t value) {
    for (; value < -64 || value >= 64; value >>= 7) wasm_put_byte(b, (value & 0x7f) | 0x80);
    wasm_put_byte(b, value & 0x7f);
}

void wasm_put_sized(Builder *b, const char *bytes, size_t size) {
    wasm_put_unsigned(b, size);
    g_string_append_len(b->out, bytes, size);
}

void wasm_put_op(Builder *b, unsigned op) {
    op = renumber(b, draft_ops, op);
    if (op > 0xff)
        wasm_put_indexed(b, op >> 16, op & 0xffff);
    else
        wasm_put_byte(b, op);
}

void wasm_put_indexed(Builder *b, unsigned op, uint32_t index) {
    wasm_put_op(b, op);
    wasm_put_unsigned(b, index);
}

void wasm_put_integer(Builder *b, Type type, int64_t value) {
    wasm_put_op(b, type == I64 ? OP_I64_CONST : OP_I32_CONST);
    wasm_put_signed(b, type == I64 ? value : (int32_t)value);
}

static void put_code(Builder *b, unsigned code) {
    wasm_put_byte(b, renumber(b, draft_codes, code));
}

void wasm_put_heap_type(Builder *b, Type type) {
    if (is_defined(type))
        wasm_put_signed(b, type_index(type));
    else
        put_code(b, nullable(type));
}

/* Without typed references, NON_NULL is only the generator's own knowledge. */
void wasm_put_type(Builder *b, Type type) {
    if (type & NON_NULL && allows(b, WASM_GC))
        put_code(b, CODE_NON_NULL);
    else if (is_defined(type))
        put_code(b, CODE_NULLABLE);
    wasm_put_heap_type(b, type ? type : CODE_EMPTY);
}

static void put_types(Builder *b, const Types *types) {
    wasm_put_unsigned(b, types->count);
    for (unsigned i = 0; i < types->count; i++) wasm_put_type(b, types->at[i]);
}

static void put_fields(Builder *b, const Definition *definition) {
    for (unsigned i = 0; i < definition->fields.count; i++) {
        wasm_put_type(b, definition->fields.at[i]);
        wasm_put_byte(b, definition->writable >> i & 1);
    }
}

void wasm_put_definition(Builder *b, const Definition *definition) {
    if (definition->group > 1) {
        put_code(b, CODE_GROUP);
        wasm_put_unsigned(b, definition->group);
    }
    if (definition->open || definition->super) {
        put_code(b, definition->open ? CODE_SUBTYPE : CODE_FINAL_SUBTYPE);
        wasm_put_unsigned(b, definition->super != VOID);
        if (definition->super) wasm_put_unsigned(b, type_index(definition->super));
    }
    switch (definition->kind) {
    case STRUCTREF:
        wasm_put_indexed(b, CODE_STRUCT, definition->fields.count);
        put_fields(b, definition);
        break;
    case ARRAYREF:
        put_code(b, CODE_ARRAY);
        put_fields(b, definition);
        break;
    case FUNCREF:
        put_code(b, CODE_FUNCTION);
        put_types(b, &definition->fields);
        put_types(b, &definition->results);
        break;
    default: wasm_put_indexed(b, CODE_CONTINUATION, type_index(definition->fields.at[0]));
    }
}
