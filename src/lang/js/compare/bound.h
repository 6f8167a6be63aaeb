/* Copies of a script that cannot ask for much work: controls for a case that does not end. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* No number in it is large enough to be the size of anything slow. After `steps` calls and turns of
 * loops, each further one throws; 0 leaves those alone. */
GString *js_bound(const GString *source, unsigned steps);

/* Whether it may ask for work in a way that js_bound() cannot see, as through eval. */
bool js_escapes_bounds(const GString *source);

/* Whether a regular expression in it may backtrack for long. */
bool js_may_backtrack(const GString *source);
