/* Stack frames, as sanitizers, valgrind and gdb print them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Generated code has neither a function nor a module. */
typedef struct {
    char *function; /* without its parameters */
    char *file;
    char *module; /* the path of the program or library */
    guint64 pc;
    bool is_inlined; /* known only of a frame that was looked up by its address */
    guint64 offset;  /* the address in `module` as it was linked */
} Frame;

/* The Frames of the first stack in `text`, innermost first. */
GArray *frame_read_stack(const char *text);

/* "js::Vector<T>::append", "js+0x1f4507" or "??". */
char *frame_label(const Frame *frame);

/* "js::Vector::append" for "bool js::Vector<T>::append(T&&) const". */
char *frame_short_name(const char *declaration);

/* "js::Vector<T>::append" for "js::Vector<T>::append(T&&) const". */
char *frame_without_parameters(const char *declaration);
