/* Each kind of reader owes the others something else, so each pairing has a rule of its own. */
#include "lang/pickle/dispute.h"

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

static Dispute over_acceptance(const Reading *a, const Reading *b) {
    return reading_accepts(a) ? (Dispute){DISPUTE_ACCEPTANCE, a, b}
                              : (Dispute){DISPUTE_ACCEPTANCE, b, a};
}

/* Two errors agree, whatever they are: the loaders promise no particular one. */
static Dispute between_loaders(const Reading *a, const Reading *b) {
    if (b->role == ROLE_RESTRICTED_LOADER && !reading_accepts(b)) return (Dispute){0};
    if (reading_accepts(a) != reading_accepts(b)) return over_acceptance(a, b);
    if (!globals_equal(a->fields[FIELD_GLOBALS], b->fields[FIELD_GLOBALS]))
        return (Dispute){DISPUTE_CALLS, a, b};
    if (reading_accepts(a) && !same_state(a, b)) return (Dispute){DISPUTE_VALUE, a, b};
    return (Dispute){same(a, b, FIELD_PERSISTENT) ? DISPUTE_NONE : DISPUTE_CALLS, a, b};
}

static bool globals_within(const Reading *some, const Reading *all) {
    Slice list = some->fields[FIELD_GLOBALS];
    for (Global global; globals_next(&list, &global);)
        if (!globals_have(all->fields[FIELD_GLOBALS], global)) return false;
    return true;
}

/* A disassembler cannot list what STACK_GLOBAL and EXT ask for, but what it lists must be true. */
static Dispute with_disassembler(const Reading *loader, const Reading *disassembler) {
    if (reading_accepts(loader) != reading_accepts(disassembler))
        return over_acceptance(loader, disassembler);
    bool differ = reading_accepts(loader) && !globals_within(disassembler, loader);
    return (Dispute){differ ? DISPUTE_CALLS : DISPUTE_NONE, loader, disassembler};
}

static Dispute over_fault(const Reading *reading) {
    Slice error = reading->fields[FIELD_ERROR];
    if (!error.text || reading->role == ROLE_SEQUENCE || reading->role == ROLE_RESTRICTED_LOADER)
        return (Dispute){0};
    if (slice_starts(error, "MemoryError")) return (Dispute){DISPUTE_MEMORY, reading};
    return (Dispute){slice_starts(error, "SystemError") ? DISPUTE_INTERNAL : DISPUTE_NONE, reading};
}

static bool is_witness(const Reading *reading) {
    return reading_loads(reading) && reading_counts(reading);
}

/* Each loader against the one before it, which is the most like it. */
static Dispute within_processes(const Readings *readings) {
    Dispute best = {0};
    for (const Reading *r = readings->all + 1; r < readings->all + readings->count; r++) {
        if (r[-1].implementation != r->implementation || !is_witness(r - 1) || !is_witness(r))
            continue;
        Dispute dispute = between_loaders(r - 1, r);
        if (dispute.kind == DISPUTE_VALUE) return dispute;
        if (!best.kind) best = dispute;
    }
    return best;
}

static Dispute across_processes(const Readings *readings) {
    const Reading *reference = readings->all;
    for (const Reading *r = reference + 1; r < readings->all + readings->count; r++) {
        if (r[-1].implementation == r->implementation || !is_witness(r)) continue;
        Dispute dispute = between_loaders(reference, r);
        if (dispute.kind) return dispute;
    }
    return (Dispute){0};
}

static Dispute with_disassemblers(const Readings *readings) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
        if (r->role != ROLE_DISASSEMBLER || !reading_counts(r)) continue;
        Dispute dispute = with_disassembler(readings->all, r);
        if (dispute.kind) return dispute;
    }
    return (Dispute){0};
}

/* Where Python's two loaders differ, an adapter may side with either. */
static Dispute with_adapter(const Readings *readings, const Reading *reader,
                            const GString *payload) {
    if (reader->role == ROLE_SCANNER) return scanning_judge(readings, reader, payload);
    Dispute (*rule)(const Reading *, const Reading *) =
        reading_loads(reader) ? between_loaders : with_disassembler;
    const Reading *c_loader = readings_find(readings, "_pickle");
    if (c_loader && !rule(c_loader, reader).kind) return (Dispute){0};
    return rule(readings->all, reader);
}

/* A payload on which Python itself fails is no measure of an adapter. */
static Dispute with_adapters(const Readings *readings, const GString *payload) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
        Dispute dispute = over_fault(r);
        if (dispute.kind) return reading_is_adapted(r) ? dispute : (Dispute){0};
        if (!reading_is_adapted(r) || !reading_counts(r) || r->role == ROLE_SEQUENCE) continue;
        dispute = with_adapter(readings, r, payload);
        if (dispute.kind) return dispute;
    }
    return (Dispute){0};
}

static Dispute among_all(const Readings *readings, const GString *payload) {
    Dispute dispute = {0};
    for (size_t i = 0; i < readings->count && !dispute.kind; i++)
        dispute = over_fault(&readings->all[i]);
    if (!dispute.kind) dispute = within_processes(readings);
    if (!dispute.kind) dispute = across_processes(readings);
    if (!dispute.kind && reading_is_adapted(&readings->all[readings->count - 1]))
        dispute = with_adapters(readings, payload);
    return dispute.kind ? dispute : with_disassemblers(readings);
}

Dispute dispute_find(const Readings *readings, const GString *payload, bool adapters_only) {
    if (!readings->count || !is_witness(readings->all)) return (Dispute){0};
    Dispute dispute = (adapters_only ? with_adapters : among_all)(readings, payload);
    /* A loader that loses its place at the end of a frame can take anything for a length. */
    if (dispute.kind == DISPUTE_MEMORY && site_of_bad_framing(payload).framing) return (Dispute){0};
    return dispute;
}
