/* The line of source that a reader raised its error at. */
#pragma once

#include "lang/pickle/reading.h"

typedef struct Sources Sources;

Sources *sources_new(void);
void sources_free(Sources *sources);

/* "_pickle.c:5210", or "" if the reader or its build cannot tell. Thread-safe. */
char *sources_line(Sources *sources, const Reading *reading);
