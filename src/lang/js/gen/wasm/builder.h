/* A module under construction, and what its rules share.
 *
 * A rule is given a type, and leaves exactly one value that fits it; for VOID it leaves nothing. */
#pragma once

#include "lang/js/gen/wasm/module.h"
#include "lang/js/gen/wasm/opcodes.h"

/* What a menu row may need besides features. */
#define HAS(kind) (1ULL << (32 + (kind)))
#define ROOM (1ULL << 40)         /* to nest deeper */
#define IN_CODE (1ULL << 41)      /* and not in a constant expression */
#define IN_TRY (1ULL << 42)       /* within this function */
#define FUELLED (1ULL << 43)      /* not within a loop that burns no fuel */
#define LEAVES_VALUE (1ULL << 48) /* of any type */
#define LEAVES_REFERENCE (1ULL << 49)
#define LEAVES(number) (1ULL << (50 + ((number) ? (number)-V128 + 1 : 0))) /* or VOID */

enum { DEPTH_MAX = 6, CANDIDATES_MAX = 128 };

/* Arrays and segments have so many elements at least, and small operands stay within them. */
enum { LEAST_LENGTH = 8, SMALL_MASK = 3 };

#define NO_TYPES (&(const Types){0})
#define ONE_TYPE(type) (&(const Types){(bool)(type), {type}}) /* none for VOID */

typedef struct {
    uint32_t id;
    Type type;
    bool readable, writable; /* by any rule */
} Local;

typedef struct Label {
    uint32_t id;
    Types types;
    unsigned op; /* that opened it, or OP_CATCH */
    bool reserved;
    struct Label *outer;
} Label;

typedef struct {
    const Entity *entity;
    GArray *locals;    /* Local */
    GString *prologue; /* gives locals their first values */
    GArray *branches;  /* size_t: where the conditional ones are in the code */
    Label *label;      /* the innermost */
    size_t dead_from;  /* where the latest code that cannot be reached starts, or 0 */
    unsigned calls;
} Function;

typedef struct {
    GString *entries;
    unsigned count;
} Section;

typedef struct {
    Choices *choices;
    Module *module;
    const Module *peer;
    uint64_t allowed;
    GString *out;
    Section sections[SECTIONS];
    unsigned depth;
    unsigned complete_types;
    GArray *element_types; /* Type, of each passive segment */
    GArray *data_sizes;    /* unsigned, likewise */
    const Entity *start, *checksum, *suspension, *continuation;
    Function function; /* the one being written */
} WasmBuilder;

typedef void Write(WasmBuilder *b, Type type);

typedef struct {
    Option option;
    Write *write;
} WasmRule;

static inline bool allows(const WasmBuilder *b, uint64_t needs) {
    return (b->allowed & needs) == needs;
}

/* True once in `odds` times, if the needs are met. */
static inline bool sometimes(WasmBuilder *b, uint64_t needs, unsigned odds) {
    return choice_chance(b->choices, allows(b, needs), odds);
}

/* Things to pick from by their stable ids. */
typedef struct {
    unsigned count;
    uint32_t ids[CANDIDATES_MAX];
    int values[CANDIDATES_MAX];
} Candidates;

static inline void offer(Candidates *candidates, uint32_t id, int value) {
    if (candidates->count == CANDIDATES_MAX) return;
    candidates->ids[candidates->count] = id;
    candidates->values[candidates->count++] = value;
}

static inline int pick(WasmBuilder *b, const Candidates *candidates, int otherwise) {
    if (!candidates->count) return otherwise;
    return candidates->values[choice_id(b->choices, candidates->ids, candidates->count)];
}

/* encoding.c */
void wasm_put_byte(WasmBuilder *b, unsigned byte);
void wasm_put_unsigned(WasmBuilder *b, uint64_t value);
void wasm_put_signed(WasmBuilder *b, int64_t value);
void wasm_put_sized(WasmBuilder *b, const char *bytes, size_t size);
void wasm_put_op(WasmBuilder *b, unsigned op);
void wasm_put_indexed(WasmBuilder *b, unsigned op, uint32_t index);
void wasm_put_integer(WasmBuilder *b, Type type, int64_t value);
void wasm_put_heap_type(WasmBuilder *b, Type type);
void wasm_put_type(WasmBuilder *b, Type type);
void wasm_put_definition(WasmBuilder *b, const Definition *definition);

/* sections.c */
GString *wasm_begin_entry(WasmBuilder *b, SectionId id); /* returns the `out` to go back to */
void wasm_put_name(WasmBuilder *b, const char *name);
void wasm_put_entity_name(WasmBuilder *b, const Entity *entity);
void wasm_put_entity_type(WasmBuilder *b, const Entity *entity);
void wasm_assemble(WasmBuilder *b);

