/* WebAssembly function bodies: variables, control flow and calls. A rule leaves exactly one value
 * of the type that it is given, or for type 0 nothing. */
#include "lang/js/gen/wasm/builder.h"

typedef struct {
    Option option;
    void (*write)(WasmBuilder *b, char type);
} Rule;

static void statements(WasmBuilder *b, unsigned percent);

static const WasmSignature *own_signature(const WasmBuilder *b) {
    return &b->module->functions[b->module->function_count - 1];
}

/* One of `count` things whose type is `type`; -1 if there is none. */
static int of_type(WasmBuilder *b, const char *types, const uint32_t *ids, unsigned count,
                   char type) {
    uint32_t fitting[LOCALS_MAX];
    uint8_t places[LOCALS_MAX];
    unsigned found = 0;
    for (unsigned i = 0; i < count; i++) {
        if (types[i] != type) continue;
        places[found] = i;
        fitting[found++] = ids[i];
    }
    return found ? places[choice_id(b->choices, fitting, found)] : -1;
}

/* Every function has a local of each type. */
static uint32_t local(WasmBuilder *b, char type) {
    return of_type(b, b->locals, b->local_ids, b->local_count, type);
}

uint32_t wasm_scratch_local(const WasmBuilder *b, char type) {
    return strchr(b->locals + b->local_count, type) - b->locals;
}

static uint32_t fuel_global(const WasmBuilder *b) {
    return b->module->global_count;
}

/* Leaves whether the fuel has run out. */
static void burn_fuel(const WasmBuilder *b, GString *out) {
    put_indexed(out, OP_GLOBAL_GET, fuel_global(b));
    put_i32(out, -1);
    put_op(out, OP_I32_ADD);
    put_indexed(out, OP_GLOBAL_SET, fuel_global(b));
    put_indexed(out, OP_GLOBAL_GET, fuel_global(b));
    put_i32(out, 0);
    put_op(out, OP_I32_LT_S);
}

static void push_label(WasmBuilder *b, char type) {
    b->labels[b->label_count] = type;
    b->label_ids[b->label_count++] = choice_new_id(b->choices);
}

static void open_block(WasmBuilder *b, unsigned op, char type) {
    put_op(b->out, op);
    wasm_put_type(b->out, type);
    push_label(b, type);
}

static void close_block(WasmBuilder *b) {
    put_op(b->out, OP_END);
    b->label_count--;
}

static void values(WasmBuilder *b, const char *types) {
    for (; *types; types++) wasm_value(b, *types);
}

static void arm(WasmBuilder *b, char type) {
    statements(b, type ? 30 : 55);
    if (type) wasm_value(b, type);
}

static void local_get(WasmBuilder *b, char type) {
    put_indexed(b->out, OP_LOCAL_GET, local(b, type));
}

static void local_tee(WasmBuilder *b, char type) {
    wasm_value(b, type);
    put_indexed(b->out, OP_LOCAL_TEE, local(b, type));
}

static void local_set(WasmBuilder *b, G_GNUC_UNUSED char type) {
    size_t index = choice_id(b->choices, b->local_ids, b->local_count);
    wasm_value(b, b->locals[index]);
    put_indexed(b->out, OP_LOCAL_SET, index);
}

static void global_get(WasmBuilder *b, char type) {
    const WasmModule *module = b->module;
    int index = of_type(b, module->globals, module->global_ids, module->global_count, type);
    if (index < 0)
        local_get(b, type);
    else
        put_indexed(b->out, OP_GLOBAL_GET, index);
}

static void global_set(WasmBuilder *b, G_GNUC_UNUSED char type) {
    const WasmModule *module = b->module;
    unsigned first = module->imported_globals, count = module->global_count - first;
    if (!count) return;
    size_t index = first + choice_id(b->choices, module->global_ids + first, count);
    wasm_value(b, module->globals[index]);
    put_indexed(b->out, OP_GLOBAL_SET, index);
}

static void drop(WasmBuilder *b, G_GNUC_UNUSED char type) {
    wasm_value(b, wasm_any_type(b));
    put_op(b->out, OP_DROP);
}

