/* Valid WebAssembly modules, built in the binary format.
 *
 * Every call ends: loops, and functions that call, burn the exported global `fuel` and leave when
 * it runs out. Without WASM_UNSTABLE no NaN shows its bits, since a float is made canonical
 * wherever it could turn into an integer. So a module computes the same in every tier. */
#pragma once

#include "choice/choice.h"

/* What a module may use. */
enum {
    WASM_SIGN_EXTENSION = 1 << 0,
    WASM_SATURATION = 1 << 1,
    WASM_BULK_MEMORY = 1 << 2,
    WASM_REFERENCES = 1 << 3,
    WASM_MULTI_VALUE = 1 << 4,
    WASM_SIMD = 1 << 5,
    WASM_RELAXED_SIMD = 1 << 6,
    WASM_THREADS = 1 << 7,
    WASM_EXCEPTIONS = 1 << 8, /* try and catch */
    WASM_TRY_TABLE = 1 << 9,
    WASM_MIXED_EXCEPTIONS = 1 << 10, /* both kinds in one module */
    WASM_TAIL_CALLS = 1 << 11,
    WASM_GC = 1 << 12, /* with typed function references */
    WASM_EXTENDED_CONSTANTS = 1 << 13,
    WASM_MULTI_MEMORY = 1 << 14,
    WASM_MEMORY64 = 1 << 15,
    WASM_TABLE64 = 1 << 16, /* and the `address` option of the constructors */
    WASM_WIDE_ARITHMETIC = 1 << 17,
    WASM_STRINGS = 1 << 18,
    WASM_STACK_SWITCHING = 1 << 19,
    WASM_BRANCH_HINTS = 1 << 20,

    WASM_IMPORTS = 1 << 21,
    WASM_TRAPS = 1 << 22,    /* operands that are not kept in range */
    WASM_LOOSE = 1 << 23,    /* what engines may differ in */
    WASM_UNSTABLE = 1 << 24, /* what tiers may differ in */
};

enum {
    WASM_LIST_MAX = 40,    /* parameters or fields: more than fit in registers, or in an object */
    WASM_BUSY_BYTES = 192, /* the start of memory, where most accesses fall */
    WASM_TABLE_SIZE = 20,
    WASM_FUEL = 160, /* enough for one call from outside */
};

/* A type's code in the binary format, or DEFINED plus an index. A reference may be NON_NULL. */
typedef uint16_t Type;
enum {
    VOID,
    CONTREF = 0x68,
    EXNREF,
    ARRAYREF,
    STRUCTREF,
    I31REF,
    EQREF,
    ANYREF,
    EXTERNREF,
    FUNCREF,
    NULLREF,
    NULLEXTERNREF,
    NULLFUNCREF,
    NULLEXNREF,
    I16 = 0x77,
    I8,
    V128 = 0x7b,
    F64,
    F32,
    I64,
    I32,
    DEFINED = 0x100,
    NON_NULL = 0x8000,
};

typedef struct {
    unsigned count;
    Type at[WASM_LIST_MAX];
} Types;

/* An entry of the type table. */
typedef struct {
    uint32_t id;
    Type kind;         /* STRUCTREF, ARRAYREF, FUNCREF or CONTREF */
    Type super;        /* or VOID */
    unsigned group;    /* the size of the recursive group that it starts, if any */
    bool declared;     /* drawn for its own sake, and on offer; else made for one use */
    bool open;         /* to subtypes */
    Types fields;      /* or an array's element, or parameters */
    Types results;     /* of a function */
    uint64_t writable; /* a bit for each field */
} Definition;

typedef enum { FUNCTION, TABLE, MEMORY, GLOBAL, TAG, ENTITY_KINDS } EntityKind;

/* What can be imported and exported. Either way it is named by a letter and its index, as f0 is. */
typedef struct Entity {
    uint32_t id;
    EntityKind kind;
    unsigned index;
    Type type;                 /* of a value or an element; of a function or a tag, its signature */
    Type address;              /* of a table or a memory: I32 or I64 */
    unsigned minimum, maximum; /* 0 is no maximum */
    bool writable, shared;
    bool imported, exported;
    bool reserved;               /* for one rule, and not on offer to the others */
    const struct Entity *source; /* the peer's export that it imports, or NULL */
    const struct StringFunction *built_in;
} Entity;

typedef struct {
    GString *bytes;
    uint64_t features;
    GPtrArray *types;                  /* Definition */
    GPtrArray *entities[ENTITY_KINDS]; /* Entity, imports first */
    const Entity *fuel;
    const Entity *main;   /* a function that takes any JavaScript values */
    const Entity *object; /* with WASM_GC, a global that holds a struct or an array */
} Module;

/* Takes some of the features, and all that are `wanted`. Imports come from "m", but for strings,
 * which the engine supplies from "wasm:js-string" and "s". */
void wasm_module_build(Module *module, Choices *choices, uint64_t features, uint64_t wanted);

/* Builds one that has the types and the fuel of `peer`, and imports some of its exports. */
void wasm_module_build_on(Module *module, Choices *choices, const Module *peer);

void wasm_module_clear(Module *module);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Module, wasm_module_clear)

/* Whether a value of `type` may stand where `wanted` is. */
bool wasm_fits(const Module *module, Type type, Type wanted);

/* Whether JavaScript can pass and take such values. */
bool wasm_is_passable(const Module *module, Type type);

/* An exported global from which JavaScript can get a value of that type, or NULL. */
const Entity *wasm_sample(const Module *module, Type type);

static inline Type nullable(Type type) {
    return type & ~NON_NULL;
}

static inline bool is_defined(Type type) {
    return nullable(type) >= DEFINED;
}

static inline bool is_reference(Type type) {
    return type && (type < I16 || type > I32);
}

static inline unsigned type_index(Type type) {
    return nullable(type) - DEFINED;
}

static inline Definition *definition(const Module *module, Type type) {
    return module->types->pdata[type_index(type)];
}

static inline unsigned entity_count(const Module *module, EntityKind kind) {
    return module->entities[kind]->len;
}

static inline Entity *entity_at(const Module *module, EntityKind kind, unsigned index) {
    return module->entities[kind]->pdata[index];
}

static inline char entity_letter(const Entity *entity) {
    return "ftmge"[entity->kind];
}
