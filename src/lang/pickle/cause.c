/* A name is a subject, who differs from whom, and what in the payload they differ over:
 * "FLOAT: pickle.py accepts a leading space, _pickle rejects it". It holds nothing else of the
 * payload, so all the payloads with one cause get one name. */
#include "lang/pickle/cause.h"

#include "lang/pickle/globals.h"
#include "lang/pickle/scanning.h"
#include "lang/pickle/value.h"

typedef struct {
    const char *subject; /* NULL for the opcode's own name */
    const char *phrase;  /* NULL if nothing is known to be wrong */
    bool structural;     /* it can be seen without loading anything */
} Trait;

/* Errors that say what is wrong, in our own words. Others are quoted as they are. */
static const struct {
    const char *part;
    Trait trait;
} known_errors[] = {
    {"stack not empty after STOP", {NULL, "items left on the stack", true}},
    {"already defined", {"PUT", "a second store to one memo key", true}},
    {"unsupported pickle protocol", {NULL, "an unknown protocol", true}},
    {"negative PUT", {NULL, "a negative index", true}},
    {"convert to C ssize_t", {NULL, "an index too large for ssize_t", true}},
    {"Exceeds the limit", {NULL, "an integer past the limit on digits", true}},
    {"too large to convert to float", {NULL, "a number too large for a float", true}},
    {"codec can't decode", {NULL, "non-ASCII text", true}},
    {"must be ASCII", {NULL, "non-ASCII text", true}},
    {"slot state is not a dict", {NULL, "a slot state that is not a dict"}},
    {"state is not a dict", {NULL, "a state that is not a dict"}},
    {"no attribute '__dict__'", {NULL, "a state for an object without __dict__"}},
    {"must be a tuple", {NULL, "arguments that are not a tuple"}},
    {"must be a dict", {NULL, "keyword arguments that are not a dict"}},
    {"must be a type", {NULL, "a class that is not a type"}},
    {"keywords must be strings", {NULL, "keywords that are not strings"}},
    {"Memo value not found", {NULL, "a key that is missing from a memo"}},
    {"no attribute 'append'", {NULL, "a target without append()"}},
};

typedef struct {
    Dispute dispute;
    const GString *payload;
    bool reduced;
    GString *name;
    Cause cause;
} Naming;

static Trait framing_trait(const Site *site) {
    const char *phrases[] = {
        [FRAMING_PARTED] = "a frame that ends between an opcode and its data",
        [FRAMING_SPLIT] = site->in.opcode->shape == ARG_LINES
                              ? "a line that crosses the end of a frame"
                              : "an argument that crosses the end of a frame",
        [FRAMING_NESTED] = "a frame inside another",
        [FRAMING_OVERLONG] = "a truncated frame",
    };
    return (Trait){"FRAME", phrases[site->framing], true};
}

static Trait stack_trait(const Site *site) {
    const Opcode *opcode = site->in.opcode;
    bool takes_mark = opcode->flags & TAKES_MARK;
    if (takes_mark && !site->marks) return (Trait){"stack", "a missing MARK", true};
    size_t items = takes_mark ? site->under : site->items, marks = site->marks - takes_mark;
    if (items < opcode->operands && !(site->in.code == OP_POP && marks))
        return (Trait){"stack", marks ? "a MARK as an operand" : "a missing operand", true};
    if (opcode->flags & TAKES_PAIRS && site->items % 2)
        return (Trait){NULL, "an odd number of items", true};
    if (site->in.code == OP_OBJ && !site->items) return (Trait){NULL, "a missing class", true};
    bool empty = takes_mark && opcode->operands && !site->items;
    return (Trait){NULL, empty ? "an empty batch for an unsuitable target" : NULL};
}

/* Another unpickler that skips one of Python's checks accepts all that the check rejects. */
static Trait lenience_trait(const Reading *accepter, const Site *site, Slice error) {
    const Opcode *opcode = site->in.opcode;
    if (!reading_loads(accepter) || !reading_is_adapted(accepter)) return (Trait){0};
    if (slice_starts(error, "UnicodeDecodeError")) return (Trait){NULL, "undecodable text"};
    if (opcode->flags & CHECKS_TYPES) return (Trait){NULL, "operands of the wrong type"};
    bool numeral = opcode->shape == ARG_LINES && !opcode_has_words(opcode);
    return (Trait){NULL,
                   numeral && slice_starts(error, "ValueError") ? "a malformed number" : NULL};
}

