/* NULL-terminated lists of strings. Each function returns a new list. */
#pragma once

#include <glib.h>

/* Either may be NULL. */
GStrv words_join(char *const *first, char *const *second);

GStrv words_without(char *const *words, size_t index);
