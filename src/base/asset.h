/* Files compiled into the program, named by their place in the source tree: "profiles/v8.ini". */
#pragma once

typedef struct {
    const char *name;
    const char *text; /* NUL-terminated as well */
    const char *end;
} Asset;

/* Ends with a NULL name. */
extern const Asset assets[];

const Asset *asset_find(const char *name);
