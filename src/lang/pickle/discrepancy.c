/* Loaders, disassemblers and scanners promise different things, so each pairing has its own rule.
 */
#include "lang/pickle/discrepancy.h"

#include "lang/pickle/globals.h"
#include "lang/pickle/scanning.h"
#include "lang/pickle/site.h"
#include "lang/pickle/value.h"

static bool same(const Reading *a, const Reading *b, Field field) {
    if (slice_equal(a->fields[field], b->fields[field])) return true;
    bool loose = a->role == ROLE_LOOSE_LOADER || b->role == ROLE_LOOSE_LOADER;
    return loose && values_loosely_equal(a->fields[field], b->fields[field]);
}

static bool same_state(const Reading *a, const Reading *b) {
    for (Field field = FIELD_VALUE; field <= FIELD_STACK; field++)
        if (a->fields[field].text && b->fields[field].text && !same(a, b, field)) return false;
    return true;
}

static Discrepancy over_acceptance(const Reading *a, const Reading *b) {
    return reading_accepts(a) ? (Discrepancy){DISCREPANCY_ACCEPTANCE, a, b}
                              : (Discrepancy){DISCREPANCY_ACCEPTANCE, b, a};
}

/* Two errors agree, whatever they are: the loaders promise no particular one. */
static Discrepancy between_loaders(const Reading *a, const Reading *b) {
    if (b->role == ROLE_RESTRICTED_LOADER && !reading_accepts(b)) return (Discrepancy){0};
    if (reading_accepts(a) != reading_accepts(b)) return over_acceptance(a, b);
    if (!globals_equal(a->fields[FIELD_GLOBALS], b->fields[FIELD_GLOBALS]))
        return (Discrepancy){DISCREPANCY_CALLS, a, b};
    if (reading_accepts(a) && !same_state(a, b)) return (Discrepancy){DISCREPANCY_VALUE, a, b};
    return (Discrepancy){same(a, b, FIELD_PERSISTENT) ? DISCREPANCY_NONE : DISCREPANCY_CALLS, a, b};
}

static bool globals_within(const Reading *some, const Reading *all) {
    Slice list = some->fields[FIELD_GLOBALS];
    for (Global global; globals_next(&list, &global);)
        if (!globals_have(all->fields[FIELD_GLOBALS], global)) return false;
    return true;
}

/* A disassembler cannot list what STACK_GLOBAL and EXT ask for, but what it lists must be true. */
static Discrepancy with_disassembler(const Reading *loader, const Reading *disassembler) {
    if (reading_accepts(loader) != reading_accepts(disassembler))
        return over_acceptance(loader, disassembler);
    bool differ = reading_accepts(loader) && !globals_within(disassembler, loader);
    return (Discrepancy){differ ? DISCREPANCY_CALLS : DISCREPANCY_NONE, loader, disassembler};
}

static Discrepancy over_fault(const Reading *reading) {
    Slice error = reading->fields[FIELD_ERROR];
    if (!error.text || reading->role == ROLE_SEQUENCE || reading->role == ROLE_RESTRICTED_LOADER)
        return (Discrepancy){0};
    if (slice_starts(error, "MemoryError")) return (Discrepancy){DISCREPANCY_MEMORY, reading};
    return (Discrepancy){
        slice_starts(error, "SystemError") ? DISCREPANCY_INTERNAL : DISCREPANCY_NONE, reading};
}

static bool is_usable_loader(const Reading *reading) {
    return reading_loads(reading) && reading_counts(reading);
}

/* Each loader against the one before it, which is the most like it. */
static Discrepancy within_processes(const Readings *readings) {
    Discrepancy best = {0};
    for (const Reading *r = readings->all + 1; r < readings->all + readings->count; r++) {
        if (r[-1].implementation != r->implementation || !is_usable_loader(r - 1) ||
            !is_usable_loader(r))
            continue;
        Discrepancy discrepancy = between_loaders(r - 1, r);
        if (discrepancy.kind == DISCREPANCY_VALUE) return discrepancy;
        if (!best.kind) best = discrepancy;
    }
    return best;
}

