/* Pickle opcodes: they tile the payload, and reduction, seeding and splitting take any payload. */
#include "harness.h"

#include "lang/pickle/format.h"
#include "lang/pickle/generator.h"
#include "lang/pickle/sequence.h"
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
    format_of(text, false);
    g_ptr_array_unref(sequence_split(g_steal_pointer(&text), 100));
    return 0;
}
