/* Exceptions of both kinds: try with catch, and try_table with exnref. */
#include "lang/js/gen/wasm/builder.h"

/* The bits of a clause of try_table. */
enum { WITH_REFERENCE = 1, CATCHES_ALL = 2 };

static const Types *payload(const WasmBuilder *b, const Entity *tag) {
    return &definition(b->module, tag->type)->fields;
}

static void guarded_arm(WasmBuilder *b, const Types *results) {
    uint64_t outer = b->allowed & IN_TRY;
    b->allowed |= IN_TRY;
    wasm_statements(b, (Length){1, 8, 45});
    wasm_values(b, results);
    b->allowed = (b->allowed & ~IN_TRY) | outer;
}

static void catch_clauses(WasmBuilder *b, const Types *results) {
    NodeKind kind = node_kind("wasm.catch", 0);
    b->function.label->op = OP_CATCH;
    choice_open(b->choices, node_kind("list", kind));
    for (unsigned i = 0; choice_open_next(b->choices, kind, i, (Length){0, 3, 45}); i++) {
        const Entity *tag = wasm_pick_entity(b, TAG, VOID);
        wasm_put_indexed(b, OP_CATCH, tag->index);
        wasm_keep(b, payload(b, tag), VOID);
        wasm_arm(b, results);
        choice_close(b->choices);
    }
    choice_close(b->choices);
    if (!choice_chance(b->choices, 4, 5)) return;
    wasm_put_op(b, OP_CATCH_ALL);
    wasm_arm(b, results);
    if (sometimes(b, IN_TRY, 3)) wasm_put_indexed(b, OP_RETHROW, 0);
}

/* The depth of a block of that kind; if there is none, of the function's own. */
static unsigned pick_block(WasmBuilder *b, unsigned op, bool *found) {
    Candidates blocks = {0};
    int depth = 0;
    for (const Label *label = b->function.label; label->outer; label = label->outer, depth++)
        if (label->op == op) offer(&blocks, label->id, depth);
    *found = blocks.count;
    return pick(b, &blocks, depth);
}

static void delegate(WasmBuilder *b) {
    bool found;
    b->function.label = b->function.label->outer;
    wasm_put_indexed(b, OP_DELEGATE, pick_block(b, OP_TRY, &found));
}

void wasm_try(WasmBuilder *b, Type type) {
    Types results = wasm_block_results(b, type);
    Label label;
    wasm_open(b, &label, OP_TRY, NO_TYPES, &results);
    guarded_arm(b, &results);
    if (sometimes(b, 0, allows(b, IN_TRY) ? 3 : 12)) {
        delegate(b);
    } else {
        catch_clauses(b, &results);
        wasm_close(b);
    }
    wasm_keep(b, &results, type);
}

typedef struct {
    unsigned kind;
    const Entity *tag;
} Clause;

/* A block for each clause, followed by its handler. Innermost is the try_table itself. */
static void handlers(WasmBuilder *b, const Types *results, const Clause *clauses, unsigned count,
                     unsigned opened) {
    Label label;
    if (opened == count) {
        wasm_open(b, &label, OP_TRY_TABLE, NO_TYPES, results);
        wasm_put_unsigned(b, count);
        for (unsigned i = count; i--;) {
            wasm_put_byte(b, clauses[i].kind);
            if (!(clauses[i].kind & CATCHES_ALL)) wasm_put_unsigned(b, clauses[i].tag->index);
            wasm_put_unsigned(b, count - 1 - i);
        }
        guarded_arm(b, results);
        wasm_close(b);
        return;
    }
    Clause clause = clauses[opened];
    Types caught = clause.kind & CATCHES_ALL ? *NO_TYPES : *payload(b, clause.tag);
    if (clause.kind & WITH_REFERENCE) caught.at[caught.count++] = EXNREF;
    wasm_open(b, &label, OP_BLOCK, NO_TYPES, &caught);
    handlers(b, results, clauses, count, opened + 1);
    wasm_put_indexed(b, OP_BR, opened + 1);
    wasm_close(b);
    if (clause.kind & WITH_REFERENCE && sometimes(b, IN_TRY, 3)) wasm_put_op(b, OP_THROW_REF);
    wasm_keep(b, &caught, VOID);
    wasm_arm(b, results);
}

void wasm_try_table(WasmBuilder *b, Type type) {
    Types results = wasm_block_results(b, type);
    Clause clauses[3];
    unsigned count = (1 + choice_small(b->choices, 4)) % (G_N_ELEMENTS(clauses) + 1);
    for (unsigned i = 0; i < count; i++) {
        clauses[i].kind = choice_below(b->choices, 2) | (sometimes(b, 0, i ? 8 : 2) * CATCHES_ALL);
        clauses[i].tag = wasm_pick_entity(b, TAG, VOID);
    }
    Label done;
    wasm_open(b, &done, OP_BLOCK, NO_TYPES, &results);
    handlers(b, &results, clauses, count, 0);
    wasm_close(b);
    wasm_keep(b, &results, type);
}

void wasm_throw(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    const Entity *tag = wasm_pick_entity(b, TAG, VOID);
    wasm_values(b, payload(b, tag));
    wasm_put_indexed(b, OP_THROW, tag->index);
}

void wasm_rethrow(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    bool found;
    unsigned depth = pick_block(b, OP_CATCH, &found);
    if (found) wasm_put_indexed(b, OP_RETHROW, depth);
}

void wasm_throw_ref(WasmBuilder *b, G_GNUC_UNUSED Type none) {
    if (sometimes(b, WASM_TRAPS, 2))
        wasm_value(b, EXNREF);
    else
        wasm_new_exception(b, EXNREF);
    wasm_put_op(b, OP_THROW_REF);
}

/* The only way to get one is to catch it. */
void wasm_new_exception(WasmBuilder *b, G_GNUC_UNUSED Type type) {
    Label caught, guarded;
    wasm_open(b, &caught, OP_BLOCK, NO_TYPES, ONE_TYPE(EXNREF));
    wasm_open(b, &guarded, OP_TRY_TABLE, NO_TYPES, NO_TYPES);
    guarded.reserved = true;
    wasm_put_unsigned(b, 1);
    wasm_put_indexed(b, CATCHES_ALL | WITH_REFERENCE, 0);
    wasm_throw(b, VOID);
    wasm_close(b);
    wasm_put_op(b, OP_UNREACHABLE);
    wasm_close(b);
}
