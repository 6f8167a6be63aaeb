/* A WebAssembly module's declarations, and the sections that hold them. */
#include "lang/js/gen/wasm/builder.h"

typedef enum {
    SECTION_TYPE = 1,
    SECTION_IMPORT,
    SECTION_FUNCTION,
    SECTION_TABLE,
    SECTION_MEMORY,
    SECTION_GLOBAL,
    SECTION_EXPORT,
    SECTION_START,
    SECTION_ELEMENT,
    SECTION_CODE,
    SECTION_DATA,
    SECTION_DATA_COUNT,
    SECTION_TAG,
    SECTIONS,
} SectionId;

typedef enum { EXTERN_FUNCTION, EXTERN_TABLE, EXTERN_MEMORY, EXTERN_GLOBAL } ExternKind;

enum { SEGMENT_ACTIVE, SEGMENT_PASSIVE };
enum { NULLABLE = 0x63 };

/* For the data count section, `count` is the whole content. */
typedef struct {
    GString *entries;
    unsigned count;
} Section;

static GString *add_entry(Section *section) {
    section->count++;
    if (!section->entries) section->entries = g_string_new(NULL);
    return section->entries;
}

void wasm_put_type(GString *out, char type) {
    static const uint8_t codes[] = {[0] = 0x40,   ['i'] = 0x7f, ['l'] = 0x7e, ['f'] = 0x7d,
                                    ['d'] = 0x7c, ['v'] = 0x7b, ['r'] = 0x6f};
    if (type == 'e')
        put_byte(out, TYPE_EQREF);
    else if (!is_collected(type))
        put_byte(out, codes[(int)type]);
    else
        put_indexed(out, NULLABLE,
                    type == 'o'   ? TYPE_STRUCT
                    : type == 'y' ? TYPE_SHORTS
                                  : TYPE_OBJECTS);
}

char wasm_any_type(WasmBuilder *b) {
    static const char types[] = "iiiilllffddvvvreeooyz";
    char type =
        types[choice_below(b->choices, b->allowed & WASM_GC ? strlen(types) : strcspn(types, "e"))];
    if (type == 'v' && !(b->allowed & WASM_SIMD)) return 'i';
    if (type == 'r' && !(b->allowed & WASM_REFERENCES)) return 'i';
    return type;
}

/* One that JavaScript can pass and take. */
static char boundary_type(WasmBuilder *b) {
    char type = wasm_any_type(b);
    return type == 'v' ? 'd' : is_collected(type) ? 'i' : type;
}

uint32_t wasm_type_index(WasmBuilder *b, const WasmSignature *signature) {
    guint i = 0;
    while (i < b->types->len &&
           memcmp(&g_array_index(b->types, WasmSignature, i), signature, sizeof *signature) != 0)
        i++;
    if (i == b->types->len) g_array_append_vals(b->types, signature, 1);
    return i + (b->allowed & WASM_GC ? GC_TYPES : 0);
}

static void put_types(GString *out, const char *types) {
    put_unsigned(out, strlen(types));
    for (; *types; types++) wasm_put_type(out, *types);
}

static void put_name(GString *out, const char *name, int number) {
    char text[16];
    put_sized(out, text, g_snprintf(text, sizeof text, number < 0 ? "%s" : "%s%d", name, number));
}

/* Starts an import or a definition, and exports it. Returns where its type goes. */
static GString *declare(Section *sections, ExternKind kind, unsigned index, bool imported) {
    static const struct {
        const char *name;
        SectionId section;
    } kinds[] = {{"f", SECTION_FUNCTION},
                 {"table", SECTION_TABLE},
                 {"memory", SECTION_MEMORY},
                 {"g", SECTION_GLOBAL}};
    int number = kind == EXTERN_FUNCTION || kind == EXTERN_GLOBAL ? (int)index : -1;
    GString *out = add_entry(&sections[SECTION_EXPORT]);
    put_name(out, kinds[kind].name, number);
    put_indexed(out, kind, index);
    if (!imported) return add_entry(&sections[kinds[kind].section]);
    out = add_entry(&sections[SECTION_IMPORT]);
    put_name(out, "m", -1);
    put_name(out, kinds[kind].name, number);
    put_byte(out, kind);
    return out;
}

static void type_list(WasmBuilder *b, char *types, Length length, bool internal) {
    choice_open(b->choices, node_kind("wasm.types", length.most));
    for (unsigned i = 0; choice_open_next(b->choices, node_kind("wasm.type", 0), i, length); i++) {
        types[i] = internal ? wasm_any_type(b) : boundary_type(b);
        choice_close(b->choices);
    }
    choice_close(b->choices);
}

