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

/* What Python's loaders make of a frame that ends inside an opcode, or after STOP, is their own
 * affair. */
Dispute scanning_judge(const Readings *readings, const Reading *scanner, const GString *payload) {
    const Reading *loader = readings_find(readings, "each load");
    if (!loader) loader = first_load(readings);
    bool sound = reading_accepts(loader) && pickle_end(payload->str, payload->len, 0);
    bool fails = (sound && !reading_accepts(scanner)) || first_miss(loader, scanner, payload).any;
    if (!fails || scanner->fields[FIELD_FLAGGED].text || has_bad_framing(payload))
        return (Dispute){0};
    return (Dispute){DISPUTE_SCAN, loader, scanner, readings};
}

/* How STACK_GLOBAL's operands come to it in a reduced payload. Of several ways, the one that is
 * least likely to be incidental. */
static const char *route_of(const GString *payload) {
    bool has[256] = {0}, fetches = false, puts = false, legacy = false, drops = false;
    EACH_INSTRUCTION(in, payload) {
        has[in.code] = true;
        fetches |= in.opcode->meaning == AS_GET;
        puts |= in.opcode->meaning == AS_PUT && in.code != OP_MEMOIZE;
        legacy |= in.opcode->meaning == AS_STRING;
        drops |= in.code == OP_POP || in.code == OP_POP_MARK;
    }
    if (!has[OP_STACK_GLOBAL]) return NULL;
    if (fetches) return puts && has[OP_MEMOIZE] ? "both PUT and MEMOIZE" : "the memo";
    if (drops) return "a value that is pushed and popped";
    if (legacy) return "a Python 2 string";
    if (has[OP_DUP]) return "DUP";
    if (has[OP_PROTO] || has[OP_FRAME]) return "PROTO or FRAME";
    return puts || has[OP_MEMOIZE] ? "a store" : NULL;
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
static bool follows_pickletools(const Dispute *dispute, const GString *payload, const Miss *miss) {
    const Reading *tools = readings_find(dispute->all, "pickletools");
    if (!tools) return false;
    Site stumble = site_of_failure(payload, tools);
    Site end = site_of_failure(payload, first_load(dispute->all));
    if (stumble.in.size && site_spelling(&stumble) && !stumble.in.truncated &&
        (!end.in.opcode || end.in.start > stumble.in.start))
        return true;
    return miss->in.opcode && miss->in.code != OP_STACK_GLOBAL &&
           memchr(payload->str + miss->in.data, '\\', miss->in.size);
}

static void append_miss(const Miss *miss, const GString *payload, const char *who, GString *name) {
    const Opcode *opcode = miss->in.opcode;
    const char *subject = !opcode ? "?" : opcode->family ? opcode->family : opcode->name;
    Site site = {miss->in, payload->str + miss->in.data};
    const char *given = miss->in.code == OP_STACK_GLOBAL ? route_of(payload) : site_spelling(&site);
    g_string_append_printf(name, "%s: %s misses a global%s%s", subject, who,
                           given ? ", given " : "", given ? given : "");
}

/* Whatever is left in a reduced payload is needed, so its rarest trait is the cause. */
static void name_reduced(const Dispute *dispute, const GString *payload, const Miss *miss,
                         const char *who, GString *name) {
    const char *route = route_of(payload);
    bool lists = dispute->second->fields[FIELD_GLOBALS].text;
    bool answers = lists || reading_accepts(dispute->second);
    if (follows_pickletools(dispute, payload, miss)) {
        g_string_printf(name,
                        "arguments: %s reads an odd one as pickletools does, and the loaders "
                        "do not",
                        who);
    } else if (answers &&
               (slice_has(miss->global.module, " ") || slice_has(miss->global.name, " "))) {
        g_string_printf(name, "names: %s misses a global with a space in it", who);
    } else if (miss->in_later_pickle) {
        g_string_printf(name, "STOP: %s misses a global in a later pickle%s", who,
                        route && strstr(route, "memo") ? ", given the memo" : "");
    } else if (!lists && !reading_accepts(first_load(dispute->all))) {
        g_string_printf(name, "errors: %s misses a global that is asked for before one", who);
    } else if (!lists && !reading_accepts(dispute->first)) {
        g_string_printf(name, "STOP: %s misses a global when other bytes follow the pickle", who);
    } else if (!reading_accepts(dispute->second) && reading_accepts(dispute->first)) {
        g_autofree char *lead = error_lead(dispute->second);
        g_string_printf(name, "errors: %s rejects what the loaders accept, with %s", who, lead);
    } else {
        append_miss(miss, payload, who, name);
    }
}

/* Reduction holds this name. It leaves out what may be incidental, but has enough to keep one flaw
 * from sliding into a simpler one. */
static void name_unreduced(const Dispute *dispute, const Miss *miss, const char *who,
                           GString *name) {
    bool lists = dispute->second->fields[FIELD_GLOBALS].text;
    if (miss->in.code == OP_INST || is_extension(miss->global)) {
        g_string_printf(name, "%s: %s lists too few", miss->in.code == OP_INST ? "INST" : "EXT",
                        who);
    } else if (!reading_accepts(dispute->second) && (reading_accepts(dispute->first) || !lists)) {
        g_autofree char *lead = error_lead(dispute->second);
        g_string_printf(name, "?: %s fails with %s", who, lead);
    } else {
        g_string_printf(name, "?: %s lists %s", who, lists ? "other globals" : "no global");
    }
}

Cause scanning_name(const Dispute *dispute, const GString *payload, bool reduced, GString *name) {
    Miss miss = first_miss(dispute->first, dispute->second, payload);
    g_autofree char *who = g_strndup(dispute->second->name.text, dispute->second->name.size);
    if (reduced)
        name_reduced(dispute, payload, &miss, who, name);
    else
        name_unreduced(dispute, &miss, who, name);
    return (Cause){{miss.in, payload->str + miss.in.data},
                   miss.any ? RANK_DIFFERENT_RESULT : RANK_OTHER_READERS};
}
