/* Reads the notation that drivers write values in. */
#pragma once

#include "lang/pickle/reading.h"

/* As text for people: floats in decimal. */
void value_print(Slice value, GString *text);

/* The same for an error, or a name that quotes one. */
void message_print(Slice message, GString *text);

/* Whether two values could be one, to a language that has one kind of number, one of sequence and
 * one of bytes. What such a language cannot express, such as an instance, could be anything. */
bool values_loosely_equal(Slice a, Slice b);

/* Of two sorted dicts with integer keys, whether each key of `some` is in `all`. */
bool value_keys_within(Slice some, Slice all);

/* How many tokens of each type there are in some values. */
typedef struct {
    int counts[16];
} TypeCounts;

void type_counts_add(TypeCounts *types, Slice value, int weight, bool loosely);

/* The first type with a positive (`sign` 1) or negative (-1) count, as "an int"; or NULL. */
const char *type_counts_surplus(const TypeCounts *types, int sign);

/* Takes the next quoted string off `list`; false if there is none. */
bool value_next_string(Slice *list, Slice *string);

/* Whether it is there, and was not so long that only its digest was sent. */
static inline bool value_is_legible(Slice value) {
    return value.text && !slice_starts(value, "sha256:");
}
