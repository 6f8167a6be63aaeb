#include "target/reply.h"

#include <string.h>

static End end_of_letter(char letter) {
    switch (g_ascii_tolower(letter)) {
    case 'c': return END_CLEAN;
    case 't': return END_THREW;
    case 's': return END_SYNTAX_ERROR;
    case 'x': return END_EXHAUSTED;
    case 'h': return END_HUNG;
    default: return END_SKIPPED;
    }
}

bool reply_find(Reply *reply, const char *bytes, size_t size, const char *token) {
    size_t token_size = strlen(token);
    const char *end = bytes + size;
    for (const char *at = bytes; (at = memchr(at, token[0], end - at)); at++) {
        if ((size_t)(end - at) < token_size + 2) break;
        const char *status = at + token_size;
        if (status[1] != '\n' || memcmp(at, token, token_size) != 0) continue;
        *reply = (Reply){at - bytes, status + 2 - bytes, end_of_letter(*status),
                         g_ascii_isupper(*status)};
        if (reply->end != END_SKIPPED) return true;
    }
    return false;
}
