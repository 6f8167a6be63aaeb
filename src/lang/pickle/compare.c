/* Asks the drivers about a case, and judges their replies. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lang/pickle/cause.h"
#include "lang/pickle/effort.h"
#include "lang/pickle/state.h"

/* Larger allocations than a payload can account for are refused while fuzzing, even under the
 * memory cap, since filling them would take all the time. */
enum { ALLOCATION_BASE = 1 << 20, ALLOCATION_PER_BYTE = 64 };

static bool is_brief(const GString *text) {
    enum { BRIEF_OPCODES = 4 };
    Instruction in = {0};
    for (int i = 0; i < BRIEF_OPCODES; i++) instruction_next(&in, text->str, text->len);
    return in.end == text->len;
}

/* pickletools costs more than both loaders together, so it gets the briefest payloads, where no
 * second fault masks the first, and a sample of the rest. Input paths differ mostly over frames. */
static unsigned effort_for(const Panel *panel, const Case *test, RequestKind kind) {
    enum { SAMPLE = 64, EVERY_READER = EFFORT_PATHS | EFFORT_DISASSEMBLE };
    if (kind == REQUEST_EXPLAIN || panel->verbose)
        return EVERY_READER | EFFORT_ISOLATE | EFFORT_EXPLAIN;
    if (kind == REQUEST_ISOLATE) return EVERY_READER | EFFORT_ISOLATE;
    const GString *text = test->text;
    if (XXH3_64bits(text->str, text->len) % SAMPLE == 0) return EVERY_READER;
    return (memchr(text->str, OP_FRAME, text->len) ? EFFORT_PATHS : 0) |
           (is_brief(text) ? EFFORT_DISASSEMBLE : 0);
}

