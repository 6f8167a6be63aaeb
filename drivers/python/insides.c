/* The C loader's stack, marks and position are fields of a private struct whose layout changes with
 * the version. They are found at start-up, by loading a payload that leaves known values in them.
 * Whatever is not found is gone without. */
#include "driver.h"

/* The head of the loader's stack object. */
typedef struct {
    PyVarObject base;
    PyObject **items;
} Stack;

/* Indexes of words in the loader; 0 if unknown. */
static size_t stack_at;
static size_t marks_at; /* a pointer, then the number of marks */
static size_t input_at; /* the size of the input buffer, then how much of it is used */

enum { DEPTH = 11, MARKS = 7, FRAME_SIZE = 101, USED = 2 * DEPTH + MARKS + 1 };

/* One frame that pushes 0 to 10, with a MARK after each of the first seven, and then fails. */
static PyObject *known_payload(void) {
    char payload[9 + FRAME_SIZE] = {'\x95', FRAME_SIZE}, *next = payload + 9;
    for (int i = 0; i < DEPTH; i++) {
        *next++ = 'K';
        *next++ = (char)i;
        if (i < MARKS) *next++ = '(';
    }
    return must(PyBytes_FromStringAndSize(payload, sizeof payload));
}

static Py_ssize_t size_of_type(PyTypeObject *type) {
    OWNED size = must(PyObject_GetAttrString((PyObject *)type, "__basicsize__"));
    return PyLong_AsSsize_t(size);
}

/* Only what the loader is known to refer to may be followed as an object. */
static bool is_known_stack(PyObject *referents, void *word) {
    for (Py_ssize_t i = 0; i < Py_SIZE(referents); i++) {
        if (PyList_GetItem(referents, i) != word) continue;
        OWNED name = must(PyType_GetName(Py_TYPE((PyObject *)word)));
        const Stack *stack = word;
        return !PyUnicode_CompareWithASCIIString(name, "Pdata") && stack->base.ob_size == DEPTH &&
               PyLong_AsLong(stack->items[DEPTH - 1]) == DEPTH - 1;
    }
    return false;
}

static bool are_known_marks(const Py_ssize_t *words) {
    bool pointer = words[0] > 65536 && words[0] % sizeof(Py_ssize_t) == 0;
    return pointer && words[1] == MARKS && ((Py_ssize_t *)words[0])[MARKS - 1] == MARKS;
}

void insides_start(PyObject *loader_class, PyObject *file_class) {
    OWNED payload = known_payload();
    OWNED file = must(PyObject_CallFunctionObjArgs(file_class, payload, NULL));
    OWNED loader = must(PyObject_CallFunctionObjArgs(loader_class, file, NULL));
    Py_XDECREF(PyObject_CallMethod(loader, "load", NULL));
    PyErr_Clear();
    OWNED gc = must(PyImport_ImportModule("gc"));
    OWNED referents = must(PyObject_CallMethod(gc, "get_referents", "O", loader));
    const Py_ssize_t *words = (const Py_ssize_t *)loader;
    size_t count = size_of_type(Py_TYPE(loader)) / sizeof *words;
    for (size_t i = sizeof(PyObject) / sizeof *words; i + 1 < count; i++) {
        if (is_known_stack(referents, (void *)words[i])) stack_at = i;
        if (are_known_marks(words + i)) marks_at = i;
        if (words[i] == FRAME_SIZE && words[i + 1] == USED) input_at = i;
    }
}

static PyObject *slice(const Stack *stack, Py_ssize_t start, Py_ssize_t end) {
    PyObject *list = must(PyList_New(Py_MAX(end - start, 0)));
    for (Py_ssize_t i = start; i < end; i++)
        PyList_SetItem(list, i - start, Py_NewRef(stack->items[i]));
    return list;
}

bool insides_stacks(PyObject *loader, PyObject **metastack, PyObject **top) {
    if (!stack_at || !marks_at) return false;
    const Py_ssize_t *words = (const Py_ssize_t *)loader;
    const Stack *stack = (const Stack *)words[stack_at];
    const Py_ssize_t *marks = (const Py_ssize_t *)words[marks_at];
    Py_ssize_t mark_count = words[marks_at + 1], start = 0;
    if (!mark_count && !stack->base.ob_size) return true;
    *metastack = must(PyList_New(mark_count));
    for (Py_ssize_t i = 0; i < mark_count; start = marks[i++])
        PyList_SetItem(*metastack, i, slice(stack, start, Py_MIN(marks[i], stack->base.ob_size)));
    *top = slice(stack, start, stack->base.ob_size);
    return true;
}

Py_ssize_t insides_unused(PyObject *loader) {
    const Py_ssize_t *words = (const Py_ssize_t *)loader;
    return input_at ? words[input_at] - words[input_at + 1] : -1;
}
