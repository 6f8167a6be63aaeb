/* Structs and arrays. */
#include "lang/js/gen/wasm/builder.h"

typedef struct {
    Type owner; /* VOID if there is no such field */
    unsigned index;
    Type type;
} FieldAccess;

static Type unpacked(Type type) {
    return type == I8 || type == I16 ? I32 : type;
}

static unsigned size_of(Type type) {
    static const uint8_t sizes[] = {
        [I8] = 1, [I16] = 2, [I32] = 4, [F32] = 4, [I64] = 8, [F64] = 8, [V128] = 16};
    return sizes[type];
}

/* One that fits `type`; for VOID, one that can be written. */
static FieldAccess pick_field(WasmBuilder *b, Type kind, Type type) {
    Candidates fields = {0};
    for (unsigned t = 0; t < b->module->types->len; t++) {
        const Definition *owner = definition(b->module, DEFINED + t);
        for (unsigned i = 0; owner->declared && owner->kind == kind && i < owner->fields.count; i++)
            if (type ? wasm_fits(b->module, unpacked(owner->fields.at[i]), type)
                     : owner->writable >> i & 1)
                offer(&fields, owner->id + i, (int)(t * WASM_LIST_MAX + i));
    }
    int picked = pick(b, &fields, -1);
    if (picked < 0) return (FieldAccess){VOID};
    FieldAccess field = {DEFINED + picked / WASM_LIST_MAX, picked % WASM_LIST_MAX};
    field.type = definition(b->module, field.owner)->fields.at[field.index];
    return field;
}

void wasm_new_struct(WasmBuilder *b, Type type) {
    const Definition *defined = definition(b->module, type);
    if (wasm_is_defaultable(defined) && sometimes(b, 0, 4)) {
        wasm_put_indexed(b, OP_STRUCT_NEW_DEFAULT, type_index(type));
        return;
    }
    Types values = defined->fields;
    for (unsigned i = 0; i < values.count; i++) values.at[i] = unpacked(values.at[i]);
    wasm_values(b, &values);
    wasm_put_indexed(b, OP_STRUCT_NEW, type_index(type));
}

/* The index of a segment that can fill an array with such elements. */
static int segment_for(WasmBuilder *b, Type element) {
    if (is_reference(element)) return wasm_element_segment(b, element);
    return (int)wasm_data_segment(b, SMALL_MASK + LEAST_LENGTH * size_of(element));
}

/* Long ones are made only once, by constant expressions. */
static void length(WasmBuilder *b) {
    if (sometimes(b, WASM_TRAPS | IN_CODE, 4)) {
        wasm_put_integer(b, I32, sometimes(b, WASM_UNSTABLE, 4) ? -1 : 0);
    } else if (sometimes(b, IN_CODE, 3)) {
        wasm_value(b, I32);
        wasm_put_integer(b, I32, 63);
        wasm_put_op(b, OP_I32_AND);
        wasm_put_integer(b, I32, LEAST_LENGTH);
        wasm_put_op(b, OP_I32_OR);
    } else {
        unsigned most = allows(b, IN_CODE) ? 300 : 20000;
        wasm_put_integer(b, I32, LEAST_LENGTH + choice_small(b->choices, most));
    }
}

void wasm_new_array(WasmBuilder *b, Type type) {
    Type element = definition(b->module, type)->fields.at[0];
    int segment = sometimes(b, IN_CODE, 5) ? segment_for(b, element) : -1;
    if (segment >= 0) {
        wasm_bounded(b, I32, SMALL_MASK);
        wasm_put_integer(b, I32, LEAST_LENGTH);
        wasm_put_indexed(b, OP_ARRAY_NEW_DATA + is_reference(element), type_index(type));
        wasm_put_unsigned(b, segment);
    } else if (sometimes(b, 0, 5)) {
        Types values = {sometimes(b, WASM_TRAPS, 3) ? choice_below(b->choices, 4) : LEAST_LENGTH};
        for (unsigned i = 0; i < values.count; i++) values.at[i] = unpacked(element);
        wasm_values(b, &values);
        wasm_put_indexed(b, OP_ARRAY_NEW_FIXED, type_index(type));
        wasm_put_unsigned(b, values.count);
    } else {
        bool by_default = !(element & NON_NULL) && sometimes(b, 0, 4);
        if (!by_default) wasm_value(b, unpacked(element));
        length(b);
        wasm_put_indexed(b, by_default ? OP_ARRAY_NEW_DEFAULT : OP_ARRAY_NEW, type_index(type));
    }
}

