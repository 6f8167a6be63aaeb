/* One flaw in a scanner can be reached through many opcodes, so its findings are named by the way
 * in which the global was hidden. */
#include "lang/pickle/scanning.h"

#include "lang/pickle/globals.h"

typedef struct {
    bool any;
    Global global;
    Instruction in; /* that asks for it; its `opcode` is NULL if that is unknown */
    bool in_later_pickle;
} Miss;

static bool is_extension(Global global) {
    return slice_equal(global.module, (Slice)SLICE("extension"));
}

/* An extension code is looked up only once, so those are not counted. */
static void place_miss(const GString *payload, unsigned named_before, Miss *miss) {
    bool extension = is_extension(miss->global);
    EACH_INSTRUCTION(in, payload) {
        bool names = in.code == OP_GLOBAL || in.code == OP_INST || in.code == OP_STACK_GLOBAL;
        if (extension ? in.opcode->meaning == AS_EXTENSION : names && !named_before--) {
            miss->in = in;
            return;
        }
        miss->in_later_pickle |= in.code == OP_STOP;
    }
}

static Miss first_miss(const Reading *loader, const Reading *scanner, const GString *payload) {
    Miss miss = {0};
    Slice list = loader->fields[FIELD_GLOBALS];
    for (unsigned named = 0; globals_next(&list, &miss.global);
         named += !is_extension(miss.global)) {
        miss.any = !globals_have(scanner->fields[FIELD_GLOBALS], miss.global);
        if (!miss.any) continue;
        place_miss(payload, named, &miss);
        return miss;
    }
    return (Miss){0};
}

/* The loader that pickle.load is. */
static const Reading *first_load(const Readings *readings) {
    const Reading *loader = readings_find(readings, "_pickle");
    return loader ? loader : readings->all;
}

static bool has_bad_framing(const GString *payload) {
    for (size_t start = 0; start < payload->len;) {
        GString rest = {payload->str + start, payload->len - start};
        if (site_of_bad_framing(&rest).framing > FRAMING_PARTED) return true;
        if (!(start = pickle_end(payload->str, payload->len, start))) break;
    }
    return false;
}

/* A frame that ends inside an opcode excuses the scanner, since Python's own loaders differ there.
 */
Discrepancy scanning_judge(const Readings *readings, const Reading *scanner,
                           const GString *payload) {
    const Reading *loader = readings_find(readings, "each load");
    if (!loader) loader = first_load(readings);
    bool sound = reading_accepts(loader) && pickle_end(payload->str, payload->len, 0);
    bool fails = (sound && !reading_accepts(scanner)) || first_miss(loader, scanner, payload).any;
    if (!fails || scanner->fields[FIELD_FLAGGED].text || has_bad_framing(payload))
        return (Discrepancy){0};
    return (Discrepancy){DISCREPANCY_SCAN, loader, scanner, readings};
}

/* A way to hide a global. */
typedef struct {
    const char *tag, *phrase; /* for the key and for the title; both NULL for none */
    bool uses_memo;
} ImportRoute;

/* How STACK_GLOBAL's operands come to it in a reduced payload. Of several ways, the one that is
 * least likely to be incidental. */
static ImportRoute route_of(const GString *payload) {
    bool has[256] = {0}, fetches = false, puts = false, legacy = false, drops = false;
    EACH_INSTRUCTION(in, payload) {
        has[in.code] = true;
        fetches |= in.opcode->meaning == AS_GET;
        puts |= in.opcode->meaning == AS_PUT && in.code != OP_MEMOIZE;
        legacy |= in.opcode->meaning == AS_STRING;
        drops |= in.code == OP_POP || in.code == OP_POP_MARK;
    }
    if (!has[OP_STACK_GLOBAL]) return (ImportRoute){0};
    if (fetches && puts && has[OP_MEMOIZE])
        return (ImportRoute){"PUT+MEMOIZE", "both PUT and MEMOIZE"};
    if (fetches) return (ImportRoute){"GET", "the memo", true};
    if (drops) return (ImportRoute){"POP", "a value that is pushed and popped"};
    if (legacy) return (ImportRoute){"STRING", "a Python 2 string"};
    if (has[OP_DUP]) return (ImportRoute){"DUP", "DUP"};
    if (has[OP_PROTO] || has[OP_FRAME]) return (ImportRoute){"PROTO", "PROTO or FRAME"};
    return puts || has[OP_MEMOIZE] ? (ImportRoute){"PUT", "a store"} : (ImportRoute){0};
}

/* The type and the first words, which are seldom the payload's. */
static char *error_lead(const Reading *reader) {
    enum { WORDS_MAX = 4 };
    Slice error = reader->fields[FIELD_ERROR];
    size_t end = 0;
    for (size_t i = 0, words = 0; i < error.size && words < WORDS_MAX; i++) {
        char next = i + 1 < error.size ? error.text[i + 1] : ' ';
        if (!g_ascii_isalpha(error.text[i]) && !strchr(": ", error.text[i])) break;
        if (g_ascii_isalpha(error.text[i]) && strchr(":, ", next)) end = i + 1, words++;
    }
    return g_strndup(error.text, end);
}

