/* The serving loop: reads a request, gives the payload to each of the interpreter's readers, and
 * writes what each made of it. docs/pickle-adapters.md has the protocol. */
#include "driver.h"

#include <time.h>
#include <unistd.h>

enum { EFFORT_LOADERS, EFFORT_PATHS, EFFORT_ALL, EFFORT_EXPLAIN };
enum { FLUSH_MILLISECONDS = 50, TRACED_SIZE_MAX = 16384 };

typedef struct {
    PyObject *payload;
    PyObject *settings;
    int effort;
    size_t cap;
} Request;

/* From readers.py. */
static PyObject *py_loader, *c_loader, *plain_file, *peekable_file, *configured, *loads,
    *disassemble, *globals, *persistent, *extension_cache, *unsupported, *python_line;

static struct { PyObject *load, *tell, *memo, *copy, *stack, *metastack; } names;

PyObject *must(PyObject *result) {
    if (result) return result;
    PyErr_Print();
    _exit(EXIT_FAILURE);
}

PyObject *readers_get(const char *name) {
    OWNED readers = must(PyImport_ImportModule("readers"));
    return must(PyObject_GetAttrString(readers, name));
}

static void write_line(const char *name, PyObject *text) {
    output_text(name);
    output_text(PyUnicode_AsUTF8AndSize(text, NULL));
    output_text("\n");
}

static void write_count(const char *name, long long count) {
    output_text(name);
    output_number(count);
    output_text("\n");
}

static void begin_reading(const char *heading, const Request *request, bool in_c) {
    output_text(heading);
    if (Py_SIZE(globals)) PyList_SetSlice(globals, 0, PY_SSIZE_T_MAX, NULL);
    if (Py_SIZE(persistent)) PyList_SetSlice(persistent, 0, PY_SSIZE_T_MAX, NULL);
    if (PyDict_Size(extension_cache)) PyDict_Clear(extension_cache);
    allocator_begin(request->cap, in_c && request->effort == EFFORT_EXPLAIN &&
                                      Py_SIZE(request->payload) <= TRACED_SIZE_MAX);
}

static PyObject *take_error(void) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    if (traceback) PyException_SetTraceback(error, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return error;
}

/* Writes what every reader has. Returns the error, if `result` is NULL. */
static PyObject *end_reading(const Request *request, PyObject *result) {
    size_t refused = allocator_end();
    PyObject *error = result ? NULL : take_error();
    if (error)
        notation_error(Py_IS_TYPE(error, (void *)unsupported) ? "unsupported" : "error", error);
    if (error && refused) write_count("refused ", refused);
    if (error && request->effort == EFFORT_EXPLAIN) {
        OWNED line = must(PyObject_CallFunctionObjArgs(python_line, error, NULL));
        write_line("line ", line);
        allocator_report_site(error, PyType_GetSlot((void *)c_loader, Py_tp_init));
    }
    if (Py_SIZE(globals)) notation_field("globals", globals);
    notation_reset();
    if (Py_SIZE(persistent)) notation_field("persistent", persistent);
    notation_reset();
    return error;
}

static void write_offset(PyObject *file, Py_ssize_t unused) {
    OWNED position = must(PyObject_CallMethodObjArgs(file, names.tell, NULL));
    if (unused >= 0) write_count("offset ", PyLong_AsSsize_t(position) - unused);
}

static bool is_sorted(PyObject *memo) {
    PyObject *key, *previous = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(memo, &at, &key, NULL); previous = key)
        if (previous && PyObject_RichCompareBool(previous, key, Py_GT)) return false;
    return true;
}

/* pickle.py's memo is in the order of the stores, and the C loader's in that of the keys. */
static void write_memo(PyObject *memo) {
    OWNED sorted = is_sorted(memo) ? NULL : must(PyDict_New());
    if (sorted) {
        OWNED items = must(PyDict_Items(memo));
        PyList_Sort(items);
        PyDict_MergeFromSeq2(sorted, items, true);
    }
    notation_field("memo", sorted ? sorted : memo);
}

static void write_state(PyObject *loader, bool in_c) {
    OWNED memo = must(PyObject_GetAttr(loader, names.memo));
    OWNED copy = in_c ? must(PyObject_CallMethodObjArgs(memo, names.copy, NULL)) : NULL;
    write_memo(in_c ? copy : memo);
    OWNED metastack = in_c ? NULL : must(PyObject_GetAttr(loader, names.metastack));
    OWNED stack = in_c ? NULL : must(PyObject_GetAttr(loader, names.stack));
    if (!in_c || insides_stacks(loader, &metastack, &stack)) {
        notation_field("metastack", metastack);
        notation_field("stack", stack);
    }
}

static void run_loader(const char *heading, const Request *request, PyObject *loader_class,
                       PyObject *file_class) {
    bool in_c = loader_class == c_loader;
    OWNED file = must(PyObject_CallFunctionObjArgs(file_class, request->payload, NULL));
    OWNED loader = must(
        PyUnicode_GetLength(request->settings)
            ? PyObject_CallFunctionObjArgs(configured, loader_class, file, request->settings, NULL)
            : PyObject_CallFunctionObjArgs(loader_class, file, NULL));
    if (!in_c) steps_begin(loader);
    begin_reading(heading, request, in_c);
    OWNED value = PyObject_CallMethodObjArgs(loader, names.load, NULL);
    OWNED error = end_reading(request, value);
    if (!in_c) steps_report(error);
    if (error && in_c && file_class == plain_file) write_offset(file, insides_unused(loader));
    if (value) notation_field("value", value);
    if (value || request->effort == EFFORT_EXPLAIN) write_state(loader, in_c);
    notation_reset();
}

