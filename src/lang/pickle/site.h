/* An opcode in its place in a payload, and what is unusual about it there. */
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
    const char *shuffled_by; /* the last opcode before it that took from the stack; may be NULL */
    size_t marks;            /* on the stack before it */
    size_t items, under;     /* on the stack above the top mark; between that one and the next */
} Site;

/* Where a reader that rejects the payload stopped, as far as it says. */
Site site_of_failure(const GString *payload, const Reading *reading);

/* The first opcode whose framing is unsound. */
Site site_of_bad_framing(const GString *payload);

/* In a reduced payload, the opcode most likely to be at fault: the first with an odd spelling, or
 * else the last before STOP that has all of `flags`. */
Site site_of_suspect(const GString *payload, unsigned flags);

/* "a leading space", and so on; NULL if nothing is odd. Of several, the one least likely to be
 * harmless. */
const char *site_spelling(const Site *site);