/* types.c */
typedef enum {
    ANY_TYPE,
    PASSABLE, /* to and from JavaScript */
    NAMED,    /* in the constructors of every engine's API */
    LENIENT,  /* any JavaScript value converts to it */
} Reach;
Type wasm_top(const Module *module, Type type);
bool wasm_all_fit(const Module *module, const Types *types, const Types *wanted);
Type wasm_non_null(const WasmBuilder *b, Type type); /* unchanged if there is no such constant */
Type wasm_subtype(WasmBuilder *b, Type type);
Type wasm_supertype(WasmBuilder *b, Type type);
Type wasm_declared_type(WasmBuilder *b, Type above); /* VOID if there is none */
Type wasm_reference_type(WasmBuilder *b);
Type wasm_any_type(WasmBuilder *b, Reach reach);
void wasm_add_types(WasmBuilder *b, Types *types, Length length, Reach reach);

/* definitions.c */
void wasm_declare_types(WasmBuilder *b);
Type wasm_intern(WasmBuilder *b, const Definition *definition);
Type wasm_signature(WasmBuilder *b, const Types *parameters, const Types *results);
Type wasm_new_signature(WasmBuilder *b, Reach reach);
bool wasm_is_defaultable(const Definition *definition);

/* entities.c */
Entity *wasm_import(WasmBuilder *b, Entity entity, const char *module, const char *name);
Entity *wasm_define(WasmBuilder *b, Entity entity);
const Entity *wasm_pick_entity(WasmBuilder *b, EntityKind kind, Type type); /* VOID: of any type */
const Entity *wasm_function_of(WasmBuilder *b, Type type);
void wasm_declare_entities(WasmBuilder *b);

/* segments.c */
unsigned wasm_data_segment(WasmBuilder *b, unsigned size);
int wasm_element_segment(WasmBuilder *b, Type type); /* -1 if there can be none */
void wasm_active_segments(WasmBuilder *b);

/* function.c */
enum { TURN_COST = 1, CALL_COST = 8 };
void wasm_function_body(WasmBuilder *b, const Entity *entity);
void wasm_burn_fuel(WasmBuilder *b, int cost); /* leaves whether it has run out */
Write wasm_observe;

/* variables.c */
unsigned wasm_add_local(WasmBuilder *b, Local local);
unsigned wasm_scratch_local(WasmBuilder *b, Type type);
void wasm_keep(WasmBuilder *b, const Types *stacked, Type type);
Write wasm_local_get, wasm_local_set, wasm_local_tee, wasm_global_get, wasm_global_set;

/* code.c */
void wasm_apply(WasmBuilder *b, Menu *menu, Type type);
void wasm_values(WasmBuilder *b, const Types *types);
void wasm_statements(WasmBuilder *b, Length length);
void wasm_initializer(WasmBuilder *b, Type type);
Write wasm_value;

/* control.c */
void wasm_open(WasmBuilder *b, Label *label, unsigned op, const Types *parameters,
               const Types *results);
void wasm_close(WasmBuilder *b);
void wasm_arm(WasmBuilder *b, const Types *results);
Types wasm_block_results(WasmBuilder *b, Type type);
Write wasm_control, wasm_escape;

/* operands.c */
void wasm_bounded(WasmBuilder *b, Type type, int32_t mask);
void wasm_address(WasmBuilder *b, const Entity *memory);
void wasm_growth(WasmBuilder *b, const Entity *entity);
void wasm_hide_nan(WasmBuilder *b, Type type);
void wasm_hide_nan_lanes(WasmBuilder *b, Type lane);
void wasm_operand(WasmBuilder *b, char letter);
Write wasm_object;

/* constants.c */
Write wasm_zero, wasm_constant;

/* calls.c */
Write wasm_call, wasm_tail_call, wasm_resume, wasm_suspend;

/* exceptions.c */
Write wasm_try, wasm_try_table, wasm_throw, wasm_rethrow, wasm_throw_ref, wasm_new_exception;

/* references.c */
Write wasm_reference, wasm_new_reference;

/* heap.c */
Write wasm_new_struct, wasm_new_array, wasm_heap_access;

/* strings.c */
void wasm_import_strings(WasmBuilder *b);
Write wasm_string_call;

/* instructions.c */
Write wasm_instruction;

/* memories.c */
Write wasm_memory_operation;

/* tables.c */
void wasm_slot(WasmBuilder *b, const Entity *table);
Write wasm_table_operation;
