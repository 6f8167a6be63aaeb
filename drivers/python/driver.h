/* The module that serves quarrel's requests inside an unpatched CPython. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void reference_drop(PyObject **reference) {
    Py_XDECREF(*reference);
}

/* A reference that is dropped at the end of its scope. */
#define OWNED __attribute__((cleanup(reference_drop))) PyObject *

static inline void list_clear(PyObject *list) {
    if (Py_SIZE(list)) PyList_SetSlice(list, 0, PY_SSIZE_T_MAX, NULL);
}

/* For the driver's own calls, which fail only if it is broken or out of memory: ends the process
 * with a traceback. */
PyObject *must(PyObject *result);

/* A new reference to something in readers.py. */
PyObject *readers_get(const char *name);

/* readers.c */

typedef struct {
    PyObject *payload;
    PyObject *settings; /* NULL if there are none */
    int effort;
    size_t cap;
} Request;

void readers_start(void);
void readers_answer(const Request *request);

/* output.c: replies that have not been sent yet. */

typedef struct {
    char *bytes;
    size_t size, capacity;
} Output;

extern Output output;

void output_grow(size_t more);
void output_number(long long number);
void output_hex(uint64_t bits, unsigned digits);
void output_escaped(const char *bytes, size_t size);
bool output_flush(void);

static inline void output_bytes(const char *bytes, size_t size) {
    if (size > output.capacity - output.size) output_grow(size);
    memcpy(output.bytes + output.size, bytes, size);
    output.size += size;
}

static inline void output_text(const char *text) {
    output_bytes(text, strlen(text));
}

/* numbering.c: tells an object that was met before from a new one. */

void numbering_reset(void);
void numbering_add(PyObject *object);
Py_ssize_t numbering_find(PyObject *object); /* -1 for a new one */

/* notation.c: values in their canonical form. */

void notation_start(void);

/* Forgets the objects met so far, so that numbering starts again. */
void notation_reset(void);

/* Writes the line "NAME VALUE". */
void notation_field(const char *name, PyObject *value);

/* Writes the line "NAME TYPE: MESSAGE". */
void notation_error(const char *name, PyObject *error);

/* steps.c: follows pickle.py from opcode to opcode. */

void steps_start(PyObject *loader_class);
void steps_begin(PyObject *loader, bool feedback);

/* Writes the line "completed" and, with feedback, the line "reached" for what this process had
 * not reached before. `error` is NULL if the load succeeded. */
void steps_report(PyObject *error);

/* insides.c: what the C loader keeps to itself. */

void insides_start(PyObject *loader_class, PyObject *file_class);

/* New lists, laid out as pickle.py's are, or NULL for empty ones. False if this build's layout was
 * not recognized. */
bool insides_stacks(PyObject *loader, PyObject **metastack, PyObject **stack);

/* How many bytes the loader has read from its file but not used; -1 if that is unknown. */
Py_ssize_t insides_unused(PyObject *loader);

/* allocator.c: refuses huge allocations, and remembers where errors were made. */

void allocator_start(void);

/* Refuses single allocations over `cap` bytes until allocator_end. */
void allocator_begin(size_t cap, bool tracing);

/* The size of the allocation that was refused, or 0. */
size_t allocator_end(void);

/* After a traced load, writes the lines "site ADDRESS..." and "binary FILE": the calls that made
 * the error, as far as they are in the file that holds `code`. */
void allocator_report_site(PyObject *error, void *code);