/* What a reader that stopped at `site` objects to. */
static Trait objection(const Naming *n, const Site *site, const Reading *rejecter) {
    Slice error = rejecter->fields[FIELD_ERROR];
    bool loads = reading_loads(rejecter);
    if (!site->in.opcode->name) return (Trait){"opcodes", "an unknown opcode", true};
    if (site->in.truncated) return (Trait){"arguments", site_spelling(site), true};
    if (site->in.start == n->payload->len) return (Trait){"STOP", "a missing STOP", true};
    if (rejecter->role == ROLE_LOADER && site->framing &&
        (site->framing > FRAMING_PARTED || slice_has(error, "frame")))
        return framing_trait(site);
    Trait stack = loads ? stack_trait(site) : (Trait){0};
    if (stack.phrase) return stack;
    Trait lenience = n->dispute.kind == DISPUTE_ACCEPTANCE
                         ? lenience_trait(n->dispute.first, site, error)
                         : (Trait){0};
    if (lenience.phrase) return lenience;
    if (site->marks && slice_has(error, "stack not empty"))
        return (Trait){NULL, "a MARK left on the stack", true};
    for (size_t i = 0; i < G_N_ELEMENTS(known_errors); i++)
        if (slice_has(error, known_errors[i].part)) return known_errors[i].trait;
    bool misread = slice_starts(error, "ValueError") || slice_starts(error, "UnpicklingError");
    const char *spelling = misread || n->reduced ? site_spelling(site) : NULL;
    return (Trait){NULL, spelling, misread && spelling};
}

/* The error without the values in it: nothing quoted, no numbers, addresses or closing particulars.
 * Only Python can be trusted to quote its values, so an adapter's error is cut to its type. */
static void append_error(GString *name, const Reading *reader) {
    Slice error = reader->fields[FIELD_ERROR];
    const char *end = error.text + error.size;
    unsigned colons = reading_is_adapted(reader);
    for (const char *at = error.text; at < end; at++) {
        Slice rest = {at, end - at};
        if (slice_starts(rest, ", not ") || slice_starts(rest, " at 0x") ||
            (*at == ':' && colons++))
            break;
        bool opens = *at == '\'' && (at == error.text || !g_ascii_isalpha(at[-1]));
        const char *closing = opens ? memrchr(at, '\'', end - at) : NULL;
        if (closing) at = closing;
        if (closing)
            g_string_append(name, "'...'");
        else if (!g_ascii_isdigit(*at))
            g_string_append_c(name, *at);
        else if (at + 1 == end || !g_ascii_isdigit(at[1]))
            g_string_append_c(name, 'N');
    }
}

static bool against_loaders(const Naming *n) {
    const Reading *second = n->dispute.second;
    return second && (!reading_loads(n->dispute.first) || !reading_loads(second));
}

/* A version is named only where it is what sets two readers apart, so that a cause keeps its name
 * from one Python to the next. `verb` gets its s where it needs one. */
static void append_reader(const Naming *n, const Reading *reader, const char *verb) {
    const Reading *other = reader == n->dispute.first ? n->dispute.second : n->dispute.first;
    bool all = against_loaders(n) && reading_loads(reader);
    if (all)
        g_string_append(n->name, "the loaders");
    else
        g_string_append_len(n->name, reader->name.text, (gssize)reader->name.size);
    if (other && slice_equal(reader->name, other->name))
        g_string_append(g_string_append(n->name, " of "), reader->implementation->name);
    if (!verb) return;
    g_string_append(g_string_append_c(n->name, ' '), verb);
    g_string_append(n->name, all ? " " : "s ");
}

static void append_pair(const Naming *n, const char *rest) {
    append_reader(n, n->dispute.first, NULL);
    g_string_append(n->name, " and ");
    append_reader(n, n->dispute.second, NULL);
    g_string_append(n->name, rest);
}

