/* Jansson, with ownership by g_autoptr and strings that may not be UTF-8. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A JSON string of any bytes; invalid UTF-8 is replaced. `size` is -1 for a C string. */
json_t *json_of_text(const char *text, gssize size);
json_t *json_of_words(char *const *words);

/* The string under `key`, or "" if there is none. */
const char *json_text_at(const json_t *object, const char *key);
GStrv json_to_words(const json_t *array);
