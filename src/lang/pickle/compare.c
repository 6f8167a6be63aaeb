/* From the drivers' replies to a verdict. */
#include "lang/pickle/pickle.h"
#include "lang/pickle/scanning.h"
#include "lang/pickle/state.h"
#include "lang/pickle/value.h"

/* Past this size, a payload's own bulk may explain the time or the memory that it takes. */
enum { BULKY = 1 << 20 };

static void add_features(Slice words, GArray *features) {
    uint32_t hashes[64], hash = 0, count = 0;
    for (size_t i = 0; words.size && i <= words.size && count < G_N_ELEMENTS(hashes); i++) {
        bool ends = i == words.size || words.text[i] == ' ';
        if (ends) hashes[count++] = rng_mix(hash);
        hash = ends ? 0 : hash * 131 + (uint8_t)words.text[i];
    }
    if (count) g_array_append_vals(features, hashes, count);
}

/* That all readers reject a file is no news to its user, but that it is broken is. */
static bool explain_damage(const GString *file, Verdict *verdict) {
    Instruction in = {0};
    while (instruction_next(&in, file->str, file->len) && in.opcode->name && in.code != OP_STOP)
        continue;
    if (in.code == OP_STOP) return false;
    if (in.opcode && !in.opcode->name)
        verdict_give_up(verdict,
                        "it is not a pickle, or is damaged: byte %zu (0x%02x) is no opcode",
                        in.start, in.code);
    else if (in.opcode && in.truncated)
        verdict_give_up(verdict,
                        "it is truncated, or is not a pickle: it ends inside %s, after %zu bytes",
                        in.opcode->name, file->len);
    else
        verdict_give_up(
            verdict, "it is truncated, or is not a pickle: it ends without STOP, after %zu bytes",
            file->len);
    return true;
}

static bool all_reject(const Readings *readings) {
    for (size_t i = 0; i < readings->count; i++)
        if (reading_loads(&readings->all[i]) && reading_accepts(&readings->all[i])) return false;
    return readings->count;
}

/* Whether the reader is at fault: neither a low cap nor the payload's bulk explains it. */
static bool judge_memory(const Panel *panel, const Case *test, const Reading *reader,
                         Verdict *verdict) {
    Slice refused = reader->fields[FIELD_REFUSED];
    verdict->kind = VERDICT_MEMORY;
    if (refused.text && slice_number(refused) <= pickle_memory_cap(panel, test)) {
        verdict->kind = VERDICT_INCONCLUSIVE;
        g_string_assign(verdict->detail, "it needs more memory than generated cases get");
    } else if (test->text->len > BULKY) {
        verdict_give_up(verdict, "%.*s needs more memory; raise --memory",
                        SLICE_FORMAT(reader->name));
    }
    return verdict->kind == VERDICT_MEMORY;
}

/* One that hangs or fills its memory where another finishes is at fault; else the payload is. */
static void judge_unfinished(const Results *results, Verdict *verdict) {
    const char *stuck = NULL, *finished = NULL;
    for (size_t side = results->count; side--;) {
        End end = results->outcomes[side].end;
        if (end == END_CLEAN)
            finished = results->implementations[side]->name;
        else if (end != END_SKIPPED)
            stuck = results->implementations[side]->name;
    }
    bool hangs = verdict->kind == VERDICT_HANG;
    if (results->test->text->len > BULKY)
        verdict_give_up(verdict, "%s needs more %s", stuck,
                        hangs ? "time; raise --timeout" : "memory; raise --memory");
    else if (finished)
        g_string_printf(verdict->key, "%s %s where %s finishes", stuck,
                        hangs ? "hangs" : "runs out of memory", finished);
}

static bool all_answered(const Results *results, Verdict *verdict) {
    if (verdict->kind != VERDICT_OK) {
        judge_unfinished(results, verdict);
        return false;
    }
    for (size_t side = 0; side < results->count; side++) {
        End end = results->outcomes[side].end;
        if (end == END_CLEAN || end == END_SKIPPED) continue;
        verdict_give_up(verdict, "%s gave no answer (%s)", results->implementations[side]->name,
                        end_name(end));
        return false;
    }
    return true;
}

/* Other CPythons are quick, and their outcomes belong in the report. */
static uint32_t sides_of(const Results *results, const Discrepancy *discrepancy) {
    uint32_t sides = 0;
    for (size_t side = 0; side < results->count; side++) {
        const Implementation *implementation = results->implementations[side];
        if (discrepancy_involves(discrepancy, implementation) ||
            implementation->role == DRIVER_NATIVE)
            sides |= 1U << side;
    }
    return sides;
}

static void blame(const Results *results, const Reading *reader, Verdict *verdict) {
    for (size_t side = 0; side < results->count; side++)
        verdict->odd_sides |= (uint32_t)(results->implementations[side] == reader->implementation)
                              << side;
    for (const char *const *name = pickle_language.readers; *name; name++)
        if (slice_equal(reader->name, (Slice){*name, strlen(*name)}))
            verdict->odd_readers[verdict->odd_readers[0] != NULL] = *name;
}