static Discrepancy across_processes(const Readings *readings) {
    const Reading *reference = readings->all;
    for (const Reading *r = reference + 1; r < readings->all + readings->count; r++) {
        if (r[-1].implementation == r->implementation || !is_usable_loader(r)) continue;
        Discrepancy discrepancy = between_loaders(reference, r);
        if (discrepancy.kind) return discrepancy;
    }
    return (Discrepancy){0};
}

static Discrepancy with_disassemblers(const Readings *readings) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
        if (r->role != ROLE_DISASSEMBLER || !reading_counts(r)) continue;
        Discrepancy discrepancy = with_disassembler(readings->all, r);
        if (discrepancy.kind) return discrepancy;
    }
    return (Discrepancy){0};
}

/* Where Python's two loaders differ, an adapter may side with either. */
static Discrepancy with_adapter(const Readings *readings, const Reading *reader,
                                const GString *payload) {
    if (reader->role == ROLE_SCANNER) return scanning_judge(readings, reader, payload);
    Discrepancy (*rule)(const Reading *, const Reading *) =
        reading_loads(reader) ? between_loaders : with_disassembler;
    const Reading *c_loader = readings_find(readings, "_pickle");
    if (c_loader && !rule(c_loader, reader).kind) return (Discrepancy){0};
    return rule(readings->all, reader);
}

/* A payload on which Python itself fails is no measure of an adapter. */
static Discrepancy with_adapters(const Readings *readings, const GString *payload) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
        Discrepancy discrepancy = over_fault(r);
        if (discrepancy.kind) return reading_is_adapted(r) ? discrepancy : (Discrepancy){0};
        if (!reading_is_adapted(r) || !reading_counts(r) || r->role == ROLE_SEQUENCE) continue;
        discrepancy = with_adapter(readings, r, payload);
        if (discrepancy.kind) return discrepancy;
    }
    return (Discrepancy){0};
}

static Discrepancy among_all(const Readings *readings, const GString *payload) {
    Discrepancy discrepancy = {0};
    for (size_t i = 0; i < readings->count && !discrepancy.kind; i++)
        discrepancy = over_fault(&readings->all[i]);
    if (!discrepancy.kind) discrepancy = within_processes(readings);
    if (!discrepancy.kind) discrepancy = across_processes(readings);
    if (!discrepancy.kind && reading_is_adapted(&readings->all[readings->count - 1]))
        discrepancy = with_adapters(readings, payload);
    return discrepancy.kind ? discrepancy : with_disassemblers(readings);
}

Discrepancy discrepancy_between(const Readings *readings, const Reading *one, const Reading *other,
                                bool adapters_only) {
    if (one == other) return over_fault(one);
    const Reading *earlier = MIN(one, other), *later = MAX(one, other);
    if (!reading_counts(one) || !reading_counts(other)) return (Discrepancy){0};
    if (adapters_only) return with_adapter(readings, later, NULL);
    return (reading_loads(later) ? between_loaders : with_disassembler)(earlier, later);
}

Discrepancy discrepancy_find(const Readings *readings, const GString *payload, bool adapters_only) {
    if (!readings->count || !is_usable_loader(readings->all)) return (Discrepancy){0};
    Discrepancy discrepancy = (adapters_only ? with_adapters : among_all)(readings, payload);
    /* A loader that loses its place at the end of a frame can take anything for a length. */
    if (discrepancy.kind == DISCREPANCY_MEMORY && site_of_bad_framing(payload).framing)
        return (Discrepancy){0};
    return discrepancy;
}

static bool agree(const Reading *a, const Reading *b) {
    if (!reading_loads(a) && !reading_loads(b)) return reading_accepts(a) == reading_accepts(b);
    if (!reading_loads(a)) return agree(b, a);
    return !(reading_loads(b) ? between_loaders : with_disassembler)(a, b).kind;
}

const Reading *discrepancy_odd_one_out(const Readings *readings, const Discrepancy *discrepancy) {
    const Reading *first = discrepancy->first, *second = discrepancy->second;
    if (!second) return first;
    if (reading_is_adapted(first) != reading_is_adapted(second))
        return reading_is_adapted(first) ? first : second;
    int lead = 0; /* of the first */
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++)
        if (r != first && r != second && r->role <= ROLE_DISASSEMBLER && reading_counts(r))
            lead += agree(first, r) - agree(second, r);
    return lead > 0 ? second : lead < 0 ? first : NULL;
}
