/* Where two outputs first part, and in what way. */
#pragma once

#include "lang/js/engines/driver.h"

typedef struct {
    size_t line;       /* counted from 0 */
    Printed lines[2];  /* `start` is NULL for an output that has ended */
    Printed tokens[2]; /* the first that differ within the lines */
} Difference;

/* Takes a line off the front; its `start` is NULL if there is none. */
Printed js_take_line(Printed *rest);

/* Whether it begins with JS_EXHAUSTION_MARK. */
bool js_is_exhaustion_hint(Printed line);

/* False if they say the same. If `lenient`, so do two spellings of one number that differ in the
 * last digit, and two errors of one type, since the standard leaves both open. */
bool js_difference_find(Difference *difference, Printed one, Printed other, bool lenient);

/* Whether side 0 or 1 printed the type of an error there. */
bool js_difference_is_error(const Difference *difference, int side);

/* What kind of thing side 0 or 1 printed there: "a number", "TypeError", "nothing". */
char *js_difference_kind(const Difference *difference, int side);

/* Whether both tokens could be pieces of a NaN, as an integer view shows them. */
bool js_difference_is_nan_bits(const Difference *difference);
