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
    if (digits > output.capacity - output.size) output_grow(digits);
    char *to = output.bytes + output.size;
    output.size += digits;
    for (; digits; bits >>= 4) to[--digits] = "0123456789abcdef"[bits & 15];
}

static bool is_plain(uint8_t byte) {
    return byte >= ' ' && byte < 127 && byte != '"' && byte != '\\';
}

void output_escaped(const char *bytes, size_t size) {
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && is_plain(bytes[end])) end++;
        output_bytes(bytes + start, end - start);
        if (end == size) break;
        output_text("\\x");
        output_hex(bytes[end], 2);
    }
}

bool output_flush(void) {
    bool sent = fwrite(output.bytes, 1, output.size, stdout) == output.size && !fflush(stdout);
    output.size = 0;
    return sent;
}
