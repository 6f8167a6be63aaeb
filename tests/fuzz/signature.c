/* FuzzManager signatures: one is either refused with a reason, or can be matched. */
#include "harness.h"

#include "store/signature.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = harness_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Signature) signature = signature_parse(text->str, &error);
    g_assert(!signature != !error);
    char *lines[] = {"main", "js+0x10", "", "Assertion failure: a", NULL};
    CrashInfo info = {lines, lines, lines, lines, lines, "0x18", "mov", "js", "x86-64", "linux"};
    if (signature) signature_matches(signature, &info);
    return 0;
}
