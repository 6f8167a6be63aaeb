/* What libFuzzer calls, and what every harness needs. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline GString *harness_text(const uint8_t *data, size_t size) {
    return g_string_new_len((const char *)data, (gssize)size);
}
