/* NULL-terminated lists of strings. */
#pragma once

#include <glib.h>

/* These two return a new list. Either part of a join may be NULL. */
GStrv words_join(char *const *first, char *const *second);

GStrv words_without(char *const *words, size_t index);

/* These two replace `*words`, which may be NULL, by a longer list. */
void words_append(GStrv *words, char *const *more);
void words_add(GStrv *words, const char *word);

/* For sorting a list. */
int words_compare(const void *one, const void *other);