static void run_loads(const Request *request) {
    begin_reading("loader _pickle.loads\n", request, true);
    OWNED value = PyObject_CallFunctionObjArgs(loads, request->payload, request->settings, NULL);
    OWNED error = end_reading(request, value);
    if (value) notation_field("value", value);
    notation_reset();
}

static void run_disassembler(const Request *request) {
    OWNED file = must(PyObject_CallFunctionObjArgs(plain_file, request->payload, NULL));
    begin_reading("disassembler pickletools\n", request, false);
    OWNED done = PyObject_CallFunctionObjArgs(disassemble, file, NULL);
    OWNED error = end_reading(request, done);
    if (error) write_offset(file, 0);
}

/* A large value with cycles in it must be gone before the next reader builds its own. */
static void collect_after(const Request *request) {
    if (Py_SIZE(request->payload) > 1 << 20) PyGC_Collect();
}

static void answer(const Request *request) {
    if (request->effort == EFFORT_EXPLAIN) {
        OWNED version = readers_get("VERSION");
        write_line("version cpython ", version);
    }
    run_loader("loader pickle.py\n", request, py_loader, plain_file);
    collect_after(request);
    run_loader("loader _pickle\n", request, c_loader, plain_file);
    if (request->effort < EFFORT_PATHS) return;
    collect_after(request);
    run_loader("loader _pickle+peek\n", request, c_loader, peekable_file);
    collect_after(request);
    if (!Py_SIZE(globals) && !Py_SIZE(persistent)) run_loads(request);
    if (request->effort >= EFFORT_ALL) run_disassembler(request);
}

/* Standard input, read ahead so that the loop knows when it runs dry. */
static struct {
    char bytes[1 << 18];
    size_t next, end;
} input;

static bool input_refill(void) {
    if (!output_flush()) return false;
    memmove(input.bytes, input.bytes + input.next, input.end -= input.next);
    input.next = 0;
    ssize_t got = read(STDIN_FILENO, input.bytes + input.end, sizeof input.bytes - input.end);
    input.end += Py_MAX(got, 0);
    return got > 0;
}

/* "SIZE EFFORT CAP SETTINGS\n", then the payload. False at the end of the input. */
static bool request_read(Request *request) {
    char *newline;
    while (!(newline = memchr(input.bytes + input.next, '\n', input.end - input.next)))
        if (!input_refill()) return false;
    char *rest = input.bytes + input.next;
    size_t size = strtoull(rest, &rest, 10);
    request->effort = (int)strtol(rest, &rest, 10);
    request->cap = strtoull(rest, &rest, 10);
    request->settings = must(PyUnicode_FromStringAndSize(rest, newline - rest));
    request->payload = must(PyBytes_FromStringAndSize(NULL, size));
    input.next = newline + 1 - input.bytes;
    for (char *to = PyBytes_AsString(request->payload); size;) {
        if (input.next == input.end && !input_refill()) return false;
        size_t part = Py_MIN(size, input.end - input.next);
        to = mempcpy(to, input.bytes + input.next, part);
        input.next += part;
        size -= part;
    }
    return true;
}

static long long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static PyObject *no_print(PyObject *Py_UNUSED(self), PyObject *const *Py_UNUSED(arguments),
                          Py_ssize_t Py_UNUSED(count), PyObject *Py_UNUSED(keywords)) {
    Py_RETURN_NONE;
}

static void start(PyObject *module) {
    py_loader = readers_get("PyLoader");
    c_loader = readers_get("CLoader");
    plain_file = readers_get("File");
    peekable_file = readers_get("Peekable");
    configured = readers_get("configured");
    loads = readers_get("loads");
    disassemble = readers_get("disassemble");
    globals = readers_get("GLOBALS");
    persistent = readers_get("PERSISTENT");
    extension_cache = readers_get("EXTENSION_CACHE");
    unsupported = readers_get("Unsupported");
    python_line = readers_get("python_line");
#define INTERN(name) (names.name = must(PyUnicode_InternFromString(#name)))
    INTERN(load), INTERN(tell), INTERN(memo), INTERN(copy), INTERN(stack), INTERN(metastack);
    OWNED prepare = readers_get("prepare");
    OWNED silence = must(PyObject_GetAttrString(module, "no_print"));
    Py_DECREF(must(PyObject_CallFunctionObjArgs(prepare, silence, NULL)));
    notation_start();
    steps_start(py_loader);
    insides_start(c_loader, plain_file);
    allocator_start();
}

static PyObject *serve(PyObject *module, PyObject *Py_UNUSED(arguments)) {
    const char *end = getenv("QUARREL_END");
    if (!end) return PyErr_Format(PyExc_RuntimeError, "quarrel starts this driver itself");
    start(module);
    long long flushed = milliseconds();
    for (Request request; request_read(&request);) {
        answer(&request);
        Py_DECREF(request.payload);
        Py_DECREF(request.settings);
        output_text(end);
        output_text("\n");
        if (milliseconds() - flushed < FLUSH_MILLISECONDS) continue;
        output_flush();
        flushed = milliseconds();
    }
    Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit_quarrel_pickle(void) {
    static PyMethodDef functions[] = {
        {"serve", serve, METH_NOARGS},
        {"no_print", (PyCFunction)(void (*)(void))no_print, METH_FASTCALL | METH_KEYWORDS},
        {0},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "quarrel_pickle", NULL, -1, functions};
    return PyModule_Create(&module);
}
