/* What the readings and the payload say of a cause, with no further run. */
#include "lang/pickle/cause.h"

#include "lang/pickle/value.h"

void cause_clear(Cause *cause) {
    g_free(cause->opcodes);
    g_free(cause->classes);
    experiment_free(cause->parting);
}

/* Another unpickler that skips one of Python's checks accepts all that the check rejects. */
static Anomaly skipped_check(const Reading *accepter, const Opcode *opcode, Slice error) {
    if (!reading_loads(accepter) || !reading_is_adapted(accepter)) return ANOMALY_NONE;
    if (slice_starts(error, "UnicodeDecodeError")) return ANOMALY_UNDECODABLE;
    if (opcode->flags & CHECKS_TYPES) return ANOMALY_WRONG_TYPES;
    return opcode_has_numeral(opcode) && slice_starts(error, "ValueError") ? ANOMALY_UNPARSABLE
                                                                           : ANOMALY_NONE;
}

static bool is_parse_error(Slice error) {
    return slice_starts(error, "ValueError") || slice_starts(error, "UnpicklingError") ||
           slice_starts(error, "UnicodeDecodeError");
}

/* What is wrong at the site where the second reader stops. */
static Anomaly anomaly_at_site(const Cause *cause) {
    const Site *site = &cause->site;
    const Reading *rejecter = cause->discrepancy.second;
    Slice error = rejecter->fields[FIELD_ERROR];
    if (!site->in.opcode->name) return ANOMALY_UNKNOWN_OPCODE;
    if (site->in.truncated) return ANOMALY_TRUNCATED;
    if (site->in.start == cause->payload->len) return ANOMALY_MISSING_STOP;
    if (rejecter->role == ROLE_LOADER && site->framing &&
        (site->framing > FRAMING_PARTED || slice_has(error, "frame")))
        return anomaly_of_framing(site);
    Anomaly anomaly = reading_loads(rejecter) ? anomaly_of_stack(site) : ANOMALY_NONE;
    if (!anomaly && cause->discrepancy.kind == DISCREPANCY_ACCEPTANCE)
        anomaly = skipped_check(cause->discrepancy.first, site->in.opcode, error);
    return !anomaly && is_parse_error(error) ? anomaly_of_spelling(site) : anomaly;
}

/* Types are counted, since that gives the same answer however deep the odd value lies. */
static void find_types(Cause *cause) {
    const Reading *first = cause->discrepancy.first, *second = cause->discrepancy.second;
    bool loosely = first->role == ROLE_LOOSE_LOADER || second->role == ROLE_LOOSE_LOADER;
    TypeCounts counts = {0};
    for (Field field = FIELD_VALUE; field <= FIELD_PERSISTENT; field++) {
        if (field == FIELD_GLOBALS || !value_is_legible(first->fields[field]) ||
            !value_is_legible(second->fields[field]))
            continue;
        type_counts_add(&counts, first->fields[field], 1, loosely);
        type_counts_add(&counts, second->fields[field], -1, loosely);
    }
    const char *one = type_counts_surplus(&counts, 1), *other = type_counts_surplus(&counts, -1);
    if (!one || !other) return;
    cause->types[0] = one;
    cause->types[1] = other;
}

/* A loader that stopped early has fewer keys than the other, which is no difference. */
static bool memos_differ(const Discrepancy *discrepancy, const GString *payload) {
    const Reading *first = discrepancy->first, *second = discrepancy->second;
    if (!first->fields[FIELD_MEMO].text || !second->fields[FIELD_MEMO].text) return false;
    int within = value_keys_within(first->fields[FIELD_MEMO], second->fields[FIELD_MEMO]) +
                 value_keys_within(second->fields[FIELD_MEMO], first->fields[FIELD_MEMO]);
    return within < 1 + (reading_accepts(first) && reading_accepts(second)) &&
           site_of_bad_framing(payload).framing <= FRAMING_PARTED;
}

Cause cause_at(const Discrepancy *discrepancy, const GString *payload, Site site) {
    Cause cause = {*discrepancy, payload, site};
    if (!discrepancy->second) return cause;
    if (memos_differ(discrepancy, payload))
        cause.memo = discrepancy_is_over_state(discrepancy) ? MEMO_KEYS : MEMO_FETCH;
    else if (discrepancy->kind == DISCREPANCY_VALUE && (!site.in.opcode || site.in.size))
        find_types(&cause);
    else if (discrepancy->kind != DISCREPANCY_VALUE && site.in.opcode)
        cause.anomaly = anomaly_at_site(&cause);
    return cause;
}

/* If one reader gives up and the other goes on to make calls, the cause is the giving up. */
static Cause guess_calls(const Discrepancy *calls, const GString *payload) {
    g_assert(calls->first && calls->second);
    Site first = site_of_failure(payload, calls->first);
    Site second = site_of_failure(payload, calls->second);
    if (!first.in.opcode || !second.in.opcode) return cause_at(calls, payload, (Site){0});
    bool swap = first.in.start < second.in.start;
    Site earlier = swap ? first : second;
    if (first.in.start == second.in.start || earlier.in.truncated)
        return cause_at(calls, payload, earlier.in.opcode->flags & CALLS_OUT ? earlier : (Site){0});
    Discrepancy acceptance = {DISCREPANCY_ACCEPTANCE, swap ? calls->second : calls->first,
                              swap ? calls->first : calls->second};
    return cause_at(&acceptance, payload, earlier);
}

static bool is_between_input_paths(const Discrepancy *discrepancy) {
    return discrepancy->second && slice_starts(discrepancy->first->name, "_pickle") &&
           slice_starts(discrepancy->second->name, "_pickle");
}

Cause cause_guess(const Discrepancy *discrepancy, const GString *payload) {
    /* The C loader's input paths share all their code but for buffering. */
    Site frame = is_between_input_paths(discrepancy) ? site_of_bad_framing(payload) : (Site){0};
    if (frame.framing) return (Cause){*discrepancy, payload, frame, anomaly_of_framing(&frame)};
    if (discrepancy->kind == DISCREPANCY_CALLS) return guess_calls(discrepancy, payload);
    const Reading *failed = discrepancy->second ? discrepancy->second : discrepancy->first;
    return cause_at(discrepancy, payload, site_of_failure(payload, failed));
}

bool cause_is_by_design(const Cause *cause) {
    const Opcode *opcode = cause->site.in.opcode;
    return cause->discrepancy.kind == DISCREPANCY_ACCEPTANCE &&
           cause->discrepancy.first->role == ROLE_DISASSEMBLER &&
           !anomaly_is_static(cause->anomaly) && opcode && opcode->flags & CHECKS_TYPES;
}

Rank cause_rank(const Cause *cause) {
    const Discrepancy *discrepancy = &cause->discrepancy;
    if (discrepancy->kind == DISCREPANCY_MEMORY) return RANK_MEMORY;
    if (discrepancy->kind != DISCREPANCY_ACCEPTANCE || cause->memo) return RANK_DIFFERENT_RESULT;
    return discrepancy_is_among_loaders(discrepancy) ? RANK_LOADERS : RANK_OTHER_READERS;
}