static void function(WasmBuilder *b, Section *sections, bool imported) {
    WasmModule *module = b->module;
    unsigned index = module->function_count++;
    WasmSignature *signature = &module->functions[index];
    module->function_ids[index] = choice_new_id(b->choices);
    bool internal = !imported && choice_chance(b->choices, 1, 6);
    unsigned most_results = !imported && b->allowed & WASM_MULTI_VALUE ? WASM_RESULTS_MAX : 1;
    type_list(b, signature->parameters, (Length){0, WASM_PARAMETERS_MAX, 70}, internal);
    type_list(b, signature->results, (Length){1, most_results, 25}, internal);
    GString *entry = declare(sections, EXTERN_FUNCTION, index, imported);
    put_unsigned(entry, wasm_type_index(b, signature));
    if (imported) return;

    g_autoptr(GString) body = b->out = g_string_new(NULL);
    wasm_function_body(b);
    put_sized(add_entry(&sections[SECTION_CODE]), body->str, body->len);
}

static void global(WasmBuilder *b, Section *sections, bool imported) {
    WasmModule *module = b->module;
    unsigned index = module->global_count++;
    module->global_ids[index] = choice_new_id(b->choices);
    char type = module->globals[index] = boundary_type(b);
    b->out = declare(sections, EXTERN_GLOBAL, index, imported);
    wasm_put_type(b->out, type);
    put_byte(b->out, !imported);
    if (imported) return;
    wasm_constant(b, type);
    put_op(b->out, OP_END);
}

static void declarations(WasmBuilder *b, Section *sections, NodeKind kind, Length length,
                         void (*write)(WasmBuilder *, Section *, bool), bool imported) {
    choice_open(b->choices, kind + 2 + imported);
    for (unsigned i = 0; choice_open_next(b->choices, kind + imported, i, length); i++) {
        write(b, sections, imported);
        choice_close(b->choices);
    }
    choice_close(b->choices);
}

static void fuel(WasmBuilder *b, Section *sections) {
    GString *out = add_entry(&sections[SECTION_GLOBAL]);
    wasm_put_type(out, 'i');
    put_byte(out, true);
    put_i32(out, WASM_FUEL);
    put_op(out, OP_END);
    out = add_entry(&sections[SECTION_EXPORT]);
    put_name(out, "fuel", -1);
    put_indexed(out, EXTERN_GLOBAL, b->module->global_count);
}

static GString *segment(Section *section, unsigned mode) {
    GString *out = add_entry(section);
    put_byte(out, mode);
    if (mode == SEGMENT_ACTIVE) put_i32(out, 0), put_op(out, OP_END);
    return out;
}

static void memory(WasmBuilder *b, Section *sections) {
    WasmModule *module = b->module;
    module->shared_memory = b->allowed & WASM_THREADS && choice_chance(b->choices, 1, 6);
    GString *out = declare(sections, EXTERN_MEMORY, 0, module->memory == WASM_IMPORTED);
    put_indexed(out, module->shared_memory ? 3 : 1, 1);
    put_unsigned(out, WASM_PAGES_MAX);

    uint32_t seed = choice_bits(b->choices);
    char data[24];
    for (size_t i = 0; i < sizeof data; i++) data[i] = (char)rng_mix(seed * (i + 1));
    if (b->allowed & WASM_BULK_MEMORY)
        put_sized(segment(&sections[SECTION_DATA], SEGMENT_PASSIVE), data, 6);
    if (seed) put_sized(segment(&sections[SECTION_DATA], SEGMENT_ACTIVE), data, sizeof data);
    if (b->allowed & WASM_BULK_MEMORY)
        sections[SECTION_DATA_COUNT].count = sections[SECTION_DATA].count;
    b->allowed |= HAS_MEMORY;
}

static void table(WasmBuilder *b, Section *sections) {
    GString *out = declare(sections, EXTERN_TABLE, 0, b->module->table == WASM_IMPORTED);
    put_byte(out, TYPE_FUNCREF);
    put_indexed(out, 1, WASM_TABLE_SIZE);
    put_unsigned(out, WASM_TABLE_MAX);
    b->allowed |= HAS_TABLE;
}

/* Each function starts in the slot of its own index. */
static void elements(WasmBuilder *b, Section *sections) {
    for (int mode = b->allowed & WASM_BULK_MEMORY ? SEGMENT_PASSIVE : SEGMENT_ACTIVE; mode >= 0;
         mode--) {
        GString *out = segment(&sections[SECTION_ELEMENT], mode);
        if (mode == SEGMENT_PASSIVE) put_byte(out, EXTERN_FUNCTION);
        put_unsigned(out, WASM_TABLE_SIZE);
        for (unsigned i = 0; i < WASM_TABLE_SIZE; i++)
            put_unsigned(out, i % b->module->function_count);
    }
}

