/* Blocks, loops and branches. */
#include "lang/js/gen/wasm/builder.h"

/* For a hint at whether it is taken. */
static void note_branch(WasmBuilder *b) {
    g_array_append_val(b->function.branches, b->out->len);
}

void wasm_open(WasmBuilder *b, Label *label, unsigned op, const Types *parameters,
               const Types *results) {
    if (op == OP_IF) note_branch(b);
    wasm_put_op(b, op);
    if (parameters->count || results->count > 1)
        wasm_put_heap_type(b, wasm_signature(b, parameters, results));
    else
        wasm_put_type(b, results->count ? results->at[0] : VOID);
    *label = (Label){choice_new_id(b->choices), op == OP_LOOP ? *parameters : *results, op,
                     .outer = b->function.label};
    b->function.label = label;
}

void wasm_close(WasmBuilder *b) {
    wasm_put_op(b, OP_END);
    b->function.label = b->function.label->outer;
}

void wasm_arm(WasmBuilder *b, const Types *results) {
    wasm_statements(b, results->count ? (Length){0, 8, 30} : (Length){1, 8, 40});
    wasm_values(b, results);
}

/* Starts with `type`, and now and then has more. */
Types wasm_block_results(WasmBuilder *b, Type type) {
    Types results = *ONE_TYPE(type);
    if (sometimes(b, WASM_MULTI_VALUE, 5))
        wasm_add_types(b, &results, (Length){1, 8, 50}, ANY_TYPE);
    return results;
}

/* Leaves them on the stack. */
static Types block_parameters(WasmBuilder *b) {
    Types parameters = wasm_block_results(b, VOID);
    wasm_values(b, &parameters);
    return parameters;
}

static bool are_alike(const Module *module, const Types *one, const Types *other) {
    return wasm_all_fit(module, one, other) && wasm_all_fit(module, other, one);
}

/* The depth of a label that takes just these values, or of any label if they are NULL. */
static unsigned pick_label(WasmBuilder *b, const Types *values) {
    Candidates labels = {0};
    int depth = 0;
    for (const Label *label = b->function.label; label; label = label->outer, depth++)
        if (!label->reserved && (!values || are_alike(b->module, values, &label->types)))
            offer(&labels, label->id, depth);
    return pick(b, &labels, 0);
}

static const Types *label_types(const WasmBuilder *b, unsigned depth) {
    const Label *label = b->function.label;
    while (depth--) label = label->outer;
    return &label->types;
}

static void block(WasmBuilder *b, Type type) {
    Types results = wasm_block_results(b, type), parameters = block_parameters(b);
    Label label;
    wasm_open(b, &label, OP_BLOCK, &parameters, &results);
    wasm_keep(b, &parameters, VOID);
    wasm_arm(b, &results);
    wasm_close(b);
    wasm_keep(b, &results, type);
}

/* Without an else, the parameters pass through. */
static void if_then(WasmBuilder *b, Type type) {
    Types passed = wasm_block_results(b, allows(b, WASM_MULTI_VALUE) ? type : VOID);
    Label label;
    wasm_values(b, &passed);
    wasm_value(b, I32);
    wasm_open(b, &label, OP_IF, &passed, &passed);
    wasm_statements(b, (Length){1, 8, 40});
    wasm_close(b);
    wasm_keep(b, &passed, type);
}

static void if_else(WasmBuilder *b, Type type) {
    Types results = wasm_block_results(b, type), parameters = block_parameters(b);
    Label label;
    wasm_value(b, I32);
    wasm_open(b, &label, OP_IF, &parameters, &results);
    wasm_keep(b, &parameters, VOID);
    wasm_arm(b, &results);
    wasm_put_op(b, OP_ELSE);
    wasm_keep(b, &parameters, VOID);
    wasm_arm(b, &results);
    wasm_close(b);
    wasm_keep(b, &results, type);
}

/* Other rules may read it, but not write it. */
static unsigned new_counter(WasmBuilder *b) {
    unsigned counter = wasm_add_local(b, (Local){choice_new_id(b->choices), I32, .readable = true});
    wasm_put_integer(b, I32, 0);
    wasm_put_indexed(b, OP_LOCAL_SET, counter);
    return counter;
}

static void count_up_to(WasmBuilder *b, unsigned counter, unsigned limit) {
    wasm_put_indexed(b, OP_LOCAL_GET, counter);
    wasm_put_integer(b, I32, 1);
    wasm_put_op(b, OP_I32_ADD);
    wasm_put_indexed(b, OP_LOCAL_TEE, counter);
    wasm_put_integer(b, I32, 1 + choice_small(b->choices, limit));
    wasm_put_op(b, OP_I32_LT_S + choice_below(b->choices, 2));
}