/* Without a site the name is provisional, and opens with a question mark. */
static void append_subject(const Naming *n, const char *subject) {
    const Opcode *opcode = n->cause.site.in.opcode;
    if (!subject && opcode) subject = opcode->family ? opcode->family : opcode->name;
    g_string_append(g_string_append(n->name, subject ? subject : "?"), ": ");
}

static void append_phrase(const Naming *n, const char *lead, const char *phrase) {
    if (phrase) g_string_append(g_string_append(n->name, lead), phrase);
}

/* The C loader's input paths share all their code but for buffering. */
static Trait path_trait(Naming *n) {
    if (!slice_starts(n->dispute.first->name, "_pickle") ||
        !slice_starts(n->dispute.second->name, "_pickle"))
        return (Trait){0};
    Site site = site_of_bad_framing(n->payload);
    if (!site.framing) return (Trait){0};
    n->cause.site = site;
    return framing_trait(&site);
}

static void name_acceptance(Naming *n) {
    const Reading *rejecter = n->dispute.second;
    Site *site = &n->cause.site;
    Trait trait = path_trait(n);
    if (!trait.phrase) *site = site_of_failure(n->payload, rejecter);
    if (!site->in.opcode && n->reduced) *site = site_of_suspect(n->payload, 0);
    if (!trait.phrase && site->in.opcode) trait = objection(n, site, rejecter);
    n->cause.rank = against_loaders(n) ? RANK_OTHER_READERS : RANK_LOADERS;
    n->cause.by_design = n->dispute.first->role == ROLE_DISASSEMBLER && !trait.structural &&
                         site->in.opcode && site->in.opcode->flags & CHECKS_TYPES;
    append_subject(n, trait.subject);
    append_reader(n, n->dispute.first, "accept");
    g_string_append(n->name, trait.phrase ? trait.phrase : "what");
    g_string_append(n->name, trait.phrase ? ", " : " ");
    append_reader(n, rejecter, "reject");
    g_string_append(n->name, trait.phrase ? "it" : "with ");
    if (!trait.phrase) append_error(n->name, rejecter);
}

/* Which types each side has more of: a trace of the cause that survives being nested or sorted. */
static Census take_census(const Dispute *dispute) {
    const Reading *first = dispute->first, *second = dispute->second;
    bool loosely = first->role == ROLE_LOOSE_LOADER || second->role == ROLE_LOOSE_LOADER;
    Census census = {0};
    for (Field field = FIELD_VALUE; field <= FIELD_PERSISTENT; field++) {
        if (field == FIELD_GLOBALS || !value_is_legible(first->fields[field]) ||
            !value_is_legible(second->fields[field]))
            continue;
        census_add(&census, first->fields[field], 1, loosely);
        census_add(&census, second->fields[field], -1, loosely);
    }
    return census;
}

static void name_value(Naming *n) {
    Trait trait = path_trait(n);
    Census census = take_census(&n->dispute);
    const char *one = census_surplus(&census, 1), *other = census_surplus(&census, -1);
    Site *site = &n->cause.site;
    if (!trait.phrase && n->reduced) *site = site_of_suspect(n->payload, 0);
    if (!trait.phrase && n->reduced) trait.phrase = site_spelling(site);
    append_subject(n, trait.subject);
    if (!trait.subject && (n->reduced ? one && other && site->in.size : one || other)) {
        append_reader(n, n->dispute.first, "read");
        g_string_append(g_string_append(n->name, one ? one : "less"), " where ");
        append_reader(n, n->dispute.second, "read");
        g_string_append(n->name, other ? other : "less");
    } else {
        append_pair(n, " build different values");
        append_phrase(n, " from ", trait.phrase);
    }
}

/* When one reader gives up and the other goes on to make calls, the cause is the giving up. */
static bool is_really_acceptance(Naming *n) {
    Site first = site_of_failure(n->payload, n->dispute.first);
    Site second = site_of_failure(n->payload, n->dispute.second);
    bool swap = !second.in.opcode || (first.in.opcode && first.in.start < second.in.start);
    Site earlier = n->cause.site = swap ? first : second, later = swap ? second : first;
    if (!later.in.opcode) n->cause.site = (Site){0};
    if (!later.in.opcode || earlier.in.start == later.in.start || earlier.in.truncated)
        return false;
    if (swap) n->dispute = (Dispute){DISPUTE_ACCEPTANCE, n->dispute.second, n->dispute.first};
    return true;
}

