/* The opcode table and the tokenizer. The Python module is built with this file too, so it uses
 * nothing but the C library. */
#include "lang/pickle/opcodes.h"

#include <string.h>

#define ROW(name, code, shape, width, meaning, operands, results, flags, family)                   \
    [code] = {#name, family, ARG_##shape, width, AS_##meaning, operands, results, flags},
const Opcode pickle_opcodes[256] = {PICKLE_OPCODES(ROW)};

#define CODE(name, code, ...) code,
const uint8_t pickle_codes[] = {PICKLE_OPCODES(CODE)};

uint64_t little_endian_read(const char *bytes, size_t width) {
    uint64_t value = 0;
    while (width--) value = value << 8 | (uint8_t)bytes[width];
    return value;
}

void little_endian_write(char *bytes, size_t width, uint64_t value) {
    for (size_t i = 0; i < width; i++, value >>= 8) bytes[i] = (char)value;
}

static void take_bytes(Instruction *in, size_t size, uint64_t wanted) {
    in->data = in->end;
    in->truncated = wanted > size - in->data;
    in->size = in->truncated ? size - in->data : wanted;
    in->end += in->size;
}

static void take_lines(Instruction *in, const char *payload, size_t size) {
    for (unsigned line = 0; line < in->opcode->width; line++) {
        const char *newline = memchr(payload + in->end, '\n', size - in->end);
        in->truncated = !newline;
        in->end = newline ? (size_t)(newline - payload) + 1 : size;
    }
    in->size = in->end - in->data - !in->truncated;
}

bool instruction_next(Instruction *in, const char *payload, size_t size) {
    size_t at = in->end;
    if (at >= size) return false;
    uint8_t code = payload[at];
    *in = (Instruction){&pickle_opcodes[code], code, .start = at, .end = at + 1, .data = at + 1};
    if (in->opcode->shape == ARG_LINES)
        take_lines(in, payload, size);
    else
        take_bytes(in, size, in->opcode->width);
    if (in->opcode->shape == ARG_COUNTED && !in->truncated)
        take_bytes(in, size, little_endian_read(payload + in->data, in->size));
    return true;
}

size_t pickle_end(const char *bytes, size_t size, size_t start) {
    uint64_t framed = 0;
    Instruction in = {.end = start};
    while (instruction_next(&in, bytes, size) && in.opcode->name && in.code != OP_STOP)
        if (in.code == OP_FRAME) framed = in.end + little_endian_read(bytes + in.data, in.size);
    return in.code == OP_STOP && framed <= in.end ? in.end : 0;
}
