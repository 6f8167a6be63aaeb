/* The JavaScript around generated modules. In its scope `i` counts the turns of a loop. */
#pragma once

#include "lang/js/gen/generator.h"
#include "lang/js/gen/wasm/module.h"

typedef struct {
    Module module;
    unsigned exports; /* the name of that object */
    bool suspends;    /* its imports do, so its exports are called through promises */
} Instance;

/* natives.c */
uint64_t wasm_features(const Generator *g);
void wasm_insert_bytes(Generator *g, size_t at, const Module *module);

/* values.c */
void wasm_write_export(Generator *g, const Instance *instance, const Entity *entity);
void wasm_write_value(Generator *g, const Instance *instance, Type type);
void wasm_write_values(Generator *g, const Instance *instance, const Types *types);
void wasm_write_exception(Generator *g, const Instance *instance);
const char *wasm_script_type(const Module *module, Type type);

/* imports.c */
void wasm_write_imports(Generator *g, const Instance *instance, const Instance *peer);

/* program.c */
Native wasm_program;
