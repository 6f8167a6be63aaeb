/* NULL-terminated lists of strings. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* These two return a new list. Either part of a join may be NULL. */
GStrv words_join(char *const *first, char *const *second);

GStrv words_without(char *const *words, size_t index);

/* A new list with `value` for every `old`, also within a word. */
GStrv words_replace(char *const *words, const char *old, const char *value);

/* In a command, @@ is the blank for a file or a program, unless it is part of the path of a file
 * that exists. A NULL `value` leaves it open. */
GStrv words_fill(char *const *words, const char *value);
bool words_have_blank(char *const *words);

/* These two replace `*words`, which may be NULL, by a longer list. */
void words_append(GStrv *words, char *const *more);
void words_add(GStrv *words, const char *word);

/* `words` may be NULL. */
bool words_contain(char *const *words, const char *word);

/* A new list. `words` may be NULL. */
GStrv words_sorted(char *const *words);

/* For sorting a list. */
int words_compare(const void *one, const void *other);

/* "a", "a and b", "a, b and c". */
char *words_in_prose(char *const *words);
