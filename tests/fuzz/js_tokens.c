/* JavaScript tokens: they are in order, not empty, and within the text. */
#include "harness.h"

#include "lang/js/syntax/token.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = harness_text(data, size);
    g_autoptr(GArray) tokens = js_tokens(text->str, text->len);
    uint32_t reached = 0;
    for (guint i = 0; i < tokens->len; i++) {
        JsToken token = g_array_index(tokens, JsToken, i);
        g_assert(reached <= token.start && token.start < token.end && token.end <= size);
        reached = token.end;
    }
    return 0;
}
