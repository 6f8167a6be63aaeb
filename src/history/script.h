/* Version control and build steps are lines of shell. They are the user's own tools, so they run
 * unconfined. Whatever varies reaches a line as an argument or a variable, never as its text. */
#pragma once

#include "base/error.h"

/* Runs `script` in `folder` (NULL for the current one) with $1 and $2, which may be NULL. Returns
 * its output without the final newline; a failure gives its last words. */
char *script_output(const char *script, const char *folder, const char *first, const char *second,
                    GError **error);

/* The same, where only success matters. */
bool script_run(const char *script, const char *folder, const char *first, const char *second,
                GError **error);

/* Runs `script` with more variables, appending what it prints to the file `log`. False only if it
 * could not run to its end. */
bool script_log(const char *script, const char *folder, char *const *environment, const char *log,
                bool *succeeded, GError **error);
