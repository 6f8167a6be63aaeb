/* Writes a value so that two are equal exactly when their texts are: types, order, sharing and
 * cycles included. Containers are numbered as they are met, and one met again is written as its
 * number. quarrel_adapter/notation.py writes the same notation. */
#include "driver.h"

enum { STRING_MAX = 1024, FIELD_MAX = 65536, DEPTH_MAX = 100, SET_DEPTH_MAX = 4, ERROR_MAX = 200 };

static PyObject *contents, *new_digest, *plain;

static PyObject *kept;     /* temporaries, whose addresses must not be used again */
static PyObject *deferred; /* too deep to recurse into */
static PyObject *digests;  /* of long strings, by address */

static struct {
    size_t start;
    PyObject *digest; /* of what has been taken out of a long field */
} field;

void notation_start(void) {
    contents = readers_get("contents");
    new_digest = readers_get("digest");
    plain = readers_get("PLAIN");
    kept = must(PyList_New(0));
    deferred = must(PyList_New(0));
    digests = must(PyDict_New());
}

void notation_reset(void) {
    numbering_reset();
    list_clear(kept);
    if (PyDict_Size(digests)) PyDict_Clear(digests);
}

static void write_str(PyObject *text) {
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &size);
    output_bytes(bytes, size);
}

static void write_name(PyTypeObject *type) {
    OWNED name = must(PyType_GetName(type));
    write_str(name);
}

static void digest_add(PyObject *digest, const char *bytes, size_t size) {
    OWNED view = must(PyMemoryView_FromMemory((char *)bytes, size, PyBUF_READ));
    Py_DECREF(must(PyObject_CallMethod(digest, "update", "O", view)));
}

static void write_digest(PyObject *digest) {
    OWNED digits = must(PyObject_CallMethod(digest, "hexdigest", NULL));
    output_text("sha256:");
    write_str(digits);
}

/* A pickle can fetch one long string any number of times, so each is hashed once. */
static void write_abridged(PyObject *owner, const char *bytes, size_t size) {
    OWNED address = must(PyLong_FromVoidPtr(owner));
    OWNED digest = Py_XNewRef(PyDict_GetItem(digests, address));
    if (!digest) {
        digest = must(PyObject_CallNoArgs(new_digest));
        digest_add(digest, bytes, size);
        PyDict_SetItem(digests, address, digest);
    }
    write_digest(digest);
}

static void write_quoted(const char *opening, PyObject *owner, const char *bytes, size_t size) {
    output_text(opening);
    if (size <= STRING_MAX)
        output_escaped(bytes, size);
    else
        write_abridged(owner, bytes, size);
    output_text("\"");
}

/* `*holder` owns the bytes if the text has surrogates. */
static const char *utf8_of(PyObject *text, Py_ssize_t *size, PyObject **holder) {
    const char *bytes = PyUnicode_AsUTF8AndSize(text, size);
    if (bytes) return bytes;
    PyErr_Clear();
    *holder = must(PyUnicode_AsEncodedString(text, "utf-8", "surrogatepass"));
    *size = Py_SIZE(*holder);
    return PyBytes_AsString(*holder);
}

static void write_text(PyObject *text) {
    OWNED holder = NULL;
    Py_ssize_t size;
    const char *bytes = utf8_of(text, &size, &holder);
    write_quoted("\"", text, bytes, size);
}

static void write_integer(PyObject *integer) {
    int overflow;
    long long small = PyLong_AsLongLongAndOverflow(integer, &overflow);
    OWNED digits = overflow ? must(PyNumber_ToBase(integer, 16)) : NULL;
    if (digits)
        write_str(digits);
    else
        output_number(small);
}

static void write_real(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    output_text(isnan(real) ? "nan" : "f");
    if (!isnan(real)) output_hex(bits, 16);
}

/* False if the value has an identity. */
static bool write_atom(PyObject *value) {
    PyTypeObject *type = Py_TYPE(value);
    if (value == Py_None)
        output_text("None");
    else if (type == &PyBool_Type)
        output_text(value == Py_True ? "True" : "False");
    else if (type == &PyLong_Type)
        write_integer(value);
    else if (type == &PyUnicode_Type)
        write_text(value);
    else if (type == &PyFloat_Type)
        write_real(PyFloat_AsDouble(value));
    else if (type == &PyBytes_Type)
        write_quoted("b\"", value, PyBytes_AsString(value), Py_SIZE(value));
    else if (type == &PyTuple_Type && !Py_SIZE(value))
        output_text("()");
    else if (type == &PyList_Type || type == &PyDict_Type || !PyType_Check(value))
        return false;
    else
        output_text("class:"), write_name((PyTypeObject *)value);
    return true;
}

static int compare_texts(const void *a, const void *b, void *texts) {
    return strcmp((char *)texts + *(const size_t *)a, (char *)texts + *(const size_t *)b);
}

