/* An opcode in its place in a payload: its frame, and the stack before it. */
#pragma once

#include "lang/pickle/opcodes.h"
#include "lang/pickle/reading.h"

typedef enum {
    FRAMING_SOUND,
    FRAMING_PARTED, /* a frame ends between an opcode and its argument, or between its parts */
    FRAMING_SPLIT,  /* a frame ends within an argument */
    FRAMING_NESTED,
    FRAMING_OVERLONG,
} Framing;

typedef struct {
    Instruction in; /* its `opcode` is NULL if the place is unknown */
    const char *data;
    Framing framing;
    size_t marks;        /* on the stack before it */
    size_t items, under; /* on the stack above the top mark; between that one and the next */
} Site;

/* Where a reader that rejects the payload stopped, as far as it says. */
Site site_of_failure(const GString *payload, const Reading *reading);

/* The first opcode whose framing is unsound. */
Site site_of_bad_framing(const GString *payload);

/* Opcodes up to the first STOP, that one included. */
size_t site_count(const GString *payload);

Site site_at(const GString *payload, size_t index);

/* The opcodes before that one, made into a pickle whose value holds all that is on the stack. */
GString *site_cut_before(const GString *payload, size_t index);
