/* Finds a cause by experiment. The payload loses its frames, and is cut after the first opcode at
 * which the readers differ. Then its parts are taken away or moved to other opcodes, to see which
 * are essential. */
#include "lang/pickle/cause.h"

#include "base/words.h"
#include "lang/pickle/globals.h"
#include "lang/pickle/spelling.h"

/* A larger payload is not cut, since each of the log n runs would take as long as its check. */
enum { CUT_SIZE_MAX = 64 << 10 };

static GString *copy_of(Slice bytes) {
    return g_string_new_len(bytes.text, (gssize)bytes.size);
}

/* With `stand_in` in the place of each opcode whose argument has this meaning. */
static GString *without(const GString *payload, Meaning meaning, const char *stand_in) {
    GString *rest = g_string_new("");
    EACH_INSTRUCTION(in, payload) {
        if (in.opcode->meaning == meaning && !in.truncated)
            g_string_append(rest, stand_in);
        else
            g_string_append_len(rest, payload->str + in.start, (gssize)(in.end - in.start));
    }
    return rest;
}

/* A reader that accepts every kind of bad frame has one flaw: it does not check frames. */
static bool ignores_frames(const ReaderPair *pair) {
    for (Anomaly anomaly = ANOMALY_FRAME_SPLIT; anomaly <= ANOMALY_FRAME_OVERLONG; anomaly++)
        if (!experiment_reproduces(pair, copy_of(anomalies[anomaly].examples[0]))) return false;
    return true;
}

static Cause blame_frames(const ReaderPair *pair) {
    const GString *payload = pair->results->test->text;
    Site site = site_of_bad_framing(payload);
    if (!site.framing) return cause_guess(&pair->discrepancy, payload);
    return (Cause){pair->discrepancy, payload, site,
                   ignores_frames(pair) ? ANOMALY_FRAME_ANY : anomaly_of_framing(&site)};
}

/* Bisects for the opcode with which the readers begin to differ. They do on the whole payload. */
static Cause find_parting(const ReaderPair *pair, const GString *payload) {
    Experiment *parting = NULL;
    size_t agree = 0, differ = site_count(payload);
    while (agree + 1 < differ) {
        size_t middle = (agree + differ) / 2;
        Experiment *cut = experiment_run(pair, site_cut_before(payload, middle));
        bool differs = cut->discrepancy.kind;
        *(differs ? &differ : &agree) = middle;
        experiment_free(differs ? parting : cut);
        if (differs) parting = cut;
    }
    if (!parting) parting = experiment_run(pair, copy_of((Slice){payload->str, payload->len}));
    const Discrepancy *found = &parting->discrepancy;
    Site site = found->kind == DISCREPANCY_ACCEPTANCE
                    ? site_of_failure(parting->payload, found->second)
                    : (Site){0};
    if (!site.in.opcode) site = site_at(parting->payload, MAX(differ, 1) - 1);
    Cause cause = cause_at(found->kind ? found : &pair->discrepancy, parting->payload, site);
    cause.parting = parting;
    return cause;
}

/* Long values come as digests, which do not tell types. An opcode that only pushes a value may do
 * without the rest. */
static void try_site_alone(const ReaderPair *pair, Cause *cause) {
    const Instruction *in = &cause->site.in;
    if (cause->discrepancy.kind != DISCREPANCY_VALUE || !in->size || !in->start) return;
    GString *payload = copy_of((Slice){cause->payload->str + in->start, in->end - in->start});
    g_autoptr(Experiment) alone = experiment_run(pair, g_string_append_c(payload, OP_STOP));
    if (alone->discrepancy.kind != DISCREPANCY_VALUE) return;
    Cause small = cause_at(&alone->discrepancy, payload, site_at(payload, 0));
    memcpy(cause->types, small.types, sizeof small.types);
}

/* Memos that differ are the cause of different results only if those need a GET. */
static Cause follow_memo(const ReaderPair *pair, const GString *payload) {
    ReaderPair results = *pair;
    results.results_only = true;
    Cause cause = find_parting(&results, payload);
    g_autoptr(Experiment) unfetched = experiment_run(&results, without(cause.payload, AS_GET, "N"));
    if (unfetched->discrepancy.kind) return cause;
    return (Cause){cause.discrepancy, cause.payload, cause.site, .memo = MEMO_FETCH,
                   .parting = cause.parting};
}

