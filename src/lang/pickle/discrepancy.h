/* Of all the ways in which the readers of a payload differ, the one that matters most. */
#pragma once

#include "lang/pickle/reading.h"

typedef enum {
    DISCREPANCY_NONE,
    DISCREPANCY_VALUE,      /* both accept, with different results, memos or stacks */
    DISCREPANCY_CALLS,      /* different globals or persistent ids */
    DISCREPANCY_ACCEPTANCE, /* `first` accepts and `second` rejects */
    DISCREPANCY_MEMORY,     /* `first` ran out of memory; there is no `second` */
    DISCREPANCY_INTERNAL,   /* `first` raised SystemError; there is no `second` */
    DISCREPANCY_SCAN,       /* `second` misses a global that `first` asks for, or rejects in vain */
} DiscrepancyKind;

typedef struct {
    DiscrepancyKind kind;
    const Reading *first, *second;
    const Readings *all; /* only for DISCREPANCY_SCAN */
} Discrepancy;

/* Loaders in one process come first, then those of different processes, then the other readers. */
Discrepancy discrepancy_find(const Readings *readings, const GString *payload, bool adapters_only);

/* Between these two alone, which are no scanners. Given one reader twice, its own fault. */
Discrepancy discrepancy_between(const Readings *readings, const Reading *one, const Reading *other,
                                bool adapters_only);

/* An adapter against Python, or else the one with fewer readers on its side. NULL for a tie. */
const Reading *discrepancy_odd_one_out(const Readings *readings, const Discrepancy *discrepancy);

static inline bool discrepancy_involves(const Discrepancy *discrepancy,
                                        const Implementation *implementation) {
    return discrepancy->first->implementation == implementation ||
           (discrepancy->second && discrepancy->second->implementation == implementation);
}

static inline bool discrepancy_is_among_loaders(const Discrepancy *discrepancy) {
    return reading_loads(discrepancy->first) && reading_loads(discrepancy->second);
}

/* The results are equal, and only what is left in the loaders differs. */
static inline bool discrepancy_is_over_state(const Discrepancy *discrepancy) {
    return discrepancy->kind == DISCREPANCY_VALUE &&
           slice_equal(discrepancy->first->fields[FIELD_VALUE],
                       discrepancy->second->fields[FIELD_VALUE]);
}