static void lay_blame(const Results *results, const Readings *readings,
                      const Discrepancy *discrepancy, Verdict *verdict) {
    const Reading *odd = discrepancy_odd_one_out(readings, discrepancy);
    blame(results, odd ? odd : discrepancy->first, verdict);
    if (!odd) blame(results, discrepancy->second, verdict);
}

/* Returns whether the readers differ, but by design. */
static bool judge(const Panel *panel, const Results *results, const Readings *readings,
                  Verdict *verdict) {
    const Case *test = results->test;
    Discrepancy discrepancy =
        discrepancy_find(readings, test->text, panel_settings(panel)->adapters_only);
    if (!discrepancy.kind) return false;
    if (discrepancy.kind == DISCREPANCY_MEMORY &&
        !judge_memory(panel, test, discrepancy.first, verdict))
        return false;
    if (discrepancy.kind == DISCREPANCY_SCAN) {
        scanning_append_symptom(&discrepancy, test->text, verdict->key);
    } else {
        Cause cause = cause_guess(&discrepancy, test->text);
        if (cause_is_by_design(&cause) && !panel_settings(panel)->by_design) return true;
        cause_append_title(&cause, verdict->key);
    }
    /* Long values come as digests. The key must not change once reduction makes them legible. */
    if (discrepancy.kind == DISCREPANCY_VALUE && test->foreign && test->settings.open_classes)
        g_string_printf(verdict->key, "?: %.*s and %.*s build different values",
                        SLICE_FORMAT(discrepancy.first->name),
                        SLICE_FORMAT(discrepancy.second->name));
    if (discrepancy.kind != DISCREPANCY_MEMORY) verdict->kind = VERDICT_MISMATCH;
    verdict->sides = sides_of(results, &discrepancy);
    lay_blame(results, readings, &discrepancy, verdict);
    return false;
}

static const Reading *first_unsupported(const Readings *readings) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++)
        if (reading_is_adapted(r) && !reading_counts(r)) return r;
    return NULL;
}

/* Python 2 wrote text and binary data alike, and only the user knows which these are. */
static bool lacks_encoding(const Case *test, const Readings *readings) {
    Site site = site_of_failure(test->text, readings->all);
    return site.in.opcode && site.in.opcode->meaning == AS_STRING &&
           slice_starts(readings->all[0].fields[FIELD_ERROR], "UnicodeDecodeError") &&
           !test->settings.encoding;
}

/* "ok" must not be said of a user's file that could not be read to its end. */
static void judge_file(const Panel *panel, const Results *results, const Readings *readings,
                       Verdict *verdict) {
    const GString *file = results->test->text;
    bool real = results->test->settings.open_classes;
    bool rejected = all_reject(readings);
    /* The loaders differ on any framed pickle that is cut short, which is beside the point. */
    if (real && rejected && explain_damage(file, verdict)) return;
    if (rejected && lacks_encoding(results->test, readings)) {
        verdict_give_up(verdict,
                        "it has Python 2 strings that are not ASCII; pass --encoding latin-1, "
                        "or utf-8 or bytes");
        return;
    }
    bool by_design = judge(panel, results, readings, verdict);
    if (verdict->kind != VERDICT_OK || (rejected && explain_damage(file, verdict))) return;
    g_autoptr(GString) error = g_string_new("");
    message_print(readings->all[0].fields[FIELD_ERROR], error);
    const Reading *unable = first_unsupported(readings);
    if (unable)
        verdict_give_up(verdict, "unsupported by %.*s: %.*s", SLICE_FORMAT(unable->name),
                        SLICE_FORMAT(unable->fields[FIELD_UNSUPPORTED]));
    else if (real && by_design)
        verdict_give_up(verdict,
                        "it needs its real classes, extensions or buffers (--buffer-data): %s",
                        error->str);
    else if (rejected)
        g_string_printf(verdict->detail, "every loader rejects it: %s", error->str);
}

void pickle_compare(const Panel *panel, const Results *results, Verdict *verdict) {
    verdict->compiled = verdict->clean = false;
    if (!all_answered(results, verdict)) return;
    Readings readings;
    readings_parse(&readings, results);
    if (!readings.count) return;
    verdict->compiled = verdict->clean = reading_accepts(&readings.all[0]);
    verdict->tallies[TALLY_OPCODES] = slice_number(readings.all[0].fields[FIELD_COMPLETED]);
    verdict->tallies[TALLY_UNSUPPORTED] = first_unsupported(&readings) != NULL;
    for (size_t i = 0; i < readings.count; i++)
        add_features(readings.all[i].fields[FIELD_REACHED], verdict->features);
    if (results->test->foreign)
        judge_file(panel, results, &readings, verdict);
    else
        judge(panel, results, &readings, verdict);
}
