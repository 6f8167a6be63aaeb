/* Making, testing and converting references. */
#include "lang/js/gen/wasm/builder.h"

enum { SOURCE_NULLABLE = 1, TARGET_NULLABLE = 2 };

static void new_i31(WasmBuilder *b) {
    wasm_value(b, I32);
    wasm_put_op(b, OP_REF_I31);
}

static void new_internal(WasmBuilder *b, Type type) {
    Type defined = wasm_declared_type(b, type);
    if (wasm_fits(b->module, I31REF, nullable(type)) && sometimes(b, 0, defined ? 4 : 1))
        new_i31(b);
    else if (!defined)
        wasm_constant(b, type);
    else if (definition(b->module, defined)->kind == STRUCTREF)
        wasm_new_struct(b, defined);
    else
        wasm_new_array(b, defined);
}

void wasm_new_reference(WasmBuilder *b, Type type) {
    Type top = wasm_top(b->module, type);
    if (top == ANYREF) {
        new_internal(b, type);
    } else if (nullable(type) == EXTERNREF && sometimes(b, WASM_STRINGS | IN_CODE, 2)) {
        wasm_string_call(b, type);
    } else if (nullable(type) == EXTERNREF && allows(b, WASM_GC)) {
        wasm_value(b, ANYREF | (type & NON_NULL));
        wasm_put_op(b, OP_EXTERN_CONVERT_ANY);
    } else if (type == EXNREF && allows(b, IN_CODE | HAS(TAG))) {
        wasm_new_exception(b, type);
    } else {
        wasm_constant(b, type);
    }
}

static void put_cast(WasmBuilder *b, unsigned op, Type target) {
    wasm_put_op(b, op + !(target & NON_NULL));
    wasm_put_heap_type(b, target);
}

static void is_null(WasmBuilder *b, G_GNUC_UNUSED Type i32) {
    wasm_value(b, wasm_reference_type(b));
    wasm_put_op(b, OP_REF_IS_NULL);
}

static void equal(WasmBuilder *b, G_GNUC_UNUSED Type i32) {
    wasm_values(b, &(Types){2, {EQREF, EQREF}});
    wasm_put_op(b, OP_REF_EQ);
}

static void i31_get(WasmBuilder *b, G_GNUC_UNUSED Type i32) {
    wasm_object(b, I31REF);
    wasm_put_op(b, OP_I31_GET_S + choice_below(b->choices, 2));
}

static void test(WasmBuilder *b, G_GNUC_UNUSED Type i32) {
    Type source = wasm_reference_type(b);
    Type target = wasm_subtype(b, sometimes(b, 0, 2) ? wasm_top(b->module, source) : source);
    wasm_value(b, source);
    put_cast(b, OP_REF_TEST, target | (sometimes(b, 0, 2) ? NON_NULL : 0));
}

/* As a rule the value has the type already, but a block hides that. */
static void cast(WasmBuilder *b, Type type) {
    Type source = wasm_supertype(b, type);
    Label label;
    wasm_open(b, &label, OP_BLOCK, NO_TYPES, ONE_TYPE(source));
    label.reserved = true;
    wasm_value(b, sometimes(b, WASM_TRAPS, 4) ? source : type);
    wasm_close(b);
    put_cast(b, OP_REF_CAST, type);
}

static void as_non_null(WasmBuilder *b, Type type) {
    wasm_object(b, type);
    if (wasm_non_null(b, type) & NON_NULL) wasm_put_op(b, OP_REF_AS_NON_NULL);
}

static void through_extern(WasmBuilder *b, Type type) {
    if (nullable(type) != ANYREF) {
        wasm_new_reference(b, type);
        return;
    }
    wasm_value(b, EXTERNREF | (type & NON_NULL));
    wasm_put_op(b, OP_ANY_CONVERT_EXTERN);
}

/* These take a value if it has the type, and another if not. */
static void branch_on_non_null(WasmBuilder *b, Type type) {
    Label done;
    wasm_open(b, &done, OP_BLOCK, NO_TYPES, ONE_TYPE(type));
    wasm_value(b, nullable(type));
    wasm_put_indexed(b, OP_BR_ON_NON_NULL, 0);
    wasm_value(b, type);
    wasm_close(b);
}

static void branch_on_null(WasmBuilder *b, Type type) {
    Label done, failed;
    wasm_open(b, &done, OP_BLOCK, NO_TYPES, ONE_TYPE(type));
    wasm_open(b, &failed, OP_BLOCK, NO_TYPES, NO_TYPES);
    wasm_value(b, nullable(type));
    wasm_put_indexed(b, OP_BR_ON_NULL, 0);
    wasm_put_indexed(b, OP_BR, 1);
    wasm_close(b);
    wasm_value(b, type);
    wasm_close(b);
}

static void put_branch_on_cast(WasmBuilder *b, unsigned op, Type source, Type target) {
    wasm_value(b, source);
    wasm_put_op(b, op);
    wasm_put_byte(b, SOURCE_NULLABLE | (target & NON_NULL ? 0 : TARGET_NULLABLE));
    wasm_put_unsigned(b, 0);
    wasm_put_heap_type(b, source);
    wasm_put_heap_type(b, target);
}

static void branch_on_cast(WasmBuilder *b, Type type) {
    Type source = wasm_supertype(b, type);
    Label done, failed;
    wasm_open(b, &done, OP_BLOCK, NO_TYPES, ONE_TYPE(type));
    if (sometimes(b, 0, 2)) {
        wasm_open(b, &failed, OP_BLOCK, NO_TYPES, ONE_TYPE(source));
        put_branch_on_cast(b, OP_BR_ON_CAST_FAIL, source, type);
        wasm_put_indexed(b, OP_BR, 1);
        wasm_close(b);
    } else {
        put_branch_on_cast(b, OP_BR_ON_CAST, source, type);
    }
    wasm_keep(b, ONE_TYPE(source), VOID);
    wasm_value(b, type);
    wasm_close(b);
}

static const WasmRule rules[] = {
    {{"ref.is_null", 2, LEAVES(I32)}, is_null},
    {{"ref.eq", 3, LEAVES(I32) | WASM_GC}, equal},
    {{"ref.test", 8, LEAVES(I32) | WASM_GC}, test},
    {{"i31.get", 2, LEAVES(I32) | WASM_GC}, i31_get},
    {{"ref.as_non_null", 2, LEAVES_REFERENCE}, as_non_null},
    {{"ref.cast", 4, LEAVES_REFERENCE}, cast},
    {{"any.convert_extern", 3, LEAVES_REFERENCE}, through_extern},
    {{"br_on_non_null", 3, LEAVES_REFERENCE}, branch_on_non_null},
    {{"br_on_null", 3, LEAVES_REFERENCE}, branch_on_null},
    {{"br_on_cast", 8, LEAVES_REFERENCE}, branch_on_cast},
};

void wasm_reference(WasmBuilder *b, Type type) {
    static Menu menu = MENU("wasm.conversion", rules);
    wasm_apply(b, &menu, type);
}
