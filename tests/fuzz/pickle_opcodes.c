/* Pickle opcodes: they tile the payload, and the reducer's passes and seeding take any payload. */
#include "harness.h"

#include "lang/pickle/generator.h"
#include "lang/pickle/state.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = harness_text(data, size);
    size_t reached = 0;
    EACH_INSTRUCTION(instruction, text) {
        g_assert(instruction.start == reached && instruction.end > reached);
        g_assert(instruction.data + instruction.size <= instruction.end);
        reached = instruction.end;
    }
    g_assert(reached == size);
    harness_propose(&pickle_syntax, text);
    GString *seed = seed_prepare(text->str, text->len);
    if (seed) g_string_free(seed, TRUE);
    return 0;
}