static void select_value(WasmBuilder *b, char type) {
    values(b, (char[]){type, type, 'i', 0});
    if (type != 'r' && !is_collected(type)) {
        put_op(b->out, OP_SELECT);
        return;
    }
    put_indexed(b->out, OP_SELECT_TYPED, 1);
    wasm_put_type(b->out, type);
}

static void block(WasmBuilder *b, char type) {
    open_block(b, OP_BLOCK, type);
    arm(b, type);
    close_block(b);
}

static void block_with_parameter(WasmBuilder *b, char type) {
    wasm_value(b, type);
    put_op(b->out, OP_BLOCK);
    put_signed(b->out, wasm_type_index(b, &(WasmSignature){{type}, {type}}));
    push_label(b, type);
    statements(b, 60);
    close_block(b);
}

static void if_else(WasmBuilder *b, char type) {
    wasm_value(b, 'i');
    open_block(b, OP_IF, type);
    arm(b, type);
    put_op(b->out, OP_ELSE);
    arm(b, type);
    close_block(b);
}

static void loop(WasmBuilder *b, G_GNUC_UNUSED char type) {
    open_block(b, OP_BLOCK, 0);
    open_block(b, OP_LOOP, 0);
    burn_fuel(b, b->out);
    put_indexed(b->out, OP_BR_IF, 1);
    statements(b, 70);
    if (choice_chance(b->choices, 1, 2)) {
        uint32_t counter = local(b, 'i');
        put_indexed(b->out, OP_LOCAL_GET, counter);
        put_i32(b->out, 1 + (int32_t)choice_small(b->choices, 8));
        put_op(b->out, OP_I32_ADD);
        put_indexed(b->out, OP_LOCAL_TEE, counter);
        wasm_constant(b, 'i');
        put_op(b->out, OP_I32_LT_S + choice_below(b->choices, 8));
    } else {
        wasm_value(b, 'i');
    }
    put_indexed(b->out, OP_BR_IF, 0);
    close_block(b);
    close_block(b);
}

static void try_catch(WasmBuilder *b, char type) {
    open_block(b, OP_TRY, type);
    arm(b, type);
    if (choice_chance(b->choices, 1, 2)) {
        put_indexed(b->out, OP_CATCH, 0);
        put_indexed(b->out, OP_LOCAL_SET, local(b, 'i'));
        arm(b, type);
    }
    put_op(b->out, OP_CATCH_ALL);
    arm(b, type);
    if (choice_chance(b->choices, 1, 8)) put_indexed(b->out, OP_RETHROW, 0);
    close_block(b);
}

/* A caught value leaves an inner block; with nothing thrown, the body branches past the handler. */
static void try_table(WasmBuilder *b, char type) {
    bool takes_value = choice_chance(b->choices, 1, 2);
    open_block(b, OP_BLOCK, type);
    open_block(b, OP_BLOCK, takes_value ? 'i' : 0);
    open_block(b, OP_TRY_TABLE, type);
    g_string_append_len(b->out, takes_value ? "\1\0\0\0" : "\1\2\0", takes_value ? 4 : 3);
    arm(b, type);
    close_block(b);
    put_indexed(b->out, OP_BR, 1);
    close_block(b);
    if (takes_value) put_indexed(b->out, OP_LOCAL_SET, local(b, 'i'));
    arm(b, type);
    close_block(b);
}

static void branch_if(WasmBuilder *b, char type) {
    int label = of_type(b, b->labels, b->label_ids, b->label_count, type);
    if (type) wasm_value(b, type);
    if (label < 0) return;
    wasm_value(b, 'i');
    put_indexed(b->out, OP_BR_IF, b->label_count - 1 - label);
}

