/* The reducer's passes and formatter for JavaScript, on text that may not parse. */
#include "harness.h"

#include "lang/js/syntax/syntax.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = harness_text(data, size);
    harness_propose(&js_syntax, text);
    return 0;
}
