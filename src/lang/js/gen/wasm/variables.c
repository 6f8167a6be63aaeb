/* Locals and globals. A local is declared when a rule first needs it. */
#include "lang/js/gen/wasm/builder.h"

static Local local_at(const WasmBuilder *b, unsigned index) {
    return g_array_index(b->function.locals, Local, index);
}

/* A reference starts as an object if there can be one, since null would trap at its first use. */
unsigned wasm_add_local(WasmBuilder *b, Local local) {
    unsigned index = g_array_append_val(b->function.locals, local)->len - 1;
    Type first = wasm_non_null(b, local.type);
    if (!local.readable || !(first & NON_NULL)) return index;
    GString *code = b->out;
    b->out = b->function.prologue;
    wasm_zero(b, first);
    wasm_put_indexed(b, OP_LOCAL_SET, index);
    b->out = code;
    return index;
}

static unsigned new_local(WasmBuilder *b, Type type) {
    return wasm_add_local(b, (Local){choice_new_id(b->choices), type, true, true});
}

/* For use from one instruction to the next few. */
unsigned wasm_scratch_local(WasmBuilder *b, Type type) {
    for (unsigned i = 0; i < b->function.locals->len; i++)
        if (!local_at(b, i).readable && local_at(b, i).type == type) return i;
    return wasm_add_local(b, (Local){.type = type});
}

/* One that can take a value of type `given` and fits `wanted`, unless these are VOID; or -1. */
static int pick_local(WasmBuilder *b, Type given, Type wanted, bool writable) {
    Candidates fitting = {0};
    for (unsigned i = 0; i < b->function.locals->len; i++) {
        Local local = local_at(b, i);
        if ((writable ? local.writable : local.readable) &&
            (!given || wasm_fits(b->module, given, local.type)) &&
            (!wanted || wasm_fits(b->module, local.type, wanted)))
            offer(&fitting, local.id, (int)i);
    }
    return pick(b, &fitting, -1);
}

static void store(WasmBuilder *b, Type type) {
    choice_open(b->choices, node_kind("wasm.store", 0));
    int index = sometimes(b, 0, 3) ? -1 : pick_local(b, type, VOID, true);
    wasm_put_indexed(b, OP_LOCAL_SET, index < 0 ? new_local(b, type) : (unsigned)index);
    choice_close(b->choices);
}

/* Makes do with what an instruction has left: all but a value of `type` goes to locals. */
void wasm_keep(WasmBuilder *b, const Types *stacked, Type type) {
    unsigned kept = type && stacked->count && wasm_fits(b->module, stacked->at[0], type);
    for (unsigned i = stacked->count; i > kept; i--) store(b, stacked->at[i - 1]);
    if (type && !kept) wasm_local_get(b, type);
}

void wasm_local_get(WasmBuilder *b, Type type) {
    int index = pick_local(b, VOID, type, false);
    if (index >= 0)
        wasm_put_indexed(b, OP_LOCAL_GET, index);
    else if (is_reference(type))
        wasm_put_indexed(b, OP_LOCAL_GET, new_local(b, type));
    else
        wasm_constant(b, type);
}

void wasm_local_set(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    int index = sometimes(b, 0, 2) ? pick_local(b, VOID, VOID, true) : -1;
    Type type = index < 0 ? wasm_any_type(b, ANY_TYPE) : local_at(b, index).type;
    wasm_value(b, type);
    wasm_put_indexed(b, OP_LOCAL_SET, index < 0 ? new_local(b, type) : (unsigned)index);
}

void wasm_local_tee(WasmBuilder *b, Type type) {
    int index = pick_local(b, VOID, type, true);
    wasm_value(b, index < 0 ? type : local_at(b, index).type);
    wasm_put_indexed(b, OP_LOCAL_TEE, index < 0 ? new_local(b, type) : (unsigned)index);
}

static bool may_read(const WasmBuilder *b, const Entity *global) {
    if (global->reserved) return false;
    return allows(b, IN_CODE) || (!global->writable && (global->imported || allows(b, WASM_GC)));
}

void wasm_global_get(WasmBuilder *b, Type type) {
    Candidates fitting = {0};
    for (unsigned i = 0; i < entity_count(b->module, GLOBAL); i++) {
        const Entity *global = entity_at(b->module, GLOBAL, i);
        if (may_read(b, global) && wasm_fits(b->module, global->type, type))
            offer(&fitting, global->id, (int)i);
    }
    int index = pick(b, &fitting, -1);
    if (index < 0)
        wasm_constant(b, type);
    else
        wasm_put_indexed(b, OP_GLOBAL_GET, index);
}

void wasm_global_set(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *global = wasm_pick_entity(b, GLOBAL, VOID);
    if (!global->writable) return;
    wasm_value(b, global->type);
    wasm_put_indexed(b, OP_GLOBAL_SET, global->index);
}
