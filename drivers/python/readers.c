/* Gives a payload to each of the interpreter's readers, and writes what each made of it. */
#include "driver.h"

#include "lang/pickle/effort.h"
#include "lang/pickle/opcodes.h"

enum { TRACED_SIZE_MAX = 16384, BULKY_SIZE = 65536 };

/* From readers.py. */
static PyObject *py_loader, *c_loader, *plain_file, *peekable_file, *configured, *loads, *load_each,
    *disassemble, *globals, *persistent, *extension_cache, *unsupported, *python_line;

static struct { PyObject *load, *tell, *memo, *copy, *stack, *metastack; } names;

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

static void begin_reading(const char *heading, const Request *request, bool traced) {
    output_text(heading);
    list_clear(globals);
    list_clear(persistent);
    if (PyDict_Size(extension_cache)) PyDict_Clear(extension_cache);
    allocator_begin(request->cap, traced);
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
    if (error && request->effort & EFFORT_EXPLAIN) {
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

static Py_ssize_t position_in(PyObject *file) {
    OWNED position = must(PyObject_CallMethodObjArgs(file, names.tell, NULL));
    return PyLong_AsSsize_t(position);
}

static void write_offset(Py_ssize_t read, Py_ssize_t unused) {
    if (unused >= 0) write_count("offset ", read - unused);
}

static bool is_sorted(PyObject *memo) {
    PyObject *key, *previous = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(memo, &at, &key, NULL); previous = key)
        if (previous && PyObject_RichCompareBool(previous, key, Py_GT)) return false;
    return true;
}

/* pickle.py's memo is in the order of the stores, and the C loader's in that of the keys. */
static void write_memo(PyObject *memo) {
    if (!memo || !PyDict_Size(memo)) {
        output_text("memo {}\n");
        return;
    }
    OWNED sorted = is_sorted(memo) ? NULL : must(PyDict_New());
    if (sorted) {
        OWNED items = must(PyDict_Items(memo));
        PyList_Sort(items);
        PyDict_MergeFromSeq2(sorted, items, true);
    }
    notation_field("memo", sorted ? sorted : memo);
}

/* By opcode, unless a frame may make the loader see other ones. */
static bool may_store(PyObject *payload) {
    const char *bytes = PyBytes_AsString(payload);
    for (Instruction in = {0}; instruction_next(&in, bytes, Py_SIZE(payload));)
        if (in.opcode->meaning == AS_PUT || in.code == OP_FRAME) return true;
    return false;
}

/* An empty part of the state is not an object, and takes no number. */
static void write_part(const char *name, const char *empty_line, PyObject *part) {
    if (part && Py_SIZE(part))
        notation_field(name, part);
    else
        output_text(empty_line);
}

static void write_stacks(PyObject *metastack, PyObject *stack) {
    write_part("metastack", "metastack []\n", metastack);
    write_part("stack", "stack []\n", stack);
}

/* After an error the stacks differ by the order of pops, so only a report has a use for them. */
static bool wants_stacks(const Request *request, PyObject *value) {
    return value || request->effort & EFFORT_EXPLAIN;
}

static void write_py_stacks(PyObject *loader) {
    OWNED metastack = must(PyObject_GetAttr(loader, names.metastack));
    OWNED stack = must(PyObject_GetAttr(loader, names.stack));
    write_stacks(metastack, stack);
}

static void write_c_memo(PyObject *loader, bool stores) {
    OWNED proxy = stores ? must(PyObject_GetAttr(loader, names.memo)) : NULL;
    OWNED memo = proxy ? must(PyObject_CallMethodObjArgs(proxy, names.copy, NULL)) : NULL;
    write_memo(memo);
}

static void write_c_stacks(PyObject *loader) {
    OWNED metastack = NULL;
    OWNED stack = NULL;
    if (insides_stacks(loader, &metastack, &stack)) write_stacks(metastack, stack);
}

static PyObject *new_loader(const Request *request, PyObject *loader_class, PyObject *file) {
    if (!request->settings) return must(PyObject_CallFunctionObjArgs(loader_class, file, NULL));
    return must(
        PyObject_CallFunctionObjArgs(configured, loader_class, file, request->settings, NULL));
}

/* What the quick path uses again for every payload. load() starts afresh but for the memo. */
static struct {
    PyObject *file, *refill, *py_loader;
    PyObject *c_loader;     /* if the last one was left with no memo and no input */
    PyObject *peeking_file; /* the same file, with `peek_once` */
    PyObject *unpeeked;
} reused;

/* Handing the C loader the whole payload saves it a call or two for each opcode. */
static PyObject *peek_once(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(size)) {
    PyObject *payload = reused.unpeeked;
    reused.unpeeked = NULL;
    return payload ? Py_NewRef(payload) : PyBytes_FromStringAndSize("", 0);
}

static void reused_start(void) {
    static PyMethodDef peeker = {"peek", peek_once, METH_O};
    OWNED with_peek = readers_get("with_peek");
    OWNED peek = must(PyCFunction_New(&peeker, NULL));
    reused.file = must(PyObject_CallNoArgs(plain_file));
    reused.refill = must(PyObject_GetAttrString(reused.file, "__init__"));
    reused.py_loader = must(PyObject_CallFunctionObjArgs(py_loader, reused.file, NULL));
    reused.peeking_file = must(PyObject_CallFunctionObjArgs(with_peek, reused.file, peek, NULL));
}

/* Without a class, the reused file. */
static PyObject *open_payload(const Request *request, PyObject *file_class) {
    if (file_class) return must(PyObject_CallFunctionObjArgs(file_class, request->payload, NULL));
    Py_DECREF(must(PyObject_CallFunctionObjArgs(reused.refill, request->payload, NULL)));
    reused.unpeeked = request->payload;
    return Py_NewRef(reused.peeking_file);
}

/* These return whether the reader accepts. */
static bool run_py_loader(const Request *request) {
    bool fresh = request->settings || request->effort & EFFORT_ISOLATE;
    OWNED file = open_payload(request, fresh ? plain_file : NULL);
    OWNED loader = fresh ? new_loader(request, py_loader, file) : Py_NewRef(reused.py_loader);
    steps_begin(loader, !(request->effort & EFFORT_ISOLATE));
    begin_reading("loader pickle.py\n", request, false);
    OWNED value = PyObject_CallMethodObjArgs(loader, names.load, NULL);
    OWNED error = end_reading(request, value);
    OWNED memo = must(PyObject_GetAttr(loader, names.memo));
    steps_report(error);
    if (value) notation_field("value", value);
    write_memo(memo);
    if (wants_stacks(request, value)) write_py_stacks(loader);
    notation_reset();
    PyDict_Clear(memo);
    return value;
}

/* The C loader's ways to get its input. The quick one is the reused file, under the plain name. */
typedef enum { PATH_QUICK, PATH_PLAIN, PATH_PEEK, PATH_LOADS } Path;

static bool run_c_loader(const Request *request, Path path, bool traced) {
    PyObject *file_class = path == PATH_PEEK    ? peekable_file
                           : path == PATH_PLAIN ? plain_file
                                                : NULL;
    OWNED file = open_payload(request, file_class);
    bool reuses = path == PATH_QUICK && !request->settings;
    OWNED loader =
        reuses && reused.c_loader ? reused.c_loader : new_loader(request, c_loader, file);
    if (reuses) reused.c_loader = NULL;
    begin_reading(path == PATH_PEEK ? "loader _pickle+peek\n" : "loader _pickle\n", request,
                  traced);
    OWNED value = PyObject_CallMethodObjArgs(loader, names.load, NULL);
    OWNED error = end_reading(request, value);
    if (error && path != PATH_PEEK)
        write_offset(file_class ? position_in(file) : Py_SIZE(request->payload),
                     insides_unused(loader));
    if (value) notation_field("value", value);
    bool stores = may_store(request->payload);
    write_c_memo(loader, stores);
    if (wants_stacks(request, value)) write_c_stacks(loader);
    if (reuses && value && !stores && !insides_unused(loader)) reused.c_loader = Py_NewRef(loader);
    notation_reset();
    return value;
}

static bool run_loads(const Request *request, bool traced) {
    begin_reading("loader _pickle.loads\n", request, traced);
    OWNED value = PyObject_CallFunctionObjArgs(loads, request->payload, request->settings, NULL);
    Py_XDECREF(end_reading(request, value));
    if (value) notation_field("value", value);
    notation_reset();
    return value;
}

static bool take_path(const Request *request, Path path, bool traced) {
    return path == PATH_LOADS ? run_loads(request, traced) : run_c_loader(request, path, traced);
}

/* Tracing is slow, so it waits until there is an error to explain. */
static bool run_path(const Request *request, Path path) {
    size_t start = output.size;
    bool accepts = take_path(request, path, false);
    if (accepts || !(request->effort & EFFORT_EXPLAIN) ||
        Py_SIZE(request->payload) > TRACED_SIZE_MAX)
        return accepts;
    output.size = start;
    return take_path(request, path, true);
}

static void run_sequence(const Request *request) {
    begin_reading("sequence each load\n", request, false);
    OWNED done = PyObject_CallFunctionObjArgs(load_each, request->payload, request->settings, NULL);
    Py_XDECREF(end_reading(request, done));
}

static void run_disassembler(const Request *request) {
    OWNED file = open_payload(request, plain_file);
    begin_reading("disassembler pickletools\n", request, false);
    OWNED done = PyObject_CallFunctionObjArgs(disassemble, file, NULL);
    OWNED error = end_reading(request, done);
    if (error) write_offset(position_in(file), 0);
}

static bool is_bulky(const Request *request) {
    return Py_SIZE(request->payload) > BULKY_SIZE;
}

/* While a large value grows, the collector would only walk it again and again. But if it has
 * cycles, it must be gone before the next reader builds its own. */
static void collect_after(const Request *request) {
    if (!is_bulky(request)) return;
    PyGC_Enable();
    PyGC_Collect();
    PyGC_Disable();
}

void readers_answer(const Request *request) {
    if (request->effort & EFFORT_EXPLAIN) {
        OWNED version = readers_get("VERSION");
        write_line("version cpython ", version);
    }
    if (is_bulky(request)) PyGC_Disable();
    bool py_accepts = run_py_loader(request);
    collect_after(request);
    bool all_paths = request->effort & EFFORT_PATHS;
    bool c_accepts = run_path(request, all_paths ? PATH_PLAIN : PATH_QUICK);
    if (all_paths) {
        collect_after(request);
        run_path(request, PATH_PEEK);
        collect_after(request);
        if (!Py_SIZE(globals) && !Py_SIZE(persistent)) run_path(request, PATH_LOADS);
    }
    /* A difference between the loaders outranks whatever pickletools might add. */
    if (request->effort & EFFORT_DISASSEMBLE &&
        (py_accepts == c_accepts || request->effort & EFFORT_EXPLAIN))
        run_disassembler(request);
    if (request->effort & EFFORT_FOLLOW) run_sequence(request);
    PyGC_Enable();
}

static PyObject *no_print(PyObject *Py_UNUSED(self), PyObject *const *Py_UNUSED(arguments),
                          Py_ssize_t Py_UNUSED(count), PyObject *Py_UNUSED(keywords)) {
    Py_RETURN_NONE;
}

void readers_start(void) {
    static PyMethodDef print = {"print", (PyCFunction)(void (*)(void))no_print,
                                METH_FASTCALL | METH_KEYWORDS};
    py_loader = readers_get("PyLoader");
    c_loader = readers_get("CLoader");
    plain_file = readers_get("File");
    peekable_file = readers_get("Peekable");
    configured = readers_get("configured");
    loads = readers_get("loads");
    load_each = readers_get("load_each");
    disassemble = readers_get("disassemble");
    globals = readers_get("GLOBALS");
    persistent = readers_get("PERSISTENT");
    extension_cache = readers_get("EXTENSION_CACHE");
    unsupported = readers_get("Unsupported");
    python_line = readers_get("python_line");
#define INTERN(name) (names.name = must(PyUnicode_InternFromString(#name)))
    INTERN(load), INTERN(tell), INTERN(memo), INTERN(copy), INTERN(stack), INTERN(metastack);
    OWNED prepare = readers_get("prepare");
    Py_DECREF(must(PyObject_CallFunction(prepare, "N", PyCFunction_New(&print, NULL))));
    notation_start();
    steps_start(py_loader);
    reused_start();
    insides_start(c_loader, plain_file);
    allocator_start();
}
