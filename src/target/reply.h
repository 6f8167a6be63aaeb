/* Finds a driver's replies in its output; runner.h has the protocol. */
#pragma once

#include "target/outcome.h"

typedef struct {
    size_t size;   /* of what the case printed */
    size_t length; /* of the whole reply */
    End end;
    bool wants_restart;
} Reply;

/* The first whole reply in `bytes`, if there is one. */
bool reply_find(Reply *reply, const char *bytes, size_t size, const char *token);
