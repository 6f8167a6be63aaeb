/* The lists of globals in replies. Each is a pair, ("os", "system"), or where the reader does not
 * keep the two apart, one string: "os system". */
#pragma once

#include "lang/pickle/reading.h"

/* Without their quotes. A joined one is all in `module`, and its `name.text` is NULL. */
typedef struct {
    Slice module, name;
} Global;

/* Takes the next one off `list`; false if there is none. */
bool globals_next(Slice *list, Global *global);

/* A list too long to send is taken to have anything. */
bool globals_have(Slice list, Global global);

bool globals_equal(Slice a, Slice b);