/* Its own block is one of the targets, so that what follows stays reachable. */
static void branch_table(WasmBuilder *b, char type) {
    open_block(b, OP_BLOCK, type);
    if (type) wasm_value(b, type);
    wasm_operand(b, 's');
    unsigned count = choice_below(b->choices, 6);
    put_indexed(b->out, OP_BR_TABLE, count);
    for (unsigned i = 0; i <= count; i++)
        put_unsigned(b->out, b->label_count - 1 -
                                 of_type(b, b->labels, b->label_ids, b->label_count, type));
    close_block(b);
}

/* Leaves the function or the block, on a condition. */
static void escape(WasmBuilder *b, G_GNUC_UNUSED char type) {
    wasm_value(b, 'i');
    open_block(b, OP_IF, 0);
    unsigned way = choice_below(b->choices, 16);
    if (way == 15) {
        put_op(b->out, OP_UNREACHABLE);
    } else if (way >= 12 && b->allowed & (WASM_EXCEPTIONS | WASM_TRY_TABLE)) {
        wasm_value(b, 'i');
        put_indexed(b->out, OP_THROW, 0);
    } else if (way >= 9 && b->allowed & WASM_TAIL_CALLS) {
        values(b, own_signature(b)->parameters);
        put_indexed(b->out, OP_RETURN_CALL, b->module->function_count - 1);
        b->calls = true;
    } else if (way >= 4) {
        size_t label = choice_id(b->choices, b->label_ids, b->label_count);
        if (b->labels[label]) wasm_value(b, b->labels[label]);
        put_indexed(b->out, OP_BR, b->label_count - 1 - label);
    } else {
        values(b, own_signature(b)->results);
        put_op(b->out, OP_RETURN);
    }
    close_block(b);
}

/* Any function so far, this one too. Results go to locals, so it fits wherever it is called. */
static void call(WasmBuilder *b, char type) {
    const WasmModule *module = b->module;
    size_t index = choice_id(b->choices, module->function_ids, module->function_count);
    const WasmSignature *callee = &module->functions[index];
    values(b, callee->parameters);
    if (module->table && choice_chance(b->choices, 1, 2)) {
        if (choice_chance(b->choices, 1, 8))
            wasm_operand(b, 's');
        else
            put_i32(b->out, (int32_t)index);
        put_indexed(b->out, OP_CALL_INDIRECT, wasm_type_index(b, callee));
        put_byte(b->out, 0);
    } else {
        put_indexed(b->out, OP_CALL, index);
    }
    b->calls = true;
    size_t kept = type && callee->results[0] == type;
    for (size_t i = strlen(callee->results); i > kept; i--)
        put_indexed(b->out, OP_LOCAL_SET, local(b, callee->results[i - 1]));
    if (type && !kept) local_get(b, type);
}

static const Rule value_rules[] = {
    {{"local.get", 24}, local_get},
    {{"constant", 14}, wasm_constant},
    {{"global.get", 3}, global_get},
    {{"instruction", 42, HAS_ROOM}, wasm_instruction},
    {{"local.tee", 2, HAS_ROOM}, local_tee},
    {{"select", 3, HAS_ROOM}, select_value},
    {{"if", 2, HAS_ROOM}, if_else},
    {{"block", 1, HAS_ROOM}, block},
    {{"block with parameter", 1, HAS_ROOM | WASM_MULTI_VALUE}, block_with_parameter},
    {{"br_if", 1, HAS_ROOM}, branch_if},
    {{"br_table", 1, HAS_ROOM}, branch_table},
    {{"call", 2, HAS_ROOM}, call},
    {{"try", 1, HAS_ROOM | WASM_EXCEPTIONS}, try_catch},
    {{"try_table", 1, HAS_ROOM | WASM_TRY_TABLE}, try_table},
};
static Menu value_menu = MENU("wasm.value", value_rules);

