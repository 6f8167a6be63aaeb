/* The order among types, and how one is drawn. */
#include "lang/js/gen/wasm/builder.h"

static const struct {
    Type type;
    uint64_t needs;
} abstract_types[] = {
    {EXTERNREF, WASM_REFERENCES},
    {FUNCREF, WASM_REFERENCES},
    {EXNREF, WASM_TRY_TABLE},
    {ANYREF, WASM_GC},
    {EQREF, WASM_GC},
    {I31REF, WASM_GC},
    {STRUCTREF, WASM_GC},
    {ARRAYREF, WASM_GC},
    {NULLREF, WASM_GC},
    {NULLEXTERNREF, WASM_GC},
    {NULLFUNCREF, WASM_GC},
    {NULLEXNREF, WASM_GC | WASM_TRY_TABLE},
};

static bool is_bottom(Type type) {
    return nullable(type) >= NULLREF && nullable(type) <= NULLEXNREF;
}

/* VOID at the top. A bottom type lies below many, and this skips them. */
static Type parent(const Module *module, Type type) {
    switch (nullable(type)) {
    case I31REF:
    case STRUCTREF:
    case ARRAYREF: return EQREF;
    case EQREF:
    case NULLREF: return ANYREF;
    case NULLEXTERNREF: return EXTERNREF;
    case NULLFUNCREF: return FUNCREF;
    case NULLEXNREF: return EXNREF;
    default:
        if (!is_defined(type)) return VOID;
        const Definition *defined = definition(module, type);
        return defined->super ? defined->super : defined->kind;
    }
}

Type wasm_top(const Module *module, Type type) {
    while (parent(module, type)) type = parent(module, type);
    return nullable(type);
}

bool wasm_fits(const Module *module, Type type, Type wanted) {
    if (wanted & ~type & NON_NULL) return false;
    if (is_bottom(type)) return wasm_top(module, type) == wasm_top(module, wanted);
    while (type && nullable(type) != nullable(wanted)) type = parent(module, type);
    return type != VOID;
}

bool wasm_all_fit(const Module *module, const Types *types, const Types *wanted) {
    if (types->count != wanted->count) return false;
    for (unsigned i = 0; i < types->count; i++)
        if (!wasm_fits(module, types->at[i], wanted->at[i])) return false;
    return true;
}

bool wasm_is_passable(const Module *module, Type type) {
    Type top = wasm_top(module, type);
    return top != V128 && top != EXNREF && top != CONTREF;
}

/* The first type is a struct and the second an array; see definitions.c. */
static bool has_constant(const WasmBuilder *b, Type type) {
    switch (nullable(type)) {
    case FUNCREF: return true;
    case EXTERNREF:
    case I31REF: return allows(b, WASM_GC);
    case ANYREF:
    case EQREF:
    case STRUCTREF: return b->complete_types > 0;
    case ARRAYREF: return b->complete_types > 1;
    default: return is_defined(type) && type_index(type) < b->complete_types;
    }
}

Type wasm_non_null(const WasmBuilder *b, Type type) {
    return has_constant(b, type) ? type | NON_NULL : type;
}

/* VOID is no bound. */
static bool lies_between(const Module *module, Type below, Type type, Type above) {
    return (!below || wasm_fits(module, nullable(below), type)) &&
           (!above || wasm_fits(module, type, nullable(above)));
}

static void offer_declared(const WasmBuilder *b, Candidates *types, Type below, Type above) {
    for (unsigned i = 0; i < b->module->types->len; i++) {
        const Definition *type = definition(b->module, DEFINED + i);
        if (type->declared && lies_between(b->module, below, DEFINED + i, above))
            offer(types, type->id, DEFINED + i);
    }
}

static Type type_between(WasmBuilder *b, Type below, Type above) {
    Candidates types = {0};
    bool bottoms = sometimes(b, 0, 6);
    for (size_t i = 0; i < G_N_ELEMENTS(abstract_types); i++) {
        Type type = abstract_types[i].type;
        if (allows(b, abstract_types[i].needs) && (bottoms || !is_bottom(type)) &&
            lies_between(b->module, below, type, above))
            offer(&types, type, type);
    }
    offer_declared(b, &types, below, above);
    return pick(b, &types, nullable(below ? below : above));
}

/* These three give nullable types. */
Type wasm_subtype(WasmBuilder *b, Type type) {
    return type_between(b, VOID, type);
}

Type wasm_supertype(WasmBuilder *b, Type type) {
    return type_between(b, type, VOID);
}

Type wasm_declared_type(WasmBuilder *b, Type above) {
    Candidates types = {0};
    offer_declared(b, &types, VOID, above);
    return pick(b, &types, VOID);
}

Type wasm_reference_type(WasmBuilder *b) {
    Type type = type_between(b, VOID, VOID);
    return sometimes(b, WASM_GC, 3) ? wasm_non_null(b, type) : type;
}

static bool reaches(const WasmBuilder *b, Type type, Reach reach) {
    switch (reach) {
    case ANY_TYPE: return true;
    case PASSABLE: return wasm_is_passable(b->module, type);
    case NAMED: return type == FUNCREF || type == I64 || reaches(b, type, LENIENT);
    default: return type == I32 || type == F32 || type == F64 || type == EXTERNREF;
    }
}

Type wasm_any_type(WasmBuilder *b, Reach reach) {
    static const Type numbers[] = {I32, I32, I32, I32, I64, I64, I64, F32, F32, F64, F64};
    Type type = CHOICE_OF(b->choices, numbers);
    if (sometimes(b, WASM_SIMD, 3)) type = V128;
    if (sometimes(b, WASM_REFERENCES, allows(b, WASM_GC) ? 2 : 5)) type = wasm_reference_type(b);
    return reaches(b, type, reach) ? type : is_reference(type) ? EXTERNREF : I32;
}

void wasm_add_types(WasmBuilder *b, Types *types, Length length, Reach reach) {
    length.most = MIN(length.most, WASM_LIST_MAX - types->count);
    choice_open(b->choices, node_kind("wasm.types", 0));
    for (unsigned i = 0; choice_open_next(b->choices, node_kind("wasm.type", 0), i, length); i++) {
        types->at[types->count++] = wasm_any_type(b, reach);
        choice_close(b->choices);
    }
    choice_close(b->choices);
}
