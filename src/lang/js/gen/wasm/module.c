/* Settles what a module uses, and builds its parts in order. */
#include "lang/js/gen/wasm/builder.h"

/* A module with few features uses each of them more. */
static const struct {
    uint64_t features;
    unsigned percent;
} optional[] = {
    {WASM_SIMD, 30},
    {WASM_THREADS, 22},
    {WASM_EXCEPTIONS, 35},
    {WASM_TRY_TABLE, 35},
    {WASM_REFERENCES, 45},
    {WASM_GC, 55},
    {WASM_TAIL_CALLS, 45},
    {WASM_STRINGS, 20},
    {WASM_TRAPS, 30},
    {WASM_UNSTABLE, 70},
    {WASM_STACK_SWITCHING, 25},
    {WASM_BRANCH_HINTS, 20},
    {WASM_MEMORY64 | WASM_TABLE64, 40},
};

/* A feature is of no use without all that it needs. */
static const struct {
    uint64_t feature, needs;
} dependent[] = {
    {WASM_STRINGS, WASM_GC | WASM_IMPORTS},
    {WASM_STACK_SWITCHING, WASM_GC},
    {WASM_RELAXED_SIMD, WASM_SIMD | WASM_UNSTABLE},
};

static uint64_t some_features(Choices *choices, uint64_t features, uint64_t wanted) {
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++)
        if (!choice_chance(choices, optional[i].percent, 100))
            features &= ~optional[i].features | wanted;
    for (size_t i = 0; i < G_N_ELEMENTS(dependent); i++)
        if (dependent[i].needs & ~features) features &= ~dependent[i].feature;
    if (features & WASM_TRY_TABLE && !(features & WASM_MIXED_EXCEPTIONS))
        features &= ~(uint64_t)WASM_EXCEPTIONS;
    return features & (WASM_GC | WASM_TRY_TABLE) ? features | WASM_REFERENCES : features;
}

static void build(Module *module, Choices *choices, const Module *peer) {
    g_autoptr(GArray) element_types = g_array_new(false, false, sizeof(Type));
    g_autoptr(GArray) data_sizes = g_array_new(false, false, sizeof(unsigned));
    WasmBuilder b = {choices,
                     module,
                     peer,
                     module->features,
                     .complete_types = module->types->len,
                     .element_types = element_types,
                     .data_sizes = data_sizes};
    for (EntityKind kind = 0; kind < ENTITY_KINDS; kind++)
        module->entities[kind] = g_ptr_array_new_with_free_func(g_free);

    if (allows(&b, WASM_GC) && !peer) wasm_declare_types(&b);
    wasm_declare_entities(&b);
    if (sometimes(&b, 0, 16))
        b.start = wasm_function_of(&b, wasm_signature(&b, NO_TYPES, NO_TYPES));
    /* A body may call for more functions. */
    for (unsigned i = 0; i < entity_count(module, FUNCTION); i++)
        if (!entity_at(module, FUNCTION, i)->imported)
            wasm_function_body(&b, entity_at(module, FUNCTION, i));
    wasm_active_segments(&b);
    wasm_assemble(&b);
}

void wasm_module_build(Module *module, Choices *choices, uint64_t features, uint64_t wanted) {
    choice_open(choices, node_kind("wasm.module", 0));
    *module = (Module){.features = some_features(choices, features, wanted),
                       .types = g_ptr_array_new_with_free_func(g_free)};
    build(module, choices, NULL);
    choice_close(choices);
}

void wasm_module_build_on(Module *module, Choices *choices, const Module *peer) {
    choice_open(choices, node_kind("wasm.module", 1));
    *module = (Module){.features = peer->features, .types = g_ptr_array_ref(peer->types)};
    build(module, choices, peer);
    choice_close(choices);
}

void wasm_module_clear(Module *module) {
    g_string_free(module->bytes, true);
    g_ptr_array_unref(module->types);
    for (EntityKind kind = 0; kind < ENTITY_KINDS; kind++)
        g_ptr_array_unref(module->entities[kind]);
}