static void small(WasmBuilder *b) {
    wasm_bounded(b, I32, SMALL_MASK);
}

/* The object, and for an array an index. */
static void place(WasmBuilder *b, FieldAccess field) {
    wasm_object(b, field.owner);
    if (definition(b->module, field.owner)->kind == ARRAYREF) small(b);
}

static void get(WasmBuilder *b, Type kind, Type type) {
    FieldAccess field = pick_field(b, kind, type);
    if (!field.owner) {
        wasm_local_get(b, type);
        return;
    }
    place(b, field);
    unsigned extension = field.type == unpacked(field.type) ? 0 : 1 + choice_below(b->choices, 2);
    wasm_put_indexed(b, (kind == STRUCTREF ? OP_STRUCT_GET : OP_ARRAY_GET) + extension,
                     type_index(field.owner));
    if (kind == STRUCTREF) wasm_put_unsigned(b, field.index);
}

static void struct_get(WasmBuilder *b, Type type) {
    get(b, STRUCTREF, type);
}

static void array_get(WasmBuilder *b, Type type) {
    get(b, ARRAYREF, type);
}

static void array_length(WasmBuilder *b, G_GNUC_UNUSED Type i32) {
    wasm_object(b, wasm_declared_type(b, ARRAYREF));
    wasm_put_op(b, OP_ARRAY_LEN);
}

static void struct_set(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    FieldAccess field = pick_field(b, STRUCTREF, VOID);
    if (!field.owner) return;
    place(b, field);
    wasm_value(b, unpacked(field.type));
    wasm_put_indexed(b, OP_STRUCT_SET, type_index(field.owner));
    wasm_put_unsigned(b, field.index);
}

static void array_set(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    FieldAccess field = pick_field(b, ARRAYREF, VOID);
    if (!field.owner) return;
    bool fills = sometimes(b, 0, 3);
    place(b, field);
    wasm_value(b, unpacked(field.type));
    if (fills) small(b);
    wasm_put_indexed(b, fills ? OP_ARRAY_FILL : OP_ARRAY_SET, type_index(field.owner));
}

static void array_copy(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    FieldAccess to = pick_field(b, ARRAYREF, VOID);
    if (!to.owner) return;
    FieldAccess from = is_reference(to.type) ? pick_field(b, ARRAYREF, to.type) : to;
    place(b, to);
    place(b, from);
    small(b);
    wasm_put_indexed(b, OP_ARRAY_COPY, type_index(to.owner));
    wasm_put_unsigned(b, type_index(from.owner));
}

static void array_init(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    FieldAccess field = pick_field(b, ARRAYREF, VOID);
    if (!field.owner) return;
    place(b, field);
    small(b);
    small(b);
    wasm_put_indexed(b, OP_ARRAY_INIT_DATA + is_reference(field.type), type_index(field.owner));
    wasm_put_unsigned(b, segment_for(b, field.type));
}

static const WasmRule rules[] = {
    {{"struct.get", 10, LEAVES_VALUE}, struct_get}, {{"array.get", 6, LEAVES_VALUE}, array_get},
    {{"array.len", 2, LEAVES(I32)}, array_length},  {{"struct.set", 10, LEAVES(VOID)}, struct_set},
    {{"array.set", 7, LEAVES(VOID)}, array_set},    {{"array.copy", 3, LEAVES(VOID)}, array_copy},
    {{"array.init", 2, LEAVES(VOID)}, array_init},
};

void wasm_heap_access(WasmBuilder *b, Type type) {
    static Menu menu = MENU("wasm.heap", rules);
    wasm_apply(b, &menu, type);
}