static const Rule statement_rules[] = {
    {{"local.set", 12}, local_set},
    {{"global.set", 4}, global_set},
    {{"drop", 1}, drop},
    {{"instruction", 10, HAS_MEMORY}, wasm_instruction},
    {{"table instruction", 1, HAS_TABLE}, wasm_instruction},
    {{"if", 3, HAS_ROOM}, if_else},
    {{"block", 1, HAS_ROOM}, block},
    {{"loop", 4, HAS_ROOM}, loop},
    {{"br_if", 2}, branch_if},
    {{"br_table", 1, HAS_ROOM}, branch_table},
    {{"escape", 2, HAS_ROOM}, escape},
    {{"call", 3}, call},
    {{"try", 2, HAS_ROOM | WASM_EXCEPTIONS}, try_catch},
    {{"try_table", 2, HAS_ROOM | WASM_TRY_TABLE}, try_table},
    {{"heap instruction", 8, WASM_GC}, wasm_instruction},
};
static Menu statement_menu = MENU("wasm.statement", statement_rules);

static void apply(WasmBuilder *b, Menu *menu, char type) {
    uint64_t allowed = b->allowed | (b->depth < DEPTH_MAX ? HAS_ROOM : 0);
    const Rule *rules = menu->rows;
    b->depth++;
    rules[choice_pick(b->choices, menu, allowed)].write(b, type);
    b->depth--;
}

void wasm_value(WasmBuilder *b, char type) {
    choice_open(b->choices, node_kind("wasm.value", type));
    apply(b, &value_menu, type);
    choice_close(b->choices);
}

static void statements(WasmBuilder *b, unsigned percent) {
    Length length = {0, 8, percent};
    choice_open(b->choices, node_kind("wasm.statements", 0));
    for (unsigned i = 0; choice_open_next(b->choices, node_kind("wasm.statement", 0), i, length);
         i++) {
        apply(b, &statement_menu, 0);
        choice_close(b->choices);
    }
    choice_close(b->choices);
}

static void add_local(WasmBuilder *b, char type) {
    b->locals[b->local_count] = type;
    b->local_ids[b->local_count++] = choice_new_id(b->choices);
}

static void declare_locals(WasmBuilder *b) {
    const char *parameters = own_signature(b)->parameters;
    b->local_count = 0;
    for (const char *type = parameters; *type; type++) add_local(b, *type);
    for (const char *type = "ilfd"; *type; type++) add_local(b, *type);
    if (b->allowed & WASM_SIMD) add_local(b, 'v');
    if (b->allowed & WASM_REFERENCES) add_local(b, 'r');
    for (const char *type = b->allowed & WASM_GC ? "eoyz" : ""; *type; type++) add_local(b, *type);
    choice_open(b->choices, node_kind("wasm.locals", 0));
    for (unsigned i = 0;
         choice_open_next(b->choices, node_kind("wasm.local", 0), i, (Length){0, 18, 50}); i++) {
        add_local(b, wasm_any_type(b));
        choice_close(b->choices);
    }
    choice_close(b->choices);
    g_strlcpy(b->locals + b->local_count, b->allowed & WASM_SIMD ? "fdv" : "fd", 4);

    const char *declared = b->locals + strlen(parameters);
    put_unsigned(b->out, strlen(declared));
    for (; *declared; declared++) {
        put_byte(b->out, 1);
        wasm_put_type(b->out, *declared);
    }
    for (size_t i = strlen(parameters); i < b->local_count; i++) {
        if (!is_collected(b->locals[i])) continue;
        wasm_zero(b->out, b->locals[i]); /* null would trap at the first use */
        put_indexed(b->out, OP_LOCAL_SET, i);
    }
}

static void insert_fuel_check(WasmBuilder *b, size_t at) {
    g_autoptr(GString) check = g_string_new(NULL);
    burn_fuel(b, check);
    put_op(check, OP_IF);
    wasm_put_type(check, 0);
    for (const char *type = own_signature(b)->results; *type; type++) wasm_zero(check, *type);
    put_op(check, OP_RETURN);
    put_op(check, OP_END);
    g_string_insert_len(b->out, at, check->str, check->len);
}

void wasm_function_body(WasmBuilder *b) {
    declare_locals(b);
    size_t start = b->out->len;
    b->calls = false;
    statements(b, 70);
    values(b, own_signature(b)->results);
    put_op(b->out, OP_END);
    if (b->calls) insert_fuel_check(b, start);
}
