/* Replies gather in one buffer, so that a whole batch costs one write. */
#include "driver.h"

Output output;

void output_grow(size_t more) {
    output.capacity = 2 * (output.size + more) + 65536;
    output.bytes = realloc(output.bytes, output.capacity);
    if (!output.bytes) must(PyErr_NoMemory());
}

void output_number(long long number) {
    char digits[20], *first = digits + sizeof digits;
    unsigned long long rest = number < 0 ? -(unsigned long long)number : (unsigned long long)number;
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) output_text("-");
    output_bytes(first, digits + sizeof digits - first);
}

void output_hex(uint64_t bits, unsigned digits) {
    while (digits--) output_bytes(&"0123456789abcdef"[bits >> 4 * digits & 15], 1);
}

void output_escaped(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = bytes[i];
        if (byte >= ' ' && byte < 127 && byte != '"' && byte != '\\') {
            output_bytes(bytes + i, 1);
        } else {
            output_text("\\x");
            output_hex(byte, 2);
        }
    }
}

bool output_flush(void) {
    bool sent = fwrite(output.bytes, 1, output.size, stdout) == output.size && !fflush(stdout);
    output.size = 0;
    return sent;
}