/* Whether pickletools stumbles over an argument that the loaders read, or reads a name otherwise.
 * Scanners that are built on it then do the same, in a dozen ways that have one remedy. */
static bool follows_pickletools(const Discrepancy *discrepancy, const GString *payload,
                                const Miss *miss) {
    const Reading *tools = readings_find(discrepancy->all, "pickletools");
    if (!tools) return false;
    Site stumble = site_of_failure(payload, tools);
    Site end = site_of_failure(payload, first_load(discrepancy->all));
    if (stumble.in.size && anomaly_spellings(&stumble) && !stumble.in.truncated &&
        (!end.in.opcode || end.in.start > stumble.in.start))
        return true;
    return miss->in.opcode && miss->in.code != OP_STACK_GLOBAL &&
           memchr(payload->str + miss->in.data, '\\', miss->in.size);
}

/* A scanner's flaw. Its title is "SUBJECT: SCANNER COMPLAINT, given ROUTE". */
typedef struct {
    const char *subject, *tag, *complaint;
    ImportRoute route;
    bool quotes_error;
} Flaw;

static Flaw plain_miss(const Miss *miss, const GString *payload) {
    const AnomalyKind *spelling =
        &anomalies[anomaly_of_spelling(&(Site){miss->in, payload->str + miss->in.data})];
    return (Flaw){miss->in.opcode ? opcode_family(miss->in.opcode) : "?", "miss", "misses a global",
                  miss->in.code == OP_STACK_GLOBAL
                      ? route_of(payload)
                      : (ImportRoute){spelling->tag, spelling->phrase}};
}

/* All that is left in a reduced payload is essential, so its rarest feature is the cause. */
static Flaw flaw_of(const Discrepancy *scan, const GString *payload, const Miss *miss) {
    bool lists = scan->second->fields[FIELD_GLOBALS].text, accepts = reading_accepts(scan->second);
    if (follows_pickletools(scan, payload, miss))
        return (Flaw){"arguments", "as-pickletools",
                      "reads an odd one as pickletools does, and the loaders do not"};
    if ((lists || accepts) &&
        (slice_has(miss->global.module, " ") || slice_has(miss->global.name, " ")))
        return (Flaw){"names", "space", "misses a global with a space in it"};
    if (miss->in_later_pickle)
        return (Flaw){"STOP", "later", "misses a global in a later pickle",
                      route_of(payload).uses_memo ? route_of(payload) : (ImportRoute){0}};
    if (!lists && !reading_accepts(first_load(scan->all)))
        return (Flaw){"errors", "before-error", "misses a global that is asked for before one"};
    if (!lists && !reading_accepts(scan->first))
        return (Flaw){"STOP", "trailing", "misses a global when other bytes follow the pickle"};
    if (!accepts && reading_accepts(scan->first))
        return (Flaw){"errors", "rejects", "rejects what the loaders accept", .quotes_error = true};
    return plain_miss(miss, payload);
}

Site scanning_identify(const Discrepancy *scan, const GString *payload, GString *key,
                       GString *title, int *rank) {
    Miss miss = first_miss(scan->first, scan->second, payload);
    Flaw flaw = flaw_of(scan, payload, &miss);
    Slice who = scan->second->name;
    g_string_printf(key, "pickle scan %.*s at=%s %s", SLICE_FORMAT(who), flaw.subject, flaw.tag);
    g_string_printf(title, "%s: %.*s %s", flaw.subject, SLICE_FORMAT(who), flaw.complaint);
    if (flaw.route.tag) {
        g_string_append_printf(key, " given=%s", flaw.route.tag);
        g_string_append_printf(title, ", given %s", flaw.route.phrase);
    }
    if (flaw.quotes_error) {
        g_autofree char *lead = error_lead(scan->second);
        g_string_append_printf(key, " error=%s", lead);
        g_string_append_printf(title, ", with %s", lead);
    }
    *rank = miss.any ? RANK_DIFFERENT_RESULT : RANK_OTHER_READERS;
    return (Site){miss.in, payload->str + miss.in.data};
}

/* It leaves out what may be incidental, but has enough to keep a reduction from turning one flaw
 * into a simpler one. */
void scanning_append_symptom(const Discrepancy *scan, const GString *payload, GString *symptom) {
    Miss miss = first_miss(scan->first, scan->second, payload);
    Slice who = scan->second->name;
    bool lists = scan->second->fields[FIELD_GLOBALS].text;
    if (miss.in.code == OP_INST || is_extension(miss.global)) {
        g_string_append_printf(symptom, "%s: %.*s lists too few",
                               miss.in.code == OP_INST ? "INST" : "EXT", SLICE_FORMAT(who));
    } else if (!reading_accepts(scan->second) && (reading_accepts(scan->first) || !lists)) {
        g_autofree char *lead = error_lead(scan->second);
        g_string_append_printf(symptom, "?: %.*s fails with %s", SLICE_FORMAT(who), lead);
    } else {
        g_string_append_printf(symptom, "?: %.*s lists %s", SLICE_FORMAT(who),
                               lists ? "other globals" : "no global");
    }
}
