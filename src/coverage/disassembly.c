/* An edge is counted in one of three ways. clang passes the address of the edge's guard to a hook,
 * AFL++ loads the guard in place, and gcc calls a hook that goes by its return address. */
#include "coverage/disassembly.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "coverage/tool.h"

enum { GUARD_SIZE = 4, CALL_SIZE = 4 /* as in runtime/coverage.c */ };

/* "8d0c:\tlea    0x772ad(%rip),%rdi        # a9fc0 <guards+0xc0>" */
typedef struct {
    guint64 address;
    const char *mnemonic, *source, *destination;
    guint64 referred; /* the address in the comment */
} Assembly;

typedef struct {
    const Binary *binary;
    guint32 edge_count;
    GHashTable *guards;   /* the last guard's address that each register or stack slot was given */
    bool has_just_loaded; /* one of those */
    bool awaits_return_address;
    GArray *instructions;
} Decoder;

static char *next_word(char **text) {
    while (*text && **text == ' ') ++*text;
    return strsep(text, " ");
}

static bool split(char *line, Assembly *assembly) {
    static const char *const prefixes[] = {"notrack", "bnd", "addr32", "repz",
                                           "data16",  "cs",  NULL};
    char *rest;
    *assembly = (Assembly){strtoull(line, &rest, 16), .source = "", .destination = ""};
    if (!g_str_has_prefix(rest, ":\t")) return false;
    rest += strlen(":\t");
    do assembly->mnemonic = next_word(&rest);
    while (rest && g_strv_contains(prefixes, assembly->mnemonic));
    if (!rest) return true;
    char *comment = strstr(rest, "# "), *comma;
    if (comment) assembly->referred = strtoull(comment + 1, NULL, 16);
    if (comment) *comment = '\0';
    assembly->source = g_strstrip(rest);
    if ((comma = strrchr(rest, ','))) {
        *comma = '\0';
        assembly->destination = comma + 1;
    }
    return true;
}

static bool is(const Assembly *assembly, const char *mnemonic) {
    return g_str_has_prefix(assembly->mnemonic, mnemonic);
}

static Flow flow_of(const Assembly *assembly) {
    if (is(assembly, "jmp")) return *assembly->source == '*' ? FLOW_COMPUTED_JUMP : FLOW_JUMP;
    if (is(assembly, "j")) return FLOW_BRANCH;
    return is(assembly, "ret") || is(assembly, "ud2") ? FLOW_END : FLOW_ON;
}

/* The program's own guards are numbered last, after those of its libraries. 0 for no guard. */
static uint32_t edge_of_guard(const Decoder *decoder, guint64 address) {
    AddressRange guards = decoder->binary->guards;
    if (address < guards.start || address >= guards.end) return 0;
    return decoder->edge_count + 1 - (guards.end - address) / GUARD_SIZE;
}

/* Interned. %edi and %rdi are one register, and so are %r8d and %r8. */
static void *place_named(const char *operand) {
    g_autofree char *name = g_strdup(operand);
    if (g_str_has_prefix(name, "%e")) name[1] = 'r';
    if (*name == '%' && g_str_has_suffix(name, "d")) name[strlen(name) - 1] = '\0';
    return (void *)text_intern(name);
}

static guint64 guard_in(const Decoder *decoder, const char *operand) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(decoder->guards, place_named(operand)));
}

static guint64 value_written(const Decoder *decoder, const Assembly *assembly) {
    guint64 constant = *assembly->source == '$' ? strtoull(assembly->source + 1, NULL, 16) : 0;
    if (is(assembly, "lea")) return assembly->referred;
    if (is(assembly, "mov")) return constant ? constant : guard_in(decoder, assembly->source);
    bool is_offset = is(assembly, "add") && decoder->has_just_loaded && constant;
    return is_offset ? guard_in(decoder, assembly->destination) + constant : 0;
}

/* An optimiser loads a guard's address ahead of a loop, so it is followed from place to place. */
static void follow_guards(Decoder *decoder, const Assembly *assembly) {
    guint64 value = value_written(decoder, assembly);
    decoder->has_just_loaded = edge_of_guard(decoder, value);
    if (decoder->has_just_loaded)
        g_hash_table_insert(decoder->guards, place_named(assembly->destination),
                            GSIZE_TO_POINTER(value));
}

static uint32_t edge_counted(Decoder *decoder, const Assembly *assembly) {
    if (strstr(assembly->source, "<__sanitizer_cov_trace_pc_guard>")) {
        guint64 guard = guard_in(decoder, "%rdi");
        g_hash_table_remove(decoder->guards, place_named("%rdi"));
        return edge_of_guard(decoder, guard);
    }
    return is(assembly, "mov") ? edge_of_guard(decoder, assembly->referred) : 0;
}

static void decode(Decoder *decoder, const Assembly *assembly) {
    GArray *instructions = decoder->instructions;
    if (decoder->awaits_return_address)
        g_array_index(instructions, MachineInstruction, instructions->len - 1).edge =
            (assembly->address - decoder->binary->base) / CALL_SIZE;
    decoder->awaits_return_address =
        is(assembly, "call") && strstr(assembly->source, "<__sanitizer_cov_trace_pc>");
    if (is(assembly, "nop") || (is(assembly, "xchg") && g_str_equal(assembly->source, "%ax")))
        return;
    MachineInstruction instruction = {assembly->address, strtoull(assembly->source, NULL, 16),
                                      flow_of(assembly), edge_counted(decoder, assembly)};
    g_array_append_val(instructions, instruction);
    follow_guards(decoder, assembly);
}

GArray *disassemble(const Binary *binary, AddressRange range, guint32 edge_count, GError **error) {
    g_autofree char *start = g_strdup_printf("--start-address=%" PRIu64, range.start);
    g_autofree char *stop = g_strdup_printf("--stop-address=%" PRIu64, range.end);
    char *words[] = {"objdump", "-d", "--no-show-raw-insn", start, stop, (char *)binary->path,
                     NULL};
    g_autoptr(GString) text = tool_output(words, error);
    if (!text) return NULL;
    if (!strstr(text->str, "file format elf64-x86-64")) {
        error_set(error, "%s is not for x86-64, the only code that --diff reads", binary->path);
        return NULL;
    }
    g_autoptr(GHashTable) guards = g_hash_table_new(NULL, NULL);
    Decoder decoder = {binary, edge_count, guards,
                       .instructions = g_array_new(FALSE, FALSE, sizeof(MachineInstruction))};
    Assembly assembly;
    for (char *rest = text->str, *line; (line = strsep(&rest, "\n"));)
        if (split(line, &assembly)) decode(&decoder, &assembly);
    return decoder.instructions;
}
