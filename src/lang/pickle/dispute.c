/* Each kind of reader owes the others something else, so each pairing has a rule of its own. */
#include "lang/pickle/dispute.h"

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
    if (reading_accepts(a) != reading_accepts(b)) return over_acceptance(a, b);
    if (!same(a, b, FIELD_GLOBALS)) return (Dispute){DISPUTE_CALLS, a, b};
    if (reading_accepts(a) && !same_state(a, b)) return (Dispute){DISPUTE_VALUE, a, b};
    return (Dispute){same(a, b, FIELD_PERSISTENT) ? DISPUTE_NONE : DISPUTE_CALLS, a, b};
}

/* Whether each global of `some` is among those of `all`. A list too long to send is trusted. */
static bool globals_within(const Reading *some, const Reading *all) {
    Slice list = some->fields[FIELD_GLOBALS], other = all->fields[FIELD_GLOBALS];
    if (slice_starts(other, "sha256:")) return true;
    for (Slice name; value_next_string(&list, &name);)
        if (!other.size || !memmem(other.text, other.size, name.text, name.size)) return false;
    return true;
}

/* A disassembler cannot list what STACK_GLOBAL and EXT ask for, but what it lists must be true. */
static Dispute with_disassembler(const Reading *loader, const Reading *disassembler) {
    if (reading_accepts(loader) != reading_accepts(disassembler))
        return over_acceptance(loader, disassembler);
    bool differ = reading_accepts(loader) && !globals_within(disassembler, loader);
    return (Dispute){differ ? DISPUTE_CALLS : DISPUTE_NONE, loader, disassembler};
}

/* A scanner need not validate, but must list every global that is asked for before an error. */
static Dispute with_scanner(const Reading *loader, const Reading *scanner) {
    if (reading_accepts(loader) && !reading_accepts(scanner))
        return over_acceptance(loader, scanner);
    return (Dispute){globals_within(loader, scanner) ? DISPUTE_NONE : DISPUTE_CALLS, loader,
                     scanner};
}

static Dispute over_faults(const Readings *readings) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
        if (slice_starts(r->fields[FIELD_ERROR], "MemoryError"))
            return (Dispute){DISPUTE_MEMORY, r};
        if (slice_starts(r->fields[FIELD_ERROR], "SystemError"))
            return (Dispute){DISPUTE_INTERNAL, r};
    }
    return (Dispute){0};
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

/* Scanners go first: pickletools' own quarrels with the loaders would hide theirs. */
static Dispute with_others(const Readings *readings) {
    for (Role role = ROLE_SCANNER; role >= ROLE_DISASSEMBLER; role--) {
        for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
            if (r->role != role || !reading_counts(r)) continue;
            Dispute dispute =
                (role == ROLE_SCANNER ? with_scanner : with_disassembler)(readings->all, r);
            if (dispute.kind) return dispute;
        }
    }
    return (Dispute){0};
}

Dispute dispute_find(const Readings *readings, const GString *payload) {
    if (!readings->count || !is_witness(readings->all)) return (Dispute){0};
    Dispute dispute = over_faults(readings);
    /* A loader that loses its place at the end of a frame can take anything for a length. */
    if (dispute.kind == DISPUTE_MEMORY && site_of_bad_framing(payload).framing) return (Dispute){0};
    if (!dispute.kind) dispute = within_processes(readings);
    if (!dispute.kind) dispute = across_processes(readings);
    return dispute.kind ? dispute : with_others(readings);
}
