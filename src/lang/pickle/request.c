/* What the drivers are asked to do with a case. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lang/pickle/effort.h"
#include "lang/pickle/state.h"

/* Larger allocations than a payload can account for are refused while fuzzing, even under the
 * memory cap, since filling them would take all the time. */
enum { ALLOCATION_BASE = 1 << 20, ALLOCATION_PER_BYTE = 64 };

/* A limit that was raised for a large file must not excuse a tiny one. */
guint64 pickle_memory_cap(const Panel *panel, const Case *test) {
    guint64 fair = MAX(2ULL << 30, ALLOCATION_PER_BYTE * test->text->len);
    return panel->limits.memory ? MIN(panel->limits.memory, fair) : fair;
}

static bool is_brief(const GString *text) {
    enum { BRIEF_OPCODES = 4 };
    Instruction in = {0};
    for (int i = 0; i < BRIEF_OPCODES; i++) instruction_next(&in, text->str, text->len);
    return in.end == text->len;
}

/* pickletools costs more than both loaders together, so it gets the briefest payloads, where no
 * second fault masks the first, and a sample of the rest. Input paths differ mostly over frames. */
static unsigned effort_for(const Panel *panel, const Case *test, RequestKind kind) {
    enum { SAMPLE = 64 };
    if (kind == REQUEST_EXPLAIN || panel->verbose) return EFFORT_CANDIDATE | EFFORT_EXPLAIN;
    if (kind == REQUEST_ISOLATE) return EFFORT_CANDIDATE;
    const GString *text = test->text;
    if (XXH3_64bits(text->str, text->len) % SAMPLE == 0) return EFFORT_EVERY_READER;
    return (memchr(text->str, OP_FRAME, text->len) ? EFFORT_PATHS : 0) |
           (is_brief(text) ? EFFORT_DISASSEMBLE : 0);
}

/* Only a scanner answers for more than the first pickle. */
static unsigned effort_to_follow(const Panel *panel, const GString *text) {
    size_t end = panel_settings(panel)->has_scanner ? pickle_end(text->str, text->len, 0) : 0;
    return end && end < text->len ? EFFORT_FOLLOW : 0;
}

/* The memory that an opcode makes a loader fill before it looks for the data. */
static guint64 claim_of(const Instruction *in, const char *payload) {
    enum { MEMO_SLOT = 16 };
    const char *argument = payload + in->start + 1;
    if (in->data - in->start > 8 && in->code == OP_BYTEARRAY8)
        return little_endian_read(argument, 8);
    if (in->code == OP_LONG_BINPUT) return MEMO_SLOT * little_endian_read(argument, in->size);
    return in->code == OP_PUT ? MEMO_SLOT * g_ascii_strtoull(argument, NULL, 10) : 0;
}

/* Only the C driver can refuse an allocation. The others are spared those that would succeed. */
static bool is_slow_to_allocate(const GString *text, guint64 cap) {
    enum { QUICK_MAX = 16 << 20 };
    EACH_INSTRUCTION(in, text) {
        guint64 claim = claim_of(&in, text->str);
        if (claim > QUICK_MAX && claim / 2 <= cap) return true;
    }
    return false;
}

static char *put_number(char *end, guint64 number) {
    *--end = ' ';
    do *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

void pickle_encode(const Panel *panel, const Implementation *implementation, const Case *test,
                   RequestKind kind, GString *request) {
    guint64 cap = pickle_memory_cap(panel, test);
    bool native = implementation->role == DRIVER_NATIVE;
    if (!test->foreign && !native && is_slow_to_allocate(test->text, cap)) return;
    if (!test->foreign && native && kind != REQUEST_EXPLAIN)
        cap = MIN(cap, ALLOCATION_BASE + ALLOCATION_PER_BYTE * test->text->len);
    char header[64], *end = header + sizeof header;
    char *start = put_number(end, cap);
    start = put_number(start, effort_for(panel, test, kind) | effort_to_follow(panel, test->text));
    start = put_number(start, test->text->len);
    size_t bare = g_string_append_len(request, start, end - start)->len;
    case_settings_append(&test->settings, request);
    if (request->len == bare) g_string_truncate(request, bare - 1);
    g_string_append_c(request, '\n');
    g_string_append_len(request, test->text->str, (gssize)test->text->len);
}