static void type_section(const WasmBuilder *b, Section *section) {
#define FIELDS "\x7f\1\x7e\1\x7d\1\x7c\1\x78\1\x6d\1" /* i32 i64 f32 f64 i8 eqref, all mutable */
    static const char collected[] = "\x50\0\x5f\6" FIELDS "\x50\1\0\x5f\7" FIELDS "\x77\1"
                                    "\x5e\x77\1"
                                    "\x5e\x6d\1";
    if (b->allowed & WASM_GC) {
        g_string_append_len(add_entry(section), collected, sizeof collected - 1);
        section->count = GC_TYPES;
    }
    for (guint i = 0; i < b->types->len; i++) {
        GString *out = add_entry(section);
        put_byte(out, 0x60);
        put_types(out, g_array_index(b->types, WasmSignature, i).parameters);
        put_types(out, g_array_index(b->types, WasmSignature, i).results);
    }
}

static void assemble(GString *out, Section *sections) {
    static const SectionId order[] = {
        SECTION_TYPE,    SECTION_IMPORT,     SECTION_FUNCTION, SECTION_TABLE,
        SECTION_MEMORY,  SECTION_TAG,        SECTION_GLOBAL,   SECTION_EXPORT,
        SECTION_ELEMENT, SECTION_DATA_COUNT, SECTION_CODE,     SECTION_DATA,
    };
    g_string_append_len(out, "\0asm\1\0\0\0", 8);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        Section *section = &sections[order[i]];
        if (!section->count) continue;
        g_autoptr(GString) entries = section->entries ? section->entries : g_string_new(NULL);
        g_string_prepend_c(entries, (char)section->count); /* under 128, so one byte */
        put_byte(out, order[i]);
        put_sized(out, entries->str, entries->len);
    }
}

/* A module with few proposals uses each of them more. */
static uint64_t some_proposals(Choices *choices, uint64_t proposals) {
    static const uint64_t large[] = {WASM_SIMD,      WASM_THREADS,    WASM_EXCEPTIONS,
                                     WASM_TRY_TABLE, WASM_REFERENCES, WASM_GC};
    for (size_t i = 0; i < G_N_ELEMENTS(large); i++)
        if (!choice_chance(choices, 2, 5)) proposals &= ~large[i];
    if (proposals & WASM_TRY_TABLE) proposals &= ~WASM_EXCEPTIONS; /* engines may refuse a mix */
    return proposals & WASM_GC ? proposals | WASM_REFERENCES : proposals;
}

void wasm_module_build(WasmModule *module, Choices *choices, uint64_t proposals) {
    static const WasmOrigin origins[] = {WASM_ABSENT, WASM_ABSENT, WASM_DEFINED, WASM_DEFINED,
                                         WASM_IMPORTED};
    *module = (WasmModule){.bytes = g_string_new(NULL)};
    choice_open(choices, node_kind("wasm.module", 0));
    g_autoptr(GArray) types = g_array_new(false, false, sizeof(WasmSignature));
    WasmBuilder b = {choices, module, some_proposals(choices, proposals), types};
    Section sections[SECTIONS] = {0};

    if ((module->memory = CHOICE_OF(choices, origins))) memory(&b, sections);
    if ((module->table = CHOICE_OF(choices, origins))) table(&b, sections);
    if (b.allowed & (WASM_EXCEPTIONS | WASM_TRY_TABLE))
        put_indexed(add_entry(&sections[SECTION_TAG]), 0,
                    wasm_type_index(&b, &(WasmSignature){"i"}));
    NodeKind globals = node_kind("wasm.global", 0), functions = node_kind("wasm.function", 0);
    declarations(&b, sections, globals, (Length){0, 2, 20}, global, true);
    module->imported_globals = module->global_count;
    declarations(&b, sections, globals, (Length){0, WASM_GLOBALS_MAX - 2, 55}, global, false);
    fuel(&b, sections);
    declarations(&b, sections, functions, (Length){0, 2, 30}, function, true);
    module->imported_functions = module->function_count;
    declarations(&b, sections, functions, (Length){0, WASM_FUNCTIONS_MAX - 3, 45}, function, false);
    choice_open(choices, functions);
    function(&b, sections, false);
    choice_close(choices);
    if (module->table) elements(&b, sections);

    type_section(&b, &sections[SECTION_TYPE]);
    assemble(module->bytes, sections);
    choice_close(choices);
}

void wasm_module_clear(WasmModule *module) {
    g_string_free(module->bytes, true);
}
