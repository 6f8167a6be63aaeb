/* Hooks on Python's allocators. They refuse huge requests, at no cost and with no limit on address
 * space, which sanitized builds cannot live with. For a report they also keep the C stacks of the
 * latest allocations: one of those made the error, and so shows where it was raised. */
#include "driver.h"

#include <execinfo.h>
#include <link.h>
#include <malloc.h>

/* Public and unchanged since Python 3.5, but outside the stable ABI's headers. */
typedef struct {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block);
} Allocator;
enum { DOMAIN_RAW, DOMAIN_MEMORY, DOMAIN_OBJECT, DOMAINS };
PyAPI_FUNC(void) PyMem_GetAllocator(int domain, Allocator *allocator);
PyAPI_FUNC(void) PyMem_SetAllocator(int domain, Allocator *allocator);

enum { TRACES = 64, FRAMES_MAX = 24, HEADER_MAX = 64 };

typedef struct {
    char *block; /* NULL for a refusal */
    size_t size;
    void *frames[FRAMES_MAX];
    int frame_count;
} Trace;

static Allocator originals[DOMAINS];
static bool hooks_all; /* large objects do not pass through the raw allocator, as under ASan */
static bool tracing;
static size_t cap = SIZE_MAX, refused, trace_count;
static Trace traces[TRACES];

static bool allowed(size_t size) {
    if (size > cap) refused = size;
    return size <= cap;
}

static void *traced(void *block, size_t size) {
    if (!tracing) return block;
    Trace *trace = &traces[trace_count++ % TRACES];
    *trace = (Trace){block, size};
    trace->frame_count = backtrace(trace->frames, FRAMES_MAX);
    return block;
}

static void *hook_malloc(void *context, size_t size) {
    const Allocator *next = context;
    return traced(allowed(size) ? next->malloc(next->context, size) : NULL, size);
}

static void *hook_calloc(void *context, size_t count, size_t size) {
    const Allocator *next = context;
    size_t total = count * size;
    return traced(allowed(total) ? next->calloc(next->context, count, size) : NULL, total);
}

static void *hook_realloc(void *context, void *block, size_t size) {
    const Allocator *next = context;
    return traced(allowed(size) ? next->realloc(next->context, block, size) : NULL, size);
}

static void hook_free(void *context, void *block) {
    const Allocator *next = context;
    next->free(next->context, block);
}

static void set_hook(int domain, bool on) {
    Allocator hook = {&originals[domain], hook_malloc, hook_calloc, hook_realloc, hook_free};
    PyMem_SetAllocator(domain, on ? &hook : &originals[domain]);
}

void allocator_start(void) {
    /* Blocks of a megabyte come and go all the time; fresh pages for each would cost more. */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    for (int domain = 0; domain < DOMAINS; domain++) PyMem_GetAllocator(domain, &originals[domain]);
    set_hook(DOMAIN_RAW, true);
    allocator_begin(1024, false);
    PyMem_Free(PyMem_Malloc(4096));
    hooks_all = !allocator_end();
    set_hook(DOMAIN_MEMORY, hooks_all);
    set_hook(DOMAIN_OBJECT, hooks_all);
}

void allocator_begin(size_t new_cap, bool trace) {
    cap = new_cap;
    refused = trace_count = 0;
    if ((tracing = trace)) set_hook(DOMAIN_OBJECT, true);
}

size_t allocator_end(void) {
    if (tracing) set_hook(DOMAIN_OBJECT, hooks_all);
    tracing = false;
    cap = SIZE_MAX;
    return refused;
}

/* The latest allocation that holds `object`, or the latest refusal for NULL. */
static const Trace *trace_of(const void *object) {
    for (size_t back = 1; back <= Py_MIN(trace_count, (size_t)TRACES); back++) {
        const Trace *trace = &traces[(trace_count - back) % TRACES];
        size_t offset = (uintptr_t)object - (uintptr_t)trace->block;
        if (offset < Py_MIN(trace->size, (size_t)HEADER_MAX)) return trace;
    }
    return NULL;
}

/* The loaded segment that holds an address. */
typedef struct {
    uintptr_t address, start, size, file_start;
    const char *file;
} DataSegment;

static int find_segment(struct dl_phdr_info *file, size_t Py_UNUSED(size), void *context) {
    DataSegment *segment = context;
    for (const ElfW(Phdr) *it = file->dlpi_phdr; it < file->dlpi_phdr + file->dlpi_phnum; it++) {
        uintptr_t start = file->dlpi_addr + it->p_vaddr;
        if (it->p_type != PT_LOAD || segment->address - start >= it->p_memsz) continue;
        *segment =
            (DataSegment){segment->address, start, it->p_memsz, file->dlpi_addr, file->dlpi_name};
        return true;
    }
    return false;
}

/* Python 3.11 makes the exception itself only when it is caught, but its message at once. */
void allocator_report_site(PyObject *error, void *code) {
    OWNED arguments = must(PyObject_GetAttrString(error, "args"));
    PyObject *message = Py_SIZE(arguments) ? PyTuple_GetItem(arguments, 0) : error;
    const Trace *trace = trace_of(refused ? NULL : message);
    if (!trace) trace = trace_of(error);
    DataSegment segment = {(uintptr_t)code};
    if (!trace || !dl_iterate_phdr(find_segment, &segment)) return;
    output_text("site");
    for (int i = 0; i < trace->frame_count; i++) {
        uintptr_t call = (uintptr_t)trace->frames[i] - 1;
        if (call - segment.start >= segment.size) continue;
        output_text(" ");
        output_hex(call - segment.file_start, 8);
    }
    output_text("\nbinary ");
    output_text(*segment.file ? segment.file : program_invocation_name);
    output_text("\n");
}