/* The shape that optimizers unroll. It burns no fuel, so it holds no call and no loop. */
static void counted_loop(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    unsigned counter = new_counter(b);
    Label label;
    wasm_open(b, &label, OP_LOOP, NO_TYPES, NO_TYPES);
    label.reserved = true;
    b->allowed &= ~FUELLED;
    wasm_statements(b, (Length){1, 8, 50});
    b->allowed |= FUELLED;
    count_up_to(b, counter, 12);
    wasm_put_indexed(b, OP_BR_IF, 0);
    wasm_close(b);
}

static void loop(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    unsigned counter = new_counter(b), calls = b->function.calls;
    Label exit, start;
    wasm_open(b, &exit, OP_BLOCK, NO_TYPES, NO_TYPES);
    Types carried = block_parameters(b);
    wasm_open(b, &start, OP_LOOP, &carried, &carried);
    size_t cost = b->out->len + 1;
    wasm_burn_fuel(b, TURN_COST);
    wasm_put_indexed(b, OP_BR_IF, 1);
    wasm_keep(b, &carried, VOID);
    wasm_statements(b, (Length){1, 8, 58});
    wasm_values(b, &carried);
    if (sometimes(b, 0, 4))
        wasm_value(b, I32);
    else
        count_up_to(b, counter, 2000);
    note_branch(b);
    wasm_put_indexed(b, OP_BR_IF, 0);
    wasm_close(b);
    wasm_keep(b, &carried, VOID);
    wasm_close(b);
    /* A turn that calls costs as much as a call. */
    if (b->function.calls > calls) b->out->str[cost] = -CALL_COST & 0x7f;
}

static void branch_if(WasmBuilder *b, Type type) {
    unsigned depth = pick_label(b, NULL);
    wasm_values(b, label_types(b, depth));
    wasm_value(b, I32);
    note_branch(b);
    wasm_put_indexed(b, OP_BR_IF, depth);
    wasm_keep(b, label_types(b, depth), type);
}

/* Nested blocks, each followed by one case. */
static void cases(WasmBuilder *b, const Types *results, unsigned count) {
    Label label;
    wasm_open(b, &label, OP_BLOCK, NO_TYPES, results);
    if (count) {
        cases(b, results, count - 1);
        wasm_statements(b, (Length){0, 4, 50});
    } else {
        wasm_values(b, results);
        wasm_bounded(b, I32, 7);
        unsigned size = choice_small(b->choices, 12);
        wasm_put_indexed(b, OP_BR_TABLE, size);
        for (unsigned i = 0; i <= size; i++) wasm_put_unsigned(b, pick_label(b, results));
    }
    wasm_close(b);
}

static void branch_table(WasmBuilder *b, Type type) {
    Types results = wasm_block_results(b, type);
    cases(b, &results, choice_below(b->choices, 4));
    wasm_keep(b, &results, type);
}

static const WasmRule controls[] = {
    {{"block", 3}, block},
    {{"if", 4}, if_then},
    {{"if else", 6}, if_else},
    {{"loop", 8, LEAVES(VOID) | FUELLED}, loop},
    {{"counted loop", 5, LEAVES(VOID) | FUELLED}, counted_loop},
    {{"br_if", 2}, branch_if},
    {{"br_table", 2}, branch_table},
    {{"try", 10, WASM_EXCEPTIONS | HAS(TAG)}, wasm_try},
    {{"try_table", 10, WASM_TRY_TABLE | HAS(TAG)}, wasm_try_table},
};

void wasm_control(WasmBuilder *b, Type type) {
    static Menu menu = MENU("wasm.control", controls);
    wasm_apply(b, &menu, type);
}

static void branch(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    unsigned depth = pick_label(b, NULL);
    wasm_values(b, label_types(b, depth));
    wasm_put_indexed(b, OP_BR, depth);
}

static void return_values(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    wasm_values(b, &definition(b->module, b->function.entity->type)->results);
    wasm_put_op(b, OP_RETURN);
}

static void unreachable(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    wasm_put_op(b, OP_UNREACHABLE);
}

static const WasmRule escapes[] = {
    {{"br", 6}, branch},
    {{"return", 2}, return_values},
    {{"unreachable", 2, WASM_TRAPS}, unreachable},
    {{"tail call", 8, WASM_TAIL_CALLS}, wasm_tail_call},
    {{"throw", 2, HAS(TAG)}, wasm_throw},
    {{"throw in try", 24, HAS(TAG) | IN_TRY}, wasm_throw},
    {{"throw_ref", 8, WASM_TRY_TABLE | HAS(TAG) | IN_TRY}, wasm_throw_ref},
    {{"rethrow", 4, WASM_EXCEPTIONS}, wasm_rethrow},
};

/* Leaves on a condition. What follows it there is dead code, which compilers treat apart. */
void wasm_escape(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    static Menu menu = MENU("wasm.escape", escapes);
    Label label;
    wasm_value(b, I32);
    wasm_open(b, &label, OP_IF, NO_TYPES, NO_TYPES);
    size_t start = b->out->len;
    wasm_apply(b, &menu, VOID);
    if (b->out->len > start) b->function.dead_from = b->out->len;
    wasm_statements(b, (Length){0, 4, 35});
    wasm_close(b);
}
