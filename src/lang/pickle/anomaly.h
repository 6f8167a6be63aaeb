/* The ways in which an opcode can depart from what a pickler writes. They come from the format, and
 * from how numbers and strings are written, and say nothing of any reader. */
#pragma once

#include "lang/pickle/site.h"

typedef enum {
    ANOMALY_NONE,

    /* Spellings of an argument, those least likely to be harmless first. */
    ANOMALY_TRUNCATED,
    ANOMALY_NUL,
    ANOMALY_EMPTY,
    ANOMALY_BASE_PREFIX,
    ANOMALY_LEADING_ZERO,
    ANOMALY_UNDERSCORE,
    ANOMALY_SPACE,
    ANOMALY_PLUS,
    ANOMALY_NO_NUMBER,
    ANOMALY_ESCAPE,
    ANOMALY_NON_ASCII,

    /* Structure. */
    ANOMALY_UNKNOWN_OPCODE,
    ANOMALY_MISSING_STOP,
    ANOMALY_MISSING_MARK,
    ANOMALY_MARK_AS_OPERAND,
    ANOMALY_MISSING_OPERAND,
    ANOMALY_ODD_ITEMS,
    ANOMALY_MISSING_CLASS,
    ANOMALY_FRAME_PARTED, /* these four are in the order of Framing */
    ANOMALY_FRAME_SPLIT,
    ANOMALY_FRAME_NESTED,
    ANOMALY_FRAME_OVERLONG,
    ANOMALY_FRAME_ANY,

    /* What only loading shows. */
    ANOMALY_EMPTY_BATCH,
    ANOMALY_UNDECODABLE,
    ANOMALY_UNPARSABLE,
    ANOMALY_WRONG_TYPES,
} Anomaly;

enum { ANOMALY_EXAMPLES = 3 };

typedef struct {
    const char *tag;     /* for keys; changing one changes ids */
    const char *phrase;  /* for titles */
    const char *subject; /* if it is the same check at every opcode, stands for the opcode */
    Slice examples[ANOMALY_EXAMPLES]; /* a spelling's are arguments, and a frame's are payloads */
} AnomalyKind;

extern const AnomalyKind anomalies[];

static inline bool anomaly_is_spelling(Anomaly anomaly) {
    return anomaly >= ANOMALY_TRUNCATED && anomaly <= ANOMALY_NON_ASCII;
}

/* Whether it can be seen without loading anything. */
static inline bool anomaly_is_static(Anomaly anomaly) {
    return anomaly && anomaly < ANOMALY_EMPTY_BATCH;
}

/* Bit n is set if the argument has spelling n. */
uint32_t anomaly_spellings(const Site *site);

/* The first of those. */
Anomaly anomaly_of_spelling(const Site *site);

Anomaly anomaly_of_stack(const Site *site);
Anomaly anomaly_of_framing(const Site *site);

/* Where nothing better is known: the first opcode with an odd spelling, else the last before STOP.
 */
Site anomaly_likeliest_site(const GString *payload);
