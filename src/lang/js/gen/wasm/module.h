/* Valid WebAssembly modules, built in the binary format.
 *
 * Every call ends: loops, and functions that call, burn the exported global `fuel` and leave when
 * it runs out. No NaN shows its bits: a float is made canonical wherever it could turn into an
 * integer. So a module computes the same in every tier and engine.
 *
 * A type is a letter: i (i32), l (i64), f (f32), d (f64), v (v128) or r (externref); with
 * garbage collection also e (eqref), o (a struct), y (an array of i16) or z (one of eqref). */
#pragma once

#include "choice/choice.h"

/* The proposals that a module may use. */
enum {
    WASM_SIGN_EXTENSION = 1 << 0,
    WASM_SATURATION = 1 << 1,
    WASM_BULK_MEMORY = 1 << 2,
    WASM_REFERENCES = 1 << 3,
    WASM_MULTI_VALUE = 1 << 4,
    WASM_SIMD = 1 << 5,
    WASM_THREADS = 1 << 6,
    WASM_EXCEPTIONS = 1 << 7,
    WASM_TAIL_CALLS = 1 << 8,
    WASM_TRY_TABLE = 1 << 9,
    WASM_GC = 1 << 10,
};

enum {
    WASM_FUNCTIONS_MAX = 8,
    WASM_GLOBALS_MAX = 6,
    WASM_PARAMETERS_MAX = 12, /* more than fit in registers */
    WASM_RESULTS_MAX = 3,
    WASM_PAGES_MAX = 3,
    WASM_TABLE_SIZE = WASM_FUNCTIONS_MAX,
    WASM_TABLE_MAX = 16,
    WASM_BUSY_BYTES = 128, /* the start of memory, where most accesses fall */
    WASM_FUEL = 24,        /* enough for one call from outside */
};

typedef struct {
    char parameters[WASM_PARAMETERS_MAX + 1], results[WASM_RESULTS_MAX + 1];
} WasmSignature;

typedef enum { WASM_ABSENT, WASM_DEFINED, WASM_IMPORTED } WasmOrigin;

/* Imports come from the module "m". Whether imported or exported, functions are named f0, f1 and
 * so on, globals g0, and the rest "memory" and "table". Imports come first, and all is exported. */
typedef struct {
    GString *bytes;
    WasmSignature functions[WASM_FUNCTIONS_MAX];
    uint32_t function_ids[WASM_FUNCTIONS_MAX];
    unsigned function_count, imported_functions;
    char globals[WASM_GLOBALS_MAX]; /* imported ones are constant, the others not */
    uint32_t global_ids[WASM_GLOBALS_MAX];
    unsigned global_count, imported_globals;
    WasmOrigin memory, table;
    bool shared_memory;
} WasmModule;

void wasm_module_build(WasmModule *module, Choices *choices, uint64_t proposals);
void wasm_module_clear(WasmModule *module);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WasmModule, wasm_module_clear)
