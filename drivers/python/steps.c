/* pickle.py looks each opcode up in `self.dispatch`. An object that takes that table's place counts
 * the opcodes, and notes for each the kinds of operand that it met: the campaign's feedback. */
#include "driver.h"

#include "lang/pickle/opcodes.h"

enum { REACHED_MAX = 48 };

static PyObject *handlers, *stack_name, *metastack_name;

/* A number for each type that counts as a kind of its own. */
static PyObject *kinds;

static struct {
    PyObject *loader;
    bool feedback;
    Py_ssize_t started;
    uint32_t reached[REACHED_MAX];
    size_t reached_count;
} walk;

static uint32_t kind_of(PyObject *operand) {
    PyObject *type = (PyObject *)Py_TYPE(operand);
    if (type == (PyObject *)&PyTuple_Type) return 1 + Py_MIN(Py_SIZE(operand), 3);
    if (type == (PyObject *)&PyDict_Type) return 5 + (PyDict_Size(operand) > 0);
    PyObject *kind = PyDict_GetItem(kinds, type);
    return kind ? 8 + PyLong_AsLong(kind) : 7;
}

static uint32_t mix(uint32_t hash, uint32_t more) {
    return (hash ^ more) * 16777619;
}

/* The operand that is worked on counts by its kind; the one after it only as a tuple, a dict or
 * something else, which keeps the combinations few enough for a corpus. */
static uint32_t operands_hash(const Opcode *opcode) {
    OWNED stack = must(PyObject_GetAttr(walk.loader, stack_name));
    uint32_t hash = 0;
    if (opcode->flags & TAKES_MARK) {
        OWNED metastack = must(PyObject_GetAttr(walk.loader, metastack_name));
        if (!Py_SIZE(metastack)) return 0;
        hash = mix(1, Py_MIN(Py_SIZE(stack), 2));
        Py_DECREF(stack);
        stack = Py_NewRef(PyList_GetItem(metastack, Py_SIZE(metastack) - 1));
    }
    Py_ssize_t first = Py_SIZE(stack) - opcode->operands;
    if (first < 0 || !opcode->operands) return hash;
    hash = mix(hash, kind_of(PyList_GetItem(stack, first)));
    if (opcode->operands == 1) return hash;
    uint32_t last = kind_of(PyList_GetItem(stack, Py_SIZE(stack) - 1));
    return mix(hash, Py_MIN(last, 7));
}

static PyObject *look_up(PyObject *Py_UNUSED(self), PyObject *key) {
    static PyObject *found[256];
    uint8_t code = PyLong_AsLong(key);
    if (!found[code] && !(found[code] = PyObject_GetItem(handlers, key))) return NULL;
    const Opcode *opcode = &pickle_opcodes[code];
    walk.started++;
    if (walk.reached_count == REACHED_MAX) walk.reached_count--;
    uint32_t operands = walk.feedback && opcode->flags & CHECKS_TYPES ? operands_hash(opcode) : 0;
    walk.reached[walk.reached_count++] = mix(operands, code);
    return Py_NewRef(found[code]);
}

void steps_start(PyObject *loader_class) {
    static PyType_Slot slots[] = {{Py_mp_subscript, look_up}, {0}};
    static PyType_Spec spec = {"quarrel_pickle.Dispatch", sizeof(PyObject), .slots = slots};
    OWNED type = must(PyType_FromSpec(&spec));
    OWNED dispatch = must(PyObject_CallNoArgs(type));
    handlers = must(PyObject_GetAttrString(loader_class, "dispatch"));
    PyObject_SetAttrString(loader_class, "dispatch", dispatch);
    stack_name = must(PyUnicode_InternFromString("stack"));
    metastack_name = must(PyUnicode_InternFromString("metastack"));
    kinds = readers_get("KINDS");
}

void steps_begin(PyObject *loader, bool feedback) {
    walk.feedback = feedback;
    walk.loader = loader;
    walk.started = 0;
    walk.reached_count = 0;
}

/* The end of the data and an unknown opcode are raised by load() itself, not by a handler. */
static bool failed_between_opcodes(PyObject *error) {
    if (!PyErr_GivenExceptionMatches(error, PyExc_EOFError) &&
        !PyErr_GivenExceptionMatches(error, PyExc_KeyError))
        return false;
    OWNED traceback = PyException_GetTraceback(error);
    OWNED deeper = traceback ? must(PyObject_GetAttrString(traceback, "tb_next")) : NULL;
    return deeper == Py_None;
}

void steps_report(PyObject *error) {
    static uint8_t seen[1 << 17]; /* a bit for each 20-bit hash */
    bool unfinished = walk.started && !(error && failed_between_opcodes(error));
    if (error && unfinished) walk.reached[walk.reached_count - 1] ^= 0x5bd1e995;
    output_text("completed ");
    output_number(walk.started - unfinished);
    const char *separator = "\nreached ";
    for (size_t i = 0; walk.feedback && i < walk.reached_count; i++) {
        uint32_t hash = (walk.reached[i] ^ walk.reached[i] >> 20) & 0xfffff;
        if (seen[hash / 8] & 1 << hash % 8) continue;
        seen[hash / 8] |= 1 << hash % 8;
        output_text(separator);
        output_hex(hash, 5);
        separator = " ";
    }
    output_text("\n");
}
