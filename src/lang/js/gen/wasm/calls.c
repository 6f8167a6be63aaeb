/* Calls of every kind, and switches of stack. */
#include "lang/js/gen/wasm/builder.h"

static const Types *results_of(const WasmBuilder *b, Type signature) {
    return &definition(b->module, signature)->results;
}

/* A table of functions that can hold this one, or NULL. */
static const Entity *table_for(WasmBuilder *b, const Entity *callee) {
    const Entity *table = wasm_pick_entity(b, TABLE, FUNCREF);
    return table && wasm_fits(b->module, callee->type | NON_NULL, table->type) ? table : NULL;
}

/* Other rules write to tables too, so now and then the callee is put back first. */
static void find_in_table(WasmBuilder *b, const Entity *table, const Entity *callee) {
    unsigned slot = callee->index % WASM_TABLE_SIZE;
    if (sometimes(b, WASM_REFERENCES, table->type == FUNCREF && slot < LEAST_LENGTH ? 4 : 1)) {
        wasm_put_integer(b, table->address, slot);
        wasm_put_indexed(b, OP_REF_FUNC, callee->index);
        wasm_put_indexed(b, OP_TABLE_SET, table->index);
    }
    if (sometimes(b, WASM_TRAPS, 4))
        wasm_slot(b, table);
    else
        wasm_put_integer(b, table->address, slot);
}

/* Calls it, or another of its type. A tail call's results are known to fit. */
static const Types *call(WasmBuilder *b, const Entity *callee, bool tail) {
    Type type = callee->type, super = definition(b->module, type)->super;
    const Entity *table = sometimes(b, HAS(TABLE), 2) ? table_for(b, callee) : NULL;
    bool by_reference = !table && sometimes(b, WASM_GC, 3);
    if (super && !tail && (table || by_reference) && sometimes(b, 0, 2)) type = super;
    wasm_values(b, &definition(b->module, type)->fields);
    if (table) {
        find_in_table(b, table, callee);
        wasm_put_indexed(b, tail ? OP_RETURN_CALL_INDIRECT : OP_CALL_INDIRECT, type_index(type));
        wasm_put_unsigned(b, table->index);
    } else if (by_reference) {
        wasm_object(b, type);
        wasm_put_indexed(b, tail ? OP_RETURN_CALL_REF : OP_CALL_REF, type_index(type));
    } else {
        wasm_put_indexed(b, tail ? OP_RETURN_CALL : OP_CALL, callee->index);
    }
    b->function.calls++;
    return results_of(b, type);
}

void wasm_call(WasmBuilder *b, Type type) {
    wasm_keep(b, call(b, wasm_pick_entity(b, FUNCTION, VOID), false), type);
}

void wasm_tail_call(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Types *results = results_of(b, b->function.entity->type);
    Candidates callees = {0};
    for (unsigned i = 0; i < entity_count(b->module, FUNCTION); i++) {
        const Entity *callee = entity_at(b->module, FUNCTION, i);
        if (!callee->reserved && wasm_all_fit(b->module, results_of(b, callee->type), results))
            offer(&callees, callee->id, (int)i);
    }
    call(b, entity_at(b->module, FUNCTION, pick(b, &callees, b->function.entity->index)), true);
}

/* Continuations take and give no values, which is all that SpiderMonkey has of them so far. */
static Type task_type(WasmBuilder *b) {
    return wasm_signature(b, NO_TYPES, NO_TYPES);
}

static unsigned suspension_tag(WasmBuilder *b) {
    if (!b->suspension)
        b->suspension =
            wasm_define(b, (Entity){.kind = TAG, .type = task_type(b), .reserved = true});
    return b->suspension->index;
}

void wasm_suspend(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    if (b->function.entity->type == task_type(b) || sometimes(b, WASM_TRAPS, 8))
        wasm_put_indexed(b, OP_SUSPEND, suspension_tag(b));
}

/* Takes the suspended continuation from its global, or makes a new one. */
static void take_continuation(WasmBuilder *b, const Entity *global) {
    Label found;
    wasm_open(b, &found, OP_BLOCK, NO_TYPES, ONE_TYPE(global->type | NON_NULL));
    wasm_put_indexed(b, OP_GLOBAL_GET, global->index);
    wasm_put_indexed(b, OP_BR_ON_NON_NULL, 0);
    wasm_put_indexed(b, OP_REF_FUNC, wasm_function_of(b, task_type(b))->index);
    wasm_put_indexed(b, OP_CONT_NEW, type_index(global->type));
    wasm_close(b);
    if (sometimes(b, WASM_TRAPS, 4)) return;
    wasm_zero(b, global->type);
    wasm_put_indexed(b, OP_GLOBAL_SET, global->index);
}

void wasm_resume(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    Type type = wasm_intern(b, &(Definition){.kind = CONTREF, .fields = {1, {task_type(b)}}});
    Entity global = {.kind = GLOBAL, .type = type, .writable = true, .reserved = true};
    if (!b->continuation) b->continuation = wasm_define(b, global);
    Label finished, suspended;
    wasm_open(b, &finished, OP_BLOCK, NO_TYPES, NO_TYPES);
    wasm_open(b, &suspended, OP_BLOCK, NO_TYPES, ONE_TYPE(type | NON_NULL));
    take_continuation(b, b->continuation);
    wasm_put_indexed(b, OP_RESUME, type_index(type));
    wasm_put_unsigned(b, 1); /* handler: on the tag, to the inner block */
    wasm_put_indexed(b, 0, suspension_tag(b));
    wasm_put_unsigned(b, 0);
    wasm_put_indexed(b, OP_BR, 1);
    wasm_close(b);
    wasm_put_indexed(b, OP_GLOBAL_SET, b->continuation->index);
    wasm_close(b);
    b->function.calls++;
}