/* Whether the readers agree on the opcodes with which a cut payload is closed. */
static bool can_cut(const ReaderPair *pair) {
    g_autoptr(GString) control = g_string_new("N(N]N");
    g_autoptr(Experiment) experiment = experiment_run(pair, site_cut_before(control, 4));
    return !experiment->discrepancy.kind;
}

static Cause guess_anywhere(const ReaderPair *pair) {
    const GString *payload = pair->results->test->text;
    Cause cause = cause_guess(&pair->discrepancy, payload);
    return cause.site.in.opcode
               ? cause
               : cause_at(&pair->discrepancy, payload, anomaly_likeliest_site(payload));
}

static Cause locate(const ReaderPair *pair) {
    const GString *payload = pair->results->test->text;
    if (payload->len > CUT_SIZE_MAX || !can_cut(pair)) return guess_anywhere(pair);
    g_autoptr(Experiment) unframed = experiment_run(pair, without(payload, AS_FRAME, ""));
    if (!unframed->discrepancy.kind) return blame_frames(pair);

    /* A disassembler has no state to differ in earlier, so it parts where either says it stops. */
    const Discrepancy *found = &unframed->discrepancy;
    if (found->kind == DISCREPANCY_ACCEPTANCE && !discrepancy_is_among_loaders(found)) {
        Cause cause = cause_guess(found, unframed->payload);
        if (cause.site.in.opcode) {
            cause.parting = g_steal_pointer(&unframed);
            return cause;
        }
    }
    Cause cause = find_parting(pair, unframed->payload);
    if (cause.memo != MEMO_KEYS || discrepancy_is_over_state(found)) return cause;
    cause_clear(&cause);
    return follow_memo(pair, unframed->payload);
}

/* A stand-in is essential if the readers agree once it is misspelt, and so becomes Plain. */
static bool needs_class(const ReaderPair *pair, const GString *payload, const char *name) {
    GString *plainer = copy_of((Slice){payload->str, payload->len});
    size_t size = strlen(name);
    for (char *at = plainer->str; (at = memmem(at, plainer->str + plainer->len - at, name, size));)
        *at++ = '_';
    return !experiment_reproduces(pair, plainer);
}

static char *essential_classes(const ReaderPair *pair, const GString *payload) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Slice list = pair->discrepancy.first->fields[FIELD_GLOBALS];
    for (Global global; globals_next(&list, &global);) {
        if (!slice_equal(global.module, (Slice)SLICE("standin")) || !global.name.size) continue;
        g_autofree char *name = g_strndup(global.name.text, global.name.size);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL) &&
            needs_class(pair, payload, name))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_ptr_array_sort(names, words_compare);
    g_ptr_array_add(names, NULL);
    return names->len > 1 ? g_strjoinv(" and ", (char **)names->pdata) : NULL;
}

/* Of the argument's odd spellings, the first that has the same effect on its own. */
static void find_spelling(const ReaderPair *pair, Cause *cause) {
    uint32_t spellings = anomaly_spellings(&cause->site);
    /* An escape can spell what is not ASCII. */
    if (spellings & 1U << ANOMALY_ESCAPE &&
        slice_starts(pair->discrepancy.second->fields[FIELD_ERROR], "UnicodeDecodeError"))
        spellings |= 1U << ANOMALY_NON_ASCII;
    for (int spelling = -1; (spelling = g_bit_nth_lsf(spellings, spelling)) >= 0;) {
        if (!(cause->opcodes = spelling_opcodes(pair, cause->site.in.opcode, spelling))) continue;
        cause->anomaly = spelling;
        return;
    }
    if (cause->anomaly != ANOMALY_TRUNCATED) cause->anomaly = ANOMALY_NONE;
}

Cause cause_isolate(const ReaderPair *pair) {
    Cause cause = locate(pair);
    if (!cause.memo && !cause.types[0]) try_site_alone(pair, &cause);
    if (cause.memo || cause.types[0] || !cause.discrepancy.second) return cause;
    ReaderPair parted = {pair->panel, pair->results, cause.discrepancy};
    if (!cause.anomaly || anomaly_is_spelling(cause.anomaly)) find_spelling(&parted, &cause);
    if (cause.parting && !cause.anomaly && cause.discrepancy.kind == DISCREPANCY_VALUE)
        cause.classes = essential_classes(&parted, cause.payload);
    return cause;
}
