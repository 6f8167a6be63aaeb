/* What surrounds a function's code: its locals, its fuel, and a checksum of what it computed. */
#include "lang/js/gen/wasm/builder.h"

void wasm_burn_fuel(WasmBuilder *b, int cost) {
    unsigned fuel = b->module->fuel->index;
    wasm_put_integer(b, I32, -cost);
    wasm_put_indexed(b, OP_GLOBAL_GET, fuel);
    wasm_put_op(b, OP_I32_ADD);
    wasm_put_indexed(b, OP_GLOBAL_SET, fuel);
    wasm_put_indexed(b, OP_GLOBAL_GET, fuel);
    wasm_put_integer(b, I32, 0);
    wasm_put_op(b, OP_I32_LT_S);
}

static void fold_lanes(WasmBuilder *b) {
    unsigned scratch = wasm_scratch_local(b, V128);
    wasm_put_indexed(b, OP_LOCAL_TEE, scratch);
    wasm_put_indexed(b, OP_I64X2_EXTRACT, 0);
    wasm_put_indexed(b, OP_LOCAL_GET, scratch);
    wasm_put_indexed(b, OP_I64X2_EXTRACT, 1);
    wasm_put_op(b, OP_I64_ADD);
}

/* Turns the value on the stack into an i64. An object is looked into, lest it has moved. */
static void digest(WasmBuilder *b, Type type) {
    switch (wasm_top(b->module, type)) {
    case I64: return;
    case V128: fold_lanes(b); return;
    case F64: wasm_hide_nan(b, F64), wasm_put_op(b, OP_I64_REINTERPRET); return;
    case F32: wasm_hide_nan(b, F32), wasm_put_op(b, OP_I32_REINTERPRET); break;
    case I32: break;
    case ANYREF: wasm_put_op(b, OP_REF_TEST), wasm_put_heap_type(b, DEFINED); break;
    default: wasm_put_op(b, OP_REF_IS_NULL);
    }
    wasm_put_op(b, OP_I64_EXTEND_U);
}

static void add_to_checksum(WasmBuilder *b) {
    Entity sum = {
        .kind = GLOBAL, .type = I64, .writable = true, .exported = true, .reserved = true};
    if (!b->checksum) b->checksum = wasm_define(b, sum);
    wasm_put_indexed(b, OP_GLOBAL_GET, b->checksum->index);
    wasm_put_integer(b, I64, 31);
    wasm_put_op(b, OP_I64_MUL);
    wasm_put_op(b, OP_I64_ADD);
    wasm_put_indexed(b, OP_GLOBAL_SET, b->checksum->index);
}

void wasm_observe(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    Type type = wasm_any_type(b, ANY_TYPE);
    wasm_value(b, type);
    digest(b, type);
    add_to_checksum(b);
}

/* This also keeps them all alive to the end, so that registers run short. */
static void observe_locals(WasmBuilder *b) {
    wasm_put_integer(b, I64, 0);
    for (unsigned i = 0; i < b->function.locals->len; i++) {
        Local local = g_array_index(b->function.locals, Local, i);
        if (!local.writable) continue;
        wasm_put_indexed(b, OP_LOCAL_GET, i);
        digest(b, local.type);
        wasm_put_op(b, OP_I64_ADD);
    }
    add_to_checksum(b);
}

/* Now and then there are many more than are used, for a large frame. */
static void declare_locals(WasmBuilder *b, unsigned parameters) {
    const GArray *locals = b->function.locals;
    bool padded = sometimes(b, 0, 24);
    wasm_put_unsigned(b, locals->len - parameters + padded);
    for (unsigned i = parameters; i < locals->len; i++) {
        wasm_put_unsigned(b, 1);
        wasm_put_type(b, g_array_index(locals, Local, i).type);
    }
    if (!padded) return;
    wasm_put_unsigned(b, choice_small(b->choices, allows(b, WASM_UNSTABLE) ? 5000 : 64));
    wasm_put_type(b, nullable(wasm_any_type(b, ANY_TYPE)));
}

static void return_without_fuel(WasmBuilder *b, const Types *results) {
    wasm_burn_fuel(b, CALL_COST);
    wasm_put_indexed(b, OP_IF, CODE_EMPTY);
    for (unsigned i = 0; i < results->count; i++) wasm_zero(b, results->at[i]);
    wasm_put_op(b, OP_RETURN);
    wasm_put_op(b, OP_END);
}

static void hint_branches(WasmBuilder *b, size_t code_start) {
    const GArray *branches = b->function.branches;
    uint32_t likely = choice_bits(b->choices);
    wasm_begin_entry(b, SECTION_HINTS);
    wasm_put_unsigned(b, b->function.entity->index);
    wasm_put_unsigned(b, branches->len);
    for (unsigned i = 0; i < branches->len; i++) {
        wasm_put_unsigned(b, code_start + g_array_index(branches, size_t, i));
        wasm_put_indexed(b, 1, likely >> i % 32 & 1);
    }
}

static void write_code(WasmBuilder *b, const Definition *signature) {
    Label label = {.types = signature->results};
    b->function.label = &label;
    for (unsigned i = 0; i < signature->fields.count; i++)
        g_array_append_vals(b->function.locals, &(Local){i, signature->fields.at[i], true, true},
                            1);
    b->allowed |= IN_CODE | FUELLED;
    bool small = sometimes(b, 0, 4); /* enough to be inlined */
    wasm_statements(b, small ? (Length){0, 24, 30} : (Length){2, 24, 76});
    if (sometimes(b, 0, 2)) observe_locals(b);
    if (sometimes(b, WASM_TAIL_CALLS, 6))
        wasm_tail_call(b, VOID);
    else
        wasm_values(b, &signature->results);
    wasm_put_op(b, OP_END);
    b->allowed &= ~IN_CODE;
    b->function.label = NULL;
}

void wasm_function_body(WasmBuilder *b, const Entity *entity) {
    const Definition *signature = definition(b->module, entity->type);
    g_autoptr(GArray) locals = g_array_new(false, false, sizeof(Local));
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GString) prologue = g_string_new(NULL);
    g_autoptr(GString) code = b->out = g_string_new(NULL);
    b->function = (Function){entity, locals, prologue, branches};
    /* By its id, so that a body stays with its function when another is deleted. */
    choice_open(b->choices, node_kind("wasm.body", entity->id));
    write_code(b, signature);

    g_autoptr(GString) body = b->out = g_string_new(NULL);
    declare_locals(b, signature->fields.count);
    if (b->function.calls) return_without_fuel(b, &signature->results);
    g_string_append_len(body, prologue->str, prologue->len);
    if (allows(b, WASM_BRANCH_HINTS) && branches->len) hint_branches(b, body->len);
    g_string_append_len(body, code->str, code->len);
    wasm_begin_entry(b, SECTION_CODE);
    wasm_put_sized(b, body->str, body->len);
    choice_close(b->choices);
}
