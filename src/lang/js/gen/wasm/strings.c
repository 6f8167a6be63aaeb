/* The string functions and constants that an engine supplies as imports. */
#include "lang/js/gen/wasm/builder.h"

enum { STRING = EXTERNREF | NON_NULL };

/* An operand is: s, a string; k, a constant one; r, any externref; y, an array of code units;
 * n, a small number; e, a greater one; c, a code point; i, any i32. Nothing joins two strings that
 * could both have grown. */
typedef struct StringFunction {
    const char *name, *operands;
    Type result;
} StringFunction;

static const StringFunction functions[] = {
    {"length", "s", I32},
    {"test", "r", I32},
    {"cast", "s", STRING},
    {"concat", "sk", STRING},
    {"concat", "ks", STRING},
    {"substring", "sni", STRING},
    {"equals", "ss", I32},
    {"compare", "ss", I32},
    {"charCodeAt", "kn", I32},
    {"codePointAt", "kn", I32},
    {"charCodeAt", "sn", I32},
    {"fromCharCode", "i", STRING},
    {"fromCodePoint", "c", STRING},
    {"fromCharCodeArray", "yne", STRING},
    {"intoCharCodeArray", "syn", I32},
};

static const char *const constants[] = {"abcd", "\u00e9\u1234\U0001f600",
                                        "0123456789abcdefghijklmnopqrstuvwxyz"};

enum { UNITS = 64 };

static Type units_type(WasmBuilder *b) {
    return wasm_intern(b, &(Definition){.kind = ARRAYREF, .fields = {1, {I16}}, .writable = 1});
}

static void import_function(WasmBuilder *b) {
    const StringFunction *function = &CHOICE_OF(b->choices, functions);
    Types parameters = {0};
    for (const char *letter = function->operands; *letter; letter++)
        parameters.at[parameters.count++] = *letter == 'y'           ? units_type(b)
                                            : strchr("skr", *letter) ? EXTERNREF
                                                                     : I32;
    Type type = wasm_signature(b, &parameters, ONE_TYPE(function->result));
    Entity import = {choice_new_id(b->choices), FUNCTION, .type = type, .reserved = true,
                     .built_in = function};
    wasm_import(b, import, "wasm:js-string", function->name);
}

/* These are the module's first imports. */
void wasm_import_strings(WasmBuilder *b) {
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        wasm_import(b, (Entity){i, GLOBAL, .type = STRING, .reserved = true}, "s", constants[i]);
    NodeKind kind = node_kind("wasm.string_function", 0);
    choice_open(b->choices, node_kind("list", kind));
    for (unsigned i = 0; choice_open_next(b->choices, kind, i, (Length){3, 6, 60}); i++) {
        import_function(b);
        choice_close(b->choices);
    }
    choice_close(b->choices);
}

static const Entity *pick_function(WasmBuilder *b, Type type) {
    Candidates fitting = {0};
    for (unsigned i = 0; i < entity_count(b->module, FUNCTION); i++) {
        const Entity *function = entity_at(b->module, FUNCTION, i);
        if (function->built_in && (!type || wasm_fits(b->module, function->built_in->result, type)))
            offer(&fitting, function->id, (int)i);
    }
    int index = pick(b, &fitting, -1);
    return index < 0 ? NULL : entity_at(b->module, FUNCTION, index);
}

static void constant(WasmBuilder *b) {
    wasm_put_indexed(b, OP_GLOBAL_GET, choice_below(b->choices, G_N_ELEMENTS(constants)));
}

static void call(WasmBuilder *b, const Entity *function);

static void string(WasmBuilder *b) {
    choice_open(b->choices, node_kind("wasm.string", 0));
    const Entity *maker =
        b->depth < DEPTH_MAX && sometimes(b, 0, 2) ? pick_function(b, STRING) : NULL;
    b->depth++;
    if (sometimes(b, WASM_TRAPS, 3))
        wasm_value(b, EXTERNREF);
    else if (maker)
        call(b, maker);
    else
        constant(b);
    b->depth--;
    choice_close(b->choices);
}

static void units(WasmBuilder *b) {
    wasm_value(b, I32);
    wasm_put_integer(b, I32, UNITS);
    wasm_put_indexed(b, OP_ARRAY_NEW, type_index(units_type(b)));
}

static void call(WasmBuilder *b, const Entity *function) {
    for (const char *letter = function->built_in->operands; *letter; letter++) {
        switch (*letter) {
        case 's': string(b); break;
        case 'k': constant(b); break;
        case 'r': wasm_value(b, EXTERNREF); break;
        case 'y': units(b); break;
        case 'n': wasm_bounded(b, I32, SMALL_MASK); break;
        case 'e': wasm_put_integer(b, I32, SMALL_MASK + choice_small(b->choices, UNITS - 2)); break;
        case 'c': wasm_bounded(b, I32, 0x1ffff); break;
        default: wasm_value(b, I32);
        }
    }
    wasm_put_indexed(b, OP_CALL, function->index);
}

void wasm_string_call(WasmBuilder *b, Type type) {
    const Entity *function = pick_function(b, type);
    if (function) call(b, function);
    wasm_keep(b, ONE_TYPE(function ? function->built_in->result : VOID), type);
}