static char *put_number(char *end, guint64 number) {
    *--end = ' ';
    do *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

void pickle_encode(const Panel *panel, const Implementation *implementation, const Case *test,
                   RequestKind kind, GString *request) {
    guint64 cap = panel_memory_cap(panel);
    if (implementation->role == DRIVER_NATIVE && !test->foreign && kind != REQUEST_EXPLAIN)
        cap = MIN(cap, ALLOCATION_BASE + ALLOCATION_PER_BYTE * test->text->len);
    char header[64], *end = header + sizeof header;
    char *start = put_number(end, cap);
    start = put_number(start, effort_for(panel, test, kind));
    start = put_number(start, test->text->len);
    g_string_append_len(request, start, end - start - !test->settings->len);
    g_string_append_len(request, test->settings->str, (gssize)test->settings->len);
    g_string_append_c(request, '\n');
    g_string_append_len(request, test->text->str, (gssize)test->text->len);
}

static void add_features(Slice words, GArray *features) {
    uint32_t hashes[64], hash = 0, count = 0;
    for (size_t i = 0; words.size && i <= words.size && count < G_N_ELEMENTS(hashes); i++) {
        bool ends = i == words.size || words.text[i] == ' ';
        if (ends) hashes[count++] = rng_mix(hash);
        hash = ends ? 0 : hash * 131 + (uint8_t)words.text[i];
    }
    if (count) g_array_append_vals(features, hashes, count);
}

static void give_up(Verdict *verdict, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void give_up(Verdict *verdict, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(verdict->detail, format, arguments);
    va_end(arguments);
    g_string_truncate(verdict->key, 0);
    verdict->kind = VERDICT_INCONCLUSIVE;
}

/* A user should hear that their file is broken, not merely that the readers agree on it. */
static bool explain_rejection(const GString *file, const Readings *readings, Verdict *verdict) {
    Instruction in = {0};
    while (instruction_next(&in, file->str, file->len) && in.opcode->name && in.code != OP_STOP) {
    }
    if (in.code == OP_STOP) {
        g_string_printf(verdict->detail, "every loader rejects it: %.*s",
                        SLICE_FORMAT(readings->all[0].fields[FIELD_ERROR]));
        return false;
    }
    if (in.opcode && !in.opcode->name)
        give_up(verdict, "it is not a pickle, or is damaged: byte %zu (0x%02x) is no opcode",
                in.start, in.code);
    else
        give_up(verdict, "it is truncated, or is not a pickle: it ends after %zu bytes, %s%s",
                file->len, in.truncated ? "inside " : "without STOP",
                in.truncated ? in.opcode->name : "");
    return true;
}

static bool all_reject(const Readings *readings) {
    for (size_t i = 0; i < readings->count; i++)
        if (reading_loads(&readings->all[i]) && reading_accepts(&readings->all[i])) return false;
    return readings->count;
}

/* Whether the payload itself could account for the memory. */
static bool judge_memory(const Panel *panel, const Case *test, const Reading *reader,
                         Verdict *verdict) {
    Slice refused = reader->fields[FIELD_REFUSED];
    verdict->kind = VERDICT_MEMORY;
    if (refused.text && slice_number(refused) <= panel_memory_cap(panel)) {
        verdict->kind = VERDICT_INCONCLUSIVE;
        g_string_assign(verdict->detail, "it needs more memory than generated cases get");
    } else if (test->text->len > panel_memory_cap(panel) / ALLOCATION_PER_BYTE) {
        give_up(verdict, "%.*s needs more memory; raise --memory", SLICE_FORMAT(reader->name));
    }
    return verdict->kind == VERDICT_MEMORY;
}

/* One that hangs or fills its memory where another finishes is at fault; else the payload is. */
static void judge_unfinished(const Hearing *hearing, Verdict *verdict) {
    const char *stuck = NULL, *finished = NULL;
    for (size_t side = hearing->count; side--;) {
        End end = hearing->outcomes[side].end;
        if (end == END_CLEAN)
            finished = hearing->implementations[side]->name;
        else if (end != END_SKIPPED)
            stuck = hearing->implementations[side]->name;
    }
    bool hangs = verdict->kind == VERDICT_HANG;
    if (hearing->test->text->len > ALLOCATION_BASE)
        give_up(verdict, "%s needs more %s", stuck,
                hangs ? "time; raise --timeout" : "memory; raise --memory");
    else if (finished)
        g_string_printf(verdict->key, "%s %s where %s finishes", stuck,
                        hangs ? "hangs" : "runs out of memory", finished);
}

static bool all_answered(const Hearing *hearing, Verdict *verdict) {
    if (verdict->kind != VERDICT_OK) {
        judge_unfinished(hearing, verdict);
        return false;
    }
    for (size_t side = 0; side < hearing->count; side++) {
        End end = hearing->outcomes[side].end;
        if (end == END_CLEAN || end == END_SKIPPED) continue;
        give_up(verdict, "%s gave no answer (%s)", hearing->implementations[side]->name,
                end_name(end));
        return false;
    }
    return true;
}

static void judge(const Panel *panel, const Case *test, const Readings *readings,
                  Verdict *verdict) {
    /* Readers differ on every framed pickle that is cut short, which is not news to its owner. */
    bool real = test->foreign && strstr(test->settings->str, "classes=open");
    bool rejected = test->foreign && all_reject(readings);
    if (real && rejected && explain_rejection(test->text, readings, verdict)) return;

    Dispute dispute = dispute_find(readings, test->text);
    if (!dispute.kind) {
        if (rejected) explain_rejection(test->text, readings, verdict);
        return;
    }
    verdict->kind = VERDICT_MISMATCH;
    if (dispute.kind == DISPUTE_MEMORY && !judge_memory(panel, test, dispute.first, verdict))
        return;
    Cause cause = cause_name(&dispute, test->text, false, verdict->key);
    if (!cause.by_design || panel_settings(panel)->by_design) return;
    verdict->kind = VERDICT_OK;
    g_string_truncate(verdict->key, 0);
    if (rejected) explain_rejection(test->text, readings, verdict);
    if (real)
        give_up(verdict, "it needs its real classes, extensions or buffers (--buffer-data): %.*s",
                SLICE_FORMAT(dispute.second->fields[FIELD_ERROR]));
}

void pickle_compare(const Panel *panel, const Hearing *hearing, Verdict *verdict) {
    verdict->compiled = verdict->clean = false;
    if (!all_answered(hearing, verdict)) return;
    Readings readings;
    readings_parse(&readings, hearing);
    if (!readings.count) return;
    verdict->compiled = verdict->clean = reading_accepts(&readings.all[0]);
    verdict->tallies[0] = slice_number(readings.all[0].fields[FIELD_COMPLETED]);
    for (size_t i = 0; i < readings.count; i++) {
        add_features(readings.all[i].fields[FIELD_REACHED], verdict->features);
        bool adapter = readings.all[i].implementation->role == DRIVER_ADAPTER;
        verdict->tallies[1] |= adapter && !reading_counts(&readings.all[i]);
        if (adapter && !reading_counts(&readings.all[i]) && hearing->test->foreign)
            g_string_printf(verdict->detail, "unsupported by %.*s: %.*s",
                            SLICE_FORMAT(readings.all[i].name),
                            SLICE_FORMAT(readings.all[i].fields[FIELD_UNSUPPORTED]));
    }
    judge(panel, hearing->test, &readings, verdict);
    if (hearing->test->foreign && verdict->kind == VERDICT_OK && verdict->tallies[1])
        verdict->kind = VERDICT_INCONCLUSIVE;
    if (verdict_is_finding(verdict)) g_string_truncate(verdict->detail, 0);
}
