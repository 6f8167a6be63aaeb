#include "target/digest.h"

#include <string.h>

static const guint64 radix = 0x9E3779B97F4A7C15;

void digest_add(Digest *digest, const char *bytes, size_t size) {
    guint64 hash = digest->hash;
    for (size_t i = 0; i < size; i++) hash = hash * radix + (guchar)bytes[i];
    *digest = (Digest){digest->size + size, hash};
}

static guint64 power(guint64 base, guint64 exponent) {
    guint64 result = 1;
    for (; exponent; exponent /= 2, base *= base)
        if (exponent % 2) result *= base;
    return result;
}

void digest_abridge(GString *kept, size_t size, Digest rest) {
    Digest first = {0};
    digest_add(&first, kept->str, kept->len);
    const char *line_end = memrchr(kept->str, '\n', MIN(size, kept->len));
    g_string_truncate(kept, line_end ? line_end + 1 - kept->str : 0);
    g_string_append_printf(
        kept, "(hash %016" G_GINT64_MODIFIER "x of %" G_GUINT64_FORMAT " bytes)\n",
        first.hash * power(radix, rest.size) + rest.hash, first.size + rest.size);
}