/* A set has no order to number its members in, so they are written without identity, and sorted. */
static void write_member(PyObject *value, unsigned depth) {
    if (write_atom(value)) return;
    bool ordered = PyTuple_CheckExact(value);
    if (!ordered || depth == SET_DEPTH_MAX) write_name(Py_TYPE(value));
    if (!(ordered || PyAnySet_CheckExact(value)) || depth == SET_DEPTH_MAX) return;
    OWNED members = must(PySequence_Tuple(value));
    size_t count = Py_SIZE(members), start = output.size;
    OWNED table = must(PyBytes_FromStringAndSize(NULL, count * sizeof(size_t)));
    size_t *places = (size_t *)PyBytes_AsString(table);
    for (size_t i = 0; i < count; i++) {
        places[i] = output.size - start;
        write_member(PyTuple_GetItem(members, i), depth + 1);
        output_bytes("", 1);
    }
    OWNED holder = must(PyBytes_FromStringAndSize(output.bytes + start, output.size - start));
    char *texts = PyBytes_AsString(holder);
    output.size = start;
    if (!ordered) qsort_r(places, count, sizeof *places, compare_texts, texts);
    output_text(ordered ? "(" : "{");
    for (size_t i = 0; i < count; i++) {
        if (i) output_text(", ");
        output_text(texts + places[i]);
    }
    output_text(ordered ? ")" : "}");
}

/* Moves what a long field has so far into its digest. */
static void drain_field(void) {
    if (!field.digest) field.digest = must(PyObject_CallNoArgs(new_digest));
    digest_add(field.digest, output.bytes + field.start, output.size - field.start);
    output.size = field.start;
}

static void write_value(PyObject *value, unsigned depth);

static void write_sequence(PyObject *sequence, unsigned depth) {
    bool list = PyList_CheckExact(sequence);
    output_text(list ? "[" : "(");
    for (Py_ssize_t i = 0; i < Py_SIZE(sequence); i++) {
        if (i) output_text(", ");
        write_value(list ? PyList_GetItem(sequence, i) : PyTuple_GetItem(sequence, i), depth);
    }
    output_text(list ? "]" : ")");
}

static void write_dict(PyObject *dict, unsigned depth) {
    PyObject *key, *value;
    output_text("{");
    for (Py_ssize_t at = 0, i = 0; PyDict_Next(dict, &at, &key, &value); i++) {
        if (i) output_text(", ");
        write_value(key, depth);
        output_text(": ");
        write_value(value, depth);
    }
    output_text("}");
}

/* Most instances are Plain, and have nothing but attributes. */
static PyObject *parts_of(PyObject *instance) {
    if (!Py_IS_TYPE(instance, (PyTypeObject *)plain))
        return must(PyObject_CallFunctionObjArgs(contents, instance, NULL));
    OWNED attributes = must(PyObject_GenericGetDict(instance, NULL));
    return must(PyTuple_Pack(PyDict_Size(attributes) > 0, attributes));
}

static void write_instance(PyObject *instance, unsigned depth) {
    OWNED parts = parts_of(instance);
    PyList_Append(kept, parts);
    write_name(Py_TYPE(instance));
    write_sequence(parts, depth);
}

static void write_value(PyObject *value, unsigned depth) {
    if (output.size - field.start > FIELD_MAX) drain_field();
    if (write_atom(value)) return;
    Py_ssize_t number = numbering_find(value);
    if (number >= 0) {
        output_text("@");
        output_number(number);
        return;
    }
    if (depth == DEPTH_MAX) {
        PyList_Append(deferred, value);
        output_text("...");
        return;
    }
    numbering_add(value);
    if (PyList_CheckExact(value) || PyTuple_CheckExact(value))
        write_sequence(value, depth + 1);
    else if (PyDict_CheckExact(value))
        write_dict(value, depth + 1);
    else if (PyAnySet_CheckExact(value))
        write_member(value, 0);
    else if (PyByteArray_CheckExact(value))
        write_quoted("bytearray\"", value, PyByteArray_AsString(value), PyByteArray_Size(value));
    else
        write_instance(value, depth + 1);
}

void notation_field(const char *name, PyObject *value) {
    output_text(name);
    output_text(" ");
    field.start = output.size;
    write_value(value, 0);
    for (Py_ssize_t i = 0; i < Py_SIZE(deferred); i++) {
        output_text(" & ");
        write_value(PyList_GetItem(deferred, i), 0);
    }
    list_clear(deferred);
    if (field.digest || output.size - field.start > FIELD_MAX) {
        drain_field();
        write_digest(field.digest);
        Py_CLEAR(field.digest);
    }
    output_text("\n");
}

void notation_error(const char *name, PyObject *error) {
    OWNED message = PyObject_Str(error);
    OWNED holder = NULL;
    Py_ssize_t size = 0;
    if (!message) PyErr_Clear(); /* a KeyError for an integer that is too long to print */
    const char *bytes = message ? utf8_of(message, &size, &holder) : "";
    output_text(name);
    output_text(" ");
    write_name(Py_TYPE(error));
    output_text(": ");
    output_escaped(bytes, Py_MIN(size, ERROR_MAX));
    output_text("\n");
}
