/* The numbers of the objects that a value's text has met, by address. A large pickle has millions,
 * so this is a plain open-addressed table rather than a dict. */
#include "driver.h"

typedef struct {
    PyObject *object;
    Py_ssize_t number;
} Numbered;

enum { FIRST_CAPACITY = 16 };

static Numbered first_entries[FIRST_CAPACITY], *entries = first_entries;
static size_t capacity = FIRST_CAPACITY, used;
static Py_ssize_t next_number;

static Numbered *entry_for(PyObject *object) {
    /* Neighbours in memory are met one after another, so they get neighbouring entries. */
    uintptr_t address = (uintptr_t)object;
    size_t at = ((address >> 10) * 0x9e3779b97f4a7c15 >> 32) + (address >> 6 & 15);
    while (entries[at &= capacity - 1].object && entries[at].object != object) at++;
    return &entries[at];
}

static void grow(void) {
    Numbered *old = entries;
    size_t old_capacity = capacity;
    if (!(entries = calloc(capacity *= 2, sizeof *entries))) must(PyErr_NoMemory());
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].object) *entry_for(old[i].object) = old[i];
    if (old != first_entries) free(old);
}

void numbering_reset(void) {
    if (entries != first_entries) free(entries);
    if (used) memset(first_entries, 0, sizeof first_entries);
    entries = first_entries;
    capacity = FIRST_CAPACITY;
    used = next_number = 0;
}

/* An object with one reference cannot be met twice, and needs no entry. */
Py_ssize_t numbering_find(PyObject *object) {
    const Numbered *entry = Py_REFCNT(object) > 1 ? entry_for(object) : NULL;
    return entry && entry->object ? entry->number : -1;
}

void numbering_add(PyObject *object) {
    Py_ssize_t number = next_number++;
    if (Py_REFCNT(object) == 1) return;
    if (++used > capacity / 4 * 3) grow();
    *entry_for(object) = (Numbered){object, number};
}
