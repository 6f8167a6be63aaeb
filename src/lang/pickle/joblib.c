/* To know an array's size, the opcodes are run on a stack of nodes, which only record what each
 * value was made from. */
#include "lang/pickle/joblib.h"

#include "lang/pickle/opcodes.h"

typedef struct {
    Instruction in;   /* that made it */
    GPtrArray *parts; /* Node: its operands, and then whatever was put into it; may be NULL */
} Node;

typedef struct {
    const GString *stream;
    GPtrArray *nodes, *stack; /* a MARK is NULL on the stack */
    GHashTable *memo;
} Machine;

static void node_free(void *node) {
    g_clear_pointer(&((Node *)node)->parts, g_ptr_array_unref);
    g_free(node);
}

static void machine_clear(Machine *m) {
    g_ptr_array_unref(m->nodes);
    g_ptr_array_unref(m->stack);
    g_hash_table_unref(m->memo);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Machine, machine_clear)

static guint count_parts(const Node *node) {
    return node && node->parts ? node->parts->len : 0;
}

static const Node *part(const Node *node, guint index) {
    return index < count_parts(node) ? node->parts->pdata[index] : NULL;
}

static gint64 number_in(const Machine *m, const Instruction *in) {
    const char *data = m->stream->str + in->data;
    if (in->opcode->shape == ARG_LINES) return g_ascii_strtoll(data, NULL, 10);
    guint64 bits = little_endian_read(data, MIN(in->size, 8));
    return in->code == OP_BININT ? (gint32)bits : (gint64)bits;
}

/* -1 for anything but a number. */
static gint64 number_of(const Machine *m, const Node *node) {
    return node && node->in.opcode->meaning == AS_NUMBER ? number_in(m, &node->in) : -1;
}

/* Not terminated where it ends. */
static const char *text_of(const Machine *m, const Node *node) {
    return m->stream->str + node->in.data + (node->in.code == OP_STRING);
}

static const Node *member(const Machine *m, const Node *dict, const char *key) {
    for (guint i = 0; i + 1 < count_parts(dict); i += 2) {
        const Node *name = part(dict, i);
        size_t quotes = name->in.code == OP_STRING ? 2 : 0;
        if (name->in.size == strlen(key) + quotes && g_str_has_prefix(text_of(m, name), key))
            return part(dict, i + 1);
    }
    return NULL;
}

static bool adds_to_operand(uint8_t code) {
    return code == OP_APPEND || code == OP_APPENDS || code == OP_SETITEM || code == OP_SETITEMS ||
           code == OP_ADDITEMS || code == OP_BUILD;
}

/* Moves the opcode's operands from the stack into a new node, or into the first of them. */
static bool combine(Machine *m, const Instruction *in) {
    GPtrArray *stack = m->stack;
    guint first = stack->len;
    if (in->opcode->flags & TAKES_MARK)
        while (first && stack->pdata[--first]) continue;
    if (first < in->opcode->operands) return false;
    first -= in->opcode->operands;
    bool adds = adds_to_operand(in->code);
    Node *node = adds ? stack->pdata[first++] : g_memdup2(&(Node){*in}, sizeof *node);
    if (!node) return false;
    if (!adds) g_ptr_array_add(m->nodes, node);
    if (first < stack->len && !node->parts) node->parts = g_ptr_array_new();
    for (guint i = first; i < stack->len; i++)
        if (stack->pdata[i]) g_ptr_array_add(node->parts, stack->pdata[i]);
    g_ptr_array_set_size(stack, (gint)first);
    if (!adds && in->opcode->results) g_ptr_array_add(stack, node);
    return true;
}

static Node *top(const Machine *m) {
    return m->stack->len ? m->stack->pdata[m->stack->len - 1] : NULL;
}

