/* The type table. With garbage collection it starts with recursive groups of declared types, the
 * first a struct and the second an array. Rules add the signatures that they need. */
#include "lang/js/gen/wasm/builder.h"

enum { GROUP_MAX = 3, CHAIN_DEPTH = 9 };

static bool same_types(const Types *one, const Types *other) {
    return one->count == other->count && !memcmp(one->at, other->at, one->count * sizeof(Type));
}

static Type add(WasmBuilder *b, const Definition *definition) {
    g_ptr_array_add(b->module->types, g_memdup2(definition, sizeof *definition));
    return DEFINED + b->module->types->len - 1;
}

Type wasm_intern(WasmBuilder *b, const Definition *wanted) {
    for (unsigned i = 0; i < b->module->types->len; i++) {
        const Definition *known = definition(b->module, DEFINED + i);
        if (!known->declared && known->kind == wanted->kind &&
            same_types(&known->fields, &wanted->fields) &&
            same_types(&known->results, &wanted->results))
            return DEFINED + i;
    }
    Type type = add(b, wanted);
    definition(b->module, type)->group = 1;
    b->complete_types = b->module->types->len;
    return type;
}

Type wasm_signature(WasmBuilder *b, const Types *parameters, const Types *results) {
    return wasm_intern(b,
                       &(Definition){.kind = FUNCREF, .fields = *parameters, .results = *results});
}

/* Mostly short, but now and then long enough to spill out of registers or of an object. */
static Length list_length(WasmBuilder *b, unsigned least, unsigned percent) {
    return (Length){least, WASM_LIST_MAX, sometimes(b, 0, 8) ? 94 : percent};
}

static void draw_signature(WasmBuilder *b, Definition *signature, Reach reach) {
    wasm_add_types(b, &signature->fields, list_length(b, 0, 68), reach);
    Length results = {!sometimes(b, 0, 8), 1, 20};
    if (sometimes(b, WASM_MULTI_VALUE, 4)) results = (Length){2, 12, 55};
    wasm_add_types(b, &signature->results, results, reach);
}

/* Functions with the same results can end in calls of each other. */
Type wasm_new_signature(WasmBuilder *b, Reach reach) {
    Definition signature = {.kind = FUNCREF};
    draw_signature(b, &signature, reach);
    const Entity *model =
        sometimes(b, WASM_TAIL_CALLS, 2) ? wasm_pick_entity(b, FUNCTION, VOID) : NULL;
    if (model && reach < NAMED) signature.results = definition(b->module, model->type)->results;
    return wasm_intern(b, &signature);
}

bool wasm_is_defaultable(const Definition *definition) {
    for (unsigned i = 0; i < definition->fields.count; i++)
        if (definition->fields.at[i] & NON_NULL) return false;
    return true;
}

/* A field may be null if it takes much code to make something to put in it. */
static void add_field(WasmBuilder *b, Definition *owner) {
    Type type = wasm_any_type(b, ANY_TYPE);
    if (is_defined(type) && !wasm_is_defaultable(definition(b->module, type)))
        type = nullable(type);
    if (sometimes(b, 0, 6)) type = sometimes(b, 0, 2) ? I16 : I8;
    owner->writable |= (uint64_t)!sometimes(b, 0, 4) << owner->fields.count;
    owner->fields.at[owner->fields.count++] = type;
}

static void add_fields(WasmBuilder *b, Definition *owner) {
    Length length = list_length(b, !owner->super, owner->super ? 55 : 72);
    length.most -= owner->fields.count;
    for (unsigned i = 0; choice_open_next(b->choices, node_kind("wasm.field", 0), i, length); i++) {
        add_field(b, owner);
        choice_close(b->choices);
    }
}

/* Replaces some nullable references, but for those whose bit is `fixed`. */
static void vary(WasmBuilder *b, Types *types, uint64_t fixed, Type (*other)(WasmBuilder *, Type)) {
    for (unsigned i = 0; i < types->count; i++) {
        Type *type = &types->at[i];
        if (is_reference(*type) && !(*type & NON_NULL) && !(fixed >> i & 1) && sometimes(b, 0, 2))
            *type = other(b, *type);
    }
}

static void inherit(WasmBuilder *b, Definition *type) {
    const Definition *super = definition(b->module, type->super);
    type->fields = super->fields;
    type->results = super->results;
    type->writable = super->writable;
    vary(b, &type->fields, type->writable, type->kind == FUNCREF ? wasm_supertype : wasm_subtype);
    vary(b, &type->results, 0, wasm_subtype);
}

static void fill(WasmBuilder *b, Definition *type) {
    choice_open(b->choices, node_kind("wasm.definition", type->kind));
    if (type->super)
        inherit(b, type);
    else if (type->kind == ARRAYREF)
        add_field(b, type);
    else if (type->kind == FUNCREF)
        draw_signature(b, type, PASSABLE);
    if (type->kind == STRUCTREF) add_fields(b, type);
    choice_close(b->choices);
}

/* It lies below `super`, if that is open. */
static void announce(WasmBuilder *b, unsigned group, Type super, bool open) {
    static const Type kinds[] = {STRUCTREF, ARRAYREF, FUNCREF, STRUCTREF};
    unsigned index = b->module->types->len;
    Definition type = {choice_new_id(b->choices), CHOICE_OF(b->choices, kinds), .group = group,
                       .declared = true, .open = open};
    if (index < 2) {
        type.kind = kinds[index];
    } else if (super && definition(b->module, super)->open) {
        type.super = super;
        type.kind = definition(b->module, super)->kind;
    }
    add(b, &type);
}

/* All members are announced first, so that each can refer to any other. In a chain each lies below
 * the one before, deeper than a cast can look without a bounds check. */
static void group(WasmBuilder *b) {
    bool chain = sometimes(b, 0, 24);
    unsigned size = sometimes(b, 0, 2) ? 1 + choice_below(b->choices, GROUP_MAX) : 1;
    if (chain) size += CHAIN_DEPTH;
    for (unsigned i = 0; i < size; i++) {
        Type super = sometimes(b, 0, 2) ? wasm_declared_type(b, VOID) : VOID;
        if (chain && i) super = DEFINED + b->module->types->len - 1;
        announce(b, i ? 0 : size, super, !sometimes(b, 0, 4) || chain);
    }
    for (; size--; b->complete_types++) fill(b, definition(b->module, DEFINED + b->complete_types));
}

void wasm_declare_types(WasmBuilder *b) {
    NodeKind kind = node_kind("wasm.group", 0);
    choice_open(b->choices, node_kind("wasm.groups", 0));
    for (unsigned i = 0; choice_open_next(b->choices, kind, i, (Length){1, 8, 66}); i++) {
        group(b);
        choice_close(b->choices);
    }
    choice_close(b->choices);
    while (b->complete_types < 2) {
        choice_open(b->choices, kind);
        group(b);
        choice_close(b->choices);
    }
}
