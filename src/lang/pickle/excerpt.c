/* Hardly any stretch of a real pickle can be deleted: later opcodes need its marks, its containers
 * and its memo entries. An excerpt cuts those ties. Opcodes that reach outside it are left out, a
 * GET gives way to the like of what it fetches, and what remains on the stack goes into a tuple. */
#include "lang/pickle/excerpt.h"

#include "lang/pickle/anomaly.h"

enum { COPIED_MAX = 64 };

typedef struct {
    const GString *payload;
    GString *out;
    GArray *depths;     /* guint: usable items in each stretch of the stack, between its marks */
    GHashTable *makers; /* for each memo key, where the opcode before its store starts */
    uint64_t next_key;  /* that a pickler would use */
} Excerpt;

static void copy(const Excerpt *e, const Instruction *in) {
    g_string_append_len(e->out, e->payload->str + in->start, (gssize)(in->end - in->start));
}

static guint *top_depth(const Excerpt *e) {
    return &g_array_index(e->depths, guint, e->depths->len - 1);
}

static uint64_t key_of(const Excerpt *e, const Instruction *in) {
    const char *data = e->payload->str + in->data;
    if (in->code == OP_MEMOIZE) return g_hash_table_size(e->makers);
    return in->opcode->shape == ARG_LINES ? g_ascii_strtoull(data, NULL, 10)
                                          : little_endian_read(data, in->size);
}

static bool is_odd(const Excerpt *e, const Instruction *in) {
    return anomaly_spellings(&(Site){*in, e->payload->str + in->data});
}

static void write_like(const Excerpt *e, const Instruction *maker) {
    const Opcode *opcode = maker->opcode;
    bool stands_alone = opcode->results && !opcode->operands && !(opcode->flags & TAKES_MARK);
    if (stands_alone && opcode->meaning != AS_GET && maker->size <= COPIED_MAX)
        copy(e, maker);
    else if (maker->code == OP_STACK_GLOBAL || maker->code == OP_GLOBAL)
        g_string_append(e->out, "cm\nk\n");
    else if (opcode_has_words(opcode))
        g_string_append(e->out, "Vk\n");
    else
        g_string_append_c(e->out, OP_EMPTY_TUPLE);
}

static void write_fetch(const Excerpt *e, const Instruction *in) {
    void *start;
    if (is_odd(e, in) ||
        !g_hash_table_lookup_extended(e->makers, GSIZE_TO_POINTER(key_of(e, in)), NULL, &start)) {
        copy(e, in);
        return;
    }
    Instruction maker = {.end = GPOINTER_TO_SIZE(start)};
    instruction_next(&maker, e->payload->str, e->payload->len);
    write_like(e, &maker);
}

/* Nothing is fetched any more, so only a store that no pickler would make is worth keeping. */
static void store(Excerpt *e, const Instruction *in, size_t maker, bool inside) {
    uint64_t key = key_of(e, in);
    bool is_new = g_hash_table_insert(e->makers, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(maker));
    if (inside && *top_depth(e) && (key != e->next_key || is_odd(e, in))) {
        copy(e, in);
        if (!is_new) copy(e, in);
    }
    e->next_key = key + 1;
}

static void write_step(Excerpt *e, const Instruction *in) {
    const Opcode *opcode = in->opcode;
    bool marked = e->depths->len > 1, takes_mark = opcode->flags & TAKES_MARK;
    if (marked && (takes_mark || (in->code == OP_POP && !*top_depth(e)))) {
        g_array_set_size(e->depths, e->depths->len - 1);
        if (!takes_mark) {
            copy(e, in);
            return;
        }
    }
    bool lacks_operands = *top_depth(e) < opcode->operands && e->depths->len == 1;
    if (lacks_operands || (takes_mark && !marked)) {
        if (takes_mark && marked) g_string_append_c(e->out, OP_TUPLE);
        *top_depth(e) = 0;
        return;
    }
    *top_depth(e) += opcode->results - MIN(*top_depth(e), opcode->operands);
    if (in->code == OP_MARK) g_array_set_size(e->depths, e->depths->len + 1);
    (opcode->meaning == AS_GET ? write_fetch : copy)(e, in);
}

void excerpt_append(const GString *payload, size_t start, size_t end, GString *excerpt) {
    g_autoptr(GArray) depths = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint)), 1);
    g_autoptr(GHashTable) makers = g_hash_table_new(NULL, NULL);
    Excerpt e = {payload, g_string_append_c(excerpt, OP_MARK), depths, makers};
    size_t previous = 0;
    EACH_INSTRUCTION(in, payload) {
        if (in.start >= end || in.code == OP_STOP || in.truncated) break;
        if (in.code == OP_FRAME) continue;
        if (in.opcode->meaning == AS_PUT)
            store(&e, &in, previous, in.start >= start);
        else if (in.start >= start)
            write_step(&e, &in);
        previous = in.start;
    }
    for (guint i = 0; i < depths->len; i++) g_string_append_c(excerpt, OP_TUPLE);
    g_string_append_c(excerpt, OP_STOP);
}
