/* A case is one text, though a module imports other files. It encloses each as a statement that
 * does nothing, and they are written out wherever the case is:
 *
 *     "Save as m0.mjs:", "export default 1;";
 */
#pragma once

#include "base/json.h"

/* An object with the text of each enclosed file under its name, which is never a path. */
json_t *enclosures_of(const char *text, size_t size);
