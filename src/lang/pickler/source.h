/* The text of a case: a heading with the imports, then helpers, then the body. Two blank lines part
 * these, and the body has none within it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* How every case begins. Nothing else tells one from any other Python program. */
#define SOURCE_HEADING "# A case from quarrel fuzz pickler."

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Appends the whole case for a body, with the imports and helpers that it names. */
void source_assemble(const char *body, GString *source);

/* The last part of a case. All of it, if it is not laid out as ours are. */
const char *source_body(const GString *source);