static void name_calls(Naming *n) {
    Trait trait = path_trait(n);
    Site *site = &n->cause.site;
    if (!trait.phrase && is_really_acceptance(n)) {
        name_acceptance(n);
        return;
    }
    bool globals = !globals_equal(n->dispute.first->fields[FIELD_GLOBALS],
                                  n->dispute.second->fields[FIELD_GLOBALS]);
    bool calling = site->in.opcode && site->in.opcode->flags & CALLS_OUT;
    if (!trait.phrase && !calling) *site = (Site){0}; /* the calls were made before the error */
    if (!trait.phrase && !globals && !calling) {      /* the same calls, with a different id */
        name_value(n);
        return;
    }
    if (!trait.phrase && site->in.opcode) {
        trait = objection(n, site, n->dispute.second);
        if (site->framing <= FRAMING_PARTED) trait.subject = NULL;
    } else if (!trait.phrase && n->reduced) {
        *site = site_of_suspect(n->payload, CALLS_OUT);
        trait.phrase = site_spelling(site);
    }
    append_subject(n, trait.subject);
    append_pair(n, globals || trait.subject ? " see different globals"
                                            : " see different persistent ids");
    append_phrase(n, ", given ", trait.phrase);
    if (!trait.phrase && site->in.code == OP_STACK_GLOBAL)
        append_phrase(n, ", after ", site->shuffled_by);
}

static void name_fault(Naming *n) {
    const Reading *reader = n->dispute.first;
    bool memory = n->dispute.kind == DISPUTE_MEMORY;
    n->cause.site = site_of_failure(n->payload, reader);
    if (!n->cause.site.in.opcode && n->reduced) n->cause.site = site_of_suspect(n->payload, 0);
    if (memory) n->cause.rank = RANK_MEMORY;
    append_subject(n, NULL);
    append_reader(n, reader, memory ? "allocate" : "raise");
    if (memory)
        g_string_append(n->name, "as much memory as a tiny payload asks for");
    else
        append_error(n->name, reader);
}

/* Once two memos have parted, any opcode after a GET may show it. A loader that stopped early
 * merely has fewer keys. */
static bool memos_parted(const Naming *n) {
    const Reading *first = n->dispute.first, *second = n->dispute.second;
    if (!second || !first->fields[FIELD_MEMO].text || !second->fields[FIELD_MEMO].text)
        return false;
    int within = value_keys_within(first->fields[FIELD_MEMO], second->fields[FIELD_MEMO]) +
                 value_keys_within(second->fields[FIELD_MEMO], first->fields[FIELD_MEMO]);
    return within < 1 + (reading_accepts(first) && reading_accepts(second)) &&
           site_of_bad_framing(n->payload).framing <= FRAMING_PARTED;
}

static void name_memo(Naming *n) {
    const Reading *first = n->dispute.first, *second = n->dispute.second;
    n->dispute = (Dispute){n->dispute.kind, MIN(first, second), MAX(first, second)};
    n->cause.site = site_of_suspect(n->payload, 0);
    append_subject(n, "memo");
    append_pair(n, " hold different keys");
    if (!dispute_is_over_state(&n->dispute))
        g_string_append(n->name, ", and so reach different results");
}

Cause cause_name(const Dispute *dispute, const GString *payload, bool reduced, GString *name) {
    static void (*const namers[])(Naming *) = {
        [DISPUTE_VALUE] = name_value,           [DISPUTE_CALLS] = name_calls,
        [DISPUTE_ACCEPTANCE] = name_acceptance, [DISPUTE_MEMORY] = name_fault,
        [DISPUTE_INTERNAL] = name_fault,
    };
    if (dispute->kind == DISPUTE_SCAN) return scanning_name(dispute, payload, reduced, name);
    Naming naming = {*dispute, payload, reduced, name, {.rank = RANK_DIFFERENT_RESULT}};
    (memos_parted(&naming) ? name_memo : namers[dispute->kind])(&naming);
    return naming.cause;
}
