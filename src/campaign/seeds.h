/* Hands the files named by -i to the language. */
#pragma once

#include "lang/language.h"

typedef struct {
    unsigned usable, skipped;
} SeedCount;

/* `inputs` may be NULL. An unusable file is skipped and counted; all unusable is an error. */
bool seeds_load(Panel *panel, char *const *inputs, SeedCount *count, GError **error);
