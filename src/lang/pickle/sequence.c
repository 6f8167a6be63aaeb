#include "lang/pickle/sequence.h"

#include "lang/pickle/joblib.h"
#include "lang/pickle/opcodes.h"

/* PyTorch's first layout: this number, two more pickles, the model, its keys, and then raw data. */
#define TORCH_MAGIC "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
enum { TORCH_PICKLES = 5, TORCH_MAGIC_WITHIN = 32 };

static bool starts_with_protocol(const char *bytes, size_t size) {
    return size > 2 && (uint8_t)bytes[0] == OP_PROTO && bytes[1] >= 2 && bytes[1] <= PROTOCOL_MAX;
}

/* Much text reads as opcodes for a while, but seldom with operands and marks for them to take. */
bool sequence_starts_pickle(const char *bytes, size_t size, bool partial) {
    enum { CONVINCING_OPCODES = 4 };
    bool declared = starts_with_protocol(bytes, size);
    size_t values = 0, marks = 0, count = 0;
    for (Instruction in = {0}; instruction_next(&in, bytes, size) && !in.truncated; count++) {
        const Opcode *opcode = in.opcode;
        bool takes_mark = opcode->flags & TAKES_MARK;
        if (declared && count == CONVINCING_OPCODES) return true;
        if (!opcode->name || values + marks < opcode->operands || marks < takes_mark) return false;
        if (in.code == OP_STOP)
            return declared || count >= CONVINCING_OPCODES || in.end == size ||
                   pickle_end(bytes, size, in.end) > in.end + 1;
        values += opcode->results - MIN(values, opcode->operands);
        marks += (in.code == OP_MARK) - takes_mark;
    }
    return partial && (declared || count >= CONVINCING_OPCODES);
}

/* One that declares its protocol counts even if it is damaged, so that the damage is reported. */
static bool has_pickle_at(const GString *stream, size_t start) {
    return starts_with_protocol(stream->str + start, stream->len - start) ||
           pickle_end(stream->str, stream->len, start) > start + 1;
}

static void free_text(void *text) {
    g_string_free(text, TRUE);
}

GPtrArray *sequence_split(GString *stream, unsigned most) {
    GPtrArray *pickles = g_ptr_array_new_with_free_func(free_text);
    bool torch = memmem(stream->str, MIN(stream->len, TORCH_MAGIC_WITHIN), TORCH_MAGIC,
                        sizeof TORCH_MAGIC - 1);
    bool joblib = !torch && joblib_wrote(stream);
    size_t start = 0;
    while (pickles->len < most) {
        size_t end = joblib ? joblib_separate(stream, start, pickles) : 0;
        bool added = end;
        if (!added) end = pickle_end(stream->str, stream->len, start);
        bool raw_data_follows = torch && pickles->len + 1 == TORCH_PICKLES;
        if (end && raw_data_follows) g_string_truncate(stream, end);
        bool last = !end || !has_pickle_at(stream, end);
        if (last && !added) {
            g_ptr_array_add(pickles, g_string_erase(stream, 0, (gssize)start));
            return pickles;
        }
        if (last) break;
        if (!added)
            g_ptr_array_add(pickles, g_string_new_len(stream->str + start, (gssize)(end - start)));
        start = end;
    }
    g_string_free(stream, TRUE);
    return pickles;
}