static bool step(Machine *m, const Instruction *in) {
    Meaning meaning = in->opcode->meaning;
    if (meaning == AS_PUT) {
        gint64 key = in->code == OP_MEMOIZE ? g_hash_table_size(m->memo) : number_in(m, in);
        g_hash_table_insert(m->memo, GSIZE_TO_POINTER(key), top(m));
    } else if (meaning == AS_GET) {
        g_ptr_array_add(m->stack, g_hash_table_lookup(m->memo, GSIZE_TO_POINTER(number_in(m, in))));
    } else if (in->code == OP_MARK || in->code == OP_DUP) {
        g_ptr_array_add(m->stack, in->code == OP_DUP ? top(m) : NULL);
    } else {
        return in->opcode->name && !in->truncated && combine(m, in);
    }
    return true;
}

/* The size of an element, or -1 if the array is pickled. A dtype is made as dtype("f8", ...), with
 * the state (version, order, subarray, names, fields, size or -1, alignment, flags). */
static gint64 element_size(const Machine *m, const Node *dtype) {
    enum { SIZE = 5, FLAGS = 7, HAS_OBJECT = 1 };
    const Node *name = part(part(dtype, 1), 0), *state = part(dtype, 2);
    if (!name || !name->in.size || number_of(m, part(state, FLAGS)) & HAS_OBJECT) return -1;
    gint64 size = number_of(m, part(state, SIZE));
    return size >= 0 ? size : g_ascii_strtoll(text_of(m, name) + 1, NULL, 10);
}

/* Where an array that starts at `at` ends. Past the stream, if that is cut short. */
static size_t end_of_data(const Machine *m, const Node *wrapper, guint64 size, size_t at) {
    const Node *shape = member(m, wrapper, "shape");
    for (guint i = 0; i < count_parts(shape); i++)
        if (!g_uint64_checked_mul(&size, size, number_of(m, part(shape, i)))) return G_MAXSIZE;
    if (number_of(m, member(m, wrapper, "numpy_array_alignment_bytes")) >= 0)
        at += 1 + (uint8_t)m->stream->str[at];
    return at + MIN(size, m->stream->len);
}

/* Steps `in`, a BUILD, over the array that follows it, if its state is that of an array wrapper. */
static void skip_array(const Machine *m, Instruction *in, GPtrArray *pickles) {
    const GString *stream = m->stream;
    const Node *state = part(top(m), count_parts(top(m)) - 1), *dtype = member(m, state, "dtype");
    if (!dtype || !member(m, state, "allow_mmap") || !member(m, state, "shape")) return;
    gint64 size = element_size(m, dtype);
    size_t end = size < 0 ? pickle_end(stream->str, stream->len, in->end)
                          : end_of_data(m, state, size, in->end);
    end = end ? MIN(end, stream->len) : stream->len;
    if (size < 0)
        g_ptr_array_add(pickles, g_string_new_len(stream->str + in->end, (gssize)(end - in->end)));
    in->end = end;
}

bool joblib_wrote(const GString *stream) {
    return memmem(stream->str, stream->len, "NumpyArrayWrapper", strlen("NumpyArrayWrapper"));
}

size_t joblib_separate(const GString *stream, size_t start, GPtrArray *pickles) {
    g_auto(Machine) m = {stream, g_ptr_array_new_with_free_func(node_free), g_ptr_array_new(),
                         g_hash_table_new(NULL, NULL)};
    guint place = pickles->len;
    GString *outer = g_string_new("");
    size_t uncopied = start;
    Instruction in = {.end = start};
    while (instruction_next(&in, stream->str, stream->len) && in.code != OP_STOP && step(&m, &in)) {
        size_t before = in.end;
        if (in.code == OP_BUILD) skip_array(&m, &in, pickles);
        if (in.end == before) continue;
        g_string_append_len(outer, stream->str + uncopied, (gssize)(before - uncopied));
        uncopied = in.end;
    }
    if (uncopied == start && pickles->len == place) {
        g_string_free(outer, TRUE);
        return 0;
    }
    size_t end = in.code == OP_STOP ? in.end : stream->len;
    g_string_append_len(outer, stream->str + uncopied, (gssize)(end - uncopied));
    g_ptr_array_insert(pickles, (gint)place, outer);
    return end;
}
