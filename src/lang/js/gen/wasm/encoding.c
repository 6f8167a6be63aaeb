/* The binary format's numbers, opcodes and types. */
#include "lang/js/gen/wasm/builder.h"

void wasm_put_byte(WasmBuilder *b, unsigned byte) {
    g_string_append_c(b->out, (char)byte);
}

/* LEB128. */
void wasm_put_unsigned(WasmBuilder *b, uint64_t value) {
    for (; value >= 0x80; value >>= 7) wasm_put_byte(b, (value & 0x7f) | 0x80);
    wasm_put_byte(b, value);
}

void wasm_put_signed(WasmBuilder *b, int64_t value) {
    for (; value < -64 || value >= 64; value >>= 7) wasm_put_byte(b, (value & 0x7f) | 0x80);
    wasm_put_byte(b, value & 0x7f);
}

void wasm_put_sized(WasmBuilder *b, const char *bytes, size_t size) {
    wasm_put_unsigned(b, size);
    g_string_append_len(b->out, bytes, size);
}

void wasm_put_op(WasmBuilder *b, unsigned op) {
    if (op > 0xff)
        wasm_put_indexed(b, op >> 16, op & 0xffff);
    else
        wasm_put_byte(b, op);
}

void wasm_put_indexed(WasmBuilder *b, unsigned op, uint32_t index) {
    wasm_put_op(b, op);
    wasm_put_unsigned(b, index);
}

void wasm_put_integer(WasmBuilder *b, Type type, int64_t value) {
    wasm_put_op(b, type == I64 ? OP_I64_CONST : OP_I32_CONST);
    wasm_put_signed(b, type == I64 ? value : (int32_t)value);
}

void wasm_put_heap_type(WasmBuilder *b, Type type) {
    if (is_defined(type))
        wasm_put_signed(b, type_index(type));
    else
        wasm_put_byte(b, nullable(type));
}

/* Without typed references, NON_NULL is only the generator's own knowledge. */
void wasm_put_type(WasmBuilder *b, Type type) {
    if (type & NON_NULL && allows(b, WASM_GC))
        wasm_put_byte(b, CODE_NON_NULL);
    else if (is_defined(type))
        wasm_put_byte(b, CODE_NULLABLE);
    wasm_put_heap_type(b, type ? type : CODE_EMPTY);
}

static void put_types(WasmBuilder *b, const Types *types) {
    wasm_put_unsigned(b, types->count);
    for (unsigned i = 0; i < types->count; i++) wasm_put_type(b, types->at[i]);
}

static void put_fields(WasmBuilder *b, const Definition *definition) {
    for (unsigned i = 0; i < definition->fields.count; i++) {
        wasm_put_type(b, definition->fields.at[i]);
        wasm_put_byte(b, definition->writable >> i & 1);
    }
}

void wasm_put_definition(WasmBuilder *b, const Definition *definition) {
    if (definition->group > 1) wasm_put_indexed(b, CODE_GROUP, definition->group);
    if (definition->open || definition->super) {
        wasm_put_byte(b, definition->open ? CODE_SUBTYPE : CODE_FINAL_SUBTYPE);
        wasm_put_unsigned(b, definition->super != VOID);
        if (definition->super) wasm_put_unsigned(b, type_index(definition->super));
    }
    switch (definition->kind) {
    case STRUCTREF:
        wasm_put_indexed(b, CODE_STRUCT, definition->fields.count);
        put_fields(b, definition);
        break;
    case ARRAYREF:
        wasm_put_byte(b, CODE_ARRAY);
        put_fields(b, definition);
        break;
    case FUNCREF:
        wasm_put_byte(b, CODE_FUNCTION);
        put_types(b, &definition->fields);
        put_types(b, &definition->results);
        break;
    default: wasm_put_indexed(b, CODE_CONTINUATION, type_index(definition->fields.at[0]));
    }
}
