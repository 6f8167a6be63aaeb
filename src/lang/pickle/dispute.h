/* Of all the ways in which the readers of a payload differ, the one that matters most. */
#pragma once

#include "lang/pickle/reading.h"

typedef enum {
    DISPUTE_NONE,
    DISPUTE_VALUE,      /* both accept, with different results, memos or stacks */
    DISPUTE_CALLS,      /* different globals or persistent ids */
    DISPUTE_ACCEPTANCE, /* `first` accepts and `second` rejects */
    DISPUTE_MEMORY,     /* `first` ran out of memory; there is no `second` */
    DISPUTE_INTERNAL,   /* `first` raised SystemError; there is no `second` */
    DISPUTE_SCAN,       /* `second` misses a global that `first` asks for, or rejects in vain */
} DisputeKind;

typedef struct {
    DisputeKind kind;
    const Reading *first, *second;
    const Readings *all; /* only for DISPUTE_SCAN */
} Dispute;

/* Loaders in one process come first, then those of different processes, then the other readers. */
Dispute dispute_find(const Readings *readings, const GString *payload, bool adapters_only);

/* The results are equal, and only what is left in the loaders differs. */
static inline bool dispute_is_over_state(const Dispute *dispute) {
    return dispute->kind == DISPUTE_VALUE &&
           slice_equal(dispute->first->fields[FIELD_VALUE], dispute->second->fields[FIELD_VALUE]);
}
