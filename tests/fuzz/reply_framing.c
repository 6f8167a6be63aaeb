/* The framing of drivers' replies: each lies within the bytes that have come. */
#include "harness.h"

#include "target/reply.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (Reply reply; reply_find(&reply, (const char *)data, size, "Tk");) {
        g_assert(reply.size < reply.length && reply.length <= size);
        data += reply.length;
        size -= reply.length;
    }
    return 0;
}
