/* A cause as a key, which has only its evidence, and as a title, which may be reworded freely. */
#include "lang/pickle/cause.h"

#include "lang/pickle/globals.h"

/* The end of the quoted text that opens at `at`, or NULL if none does. */
static const char *closing_quote(Slice error, const char *at) {
    bool opens = *at == '\'' && (at == error.text || !g_ascii_isalpha(at[-1]));
    return opens ? memchr(at + 1, '\'', error.text + error.size - at - 1) : NULL;
}

/* The attribute that a loader looks for, as in "has no attribute 'append'": a special one, or one
 * that the payload cannot have chosen. */
static bool is_loaders_attribute(const GString *text, Slice name, const GString *payload) {
    return g_str_has_suffix(text->str, "attribute ") &&
           (slice_starts(name, "__") || !memmem(payload->str, payload->len, name.text, name.size));
}

static bool ends_gist(Slice rest, unsigned *colons) {
    return slice_starts(rest, ", not ") || slice_starts(rest, " at 0x") ||
           slice_starts(rest, " 0x") || slice_starts(rest, "; ") ||
           slice_starts(rest, " bytes in position") || (*rest.text == ':' && (*colons)++);
}

/* An error without its values, so that one `raise` gives one text. "KeyError: no 'a' at 12: x"
 * gives "KeyError: no '...' at N". An adapter's may hold anything, and is cut to its type. */
static void append_error_gist(const Cause *cause, const Reading *reader, GString *text) {
    Slice error = reader->fields[FIELD_ERROR];
    const char *end = error.text + error.size;
    const Opcode *opcode = cause->site.in.opcode;
    unsigned colons = reading_is_adapted(reader);
    for (const char *at = error.text; at < end && !ends_gist((Slice){at, end - at}, &colons);
         at++) {
        const char *closing = closing_quote(error, at);
        if (closing) {
            Slice name = {at + 1, closing - at - 1};
            if (!is_loaders_attribute(text, name, cause->payload)) name = (Slice)SLICE("...");
            g_string_append_printf(text, "'%.*s'", SLICE_FORMAT(name));
            at = closing;
        } else if (opcode && opcode->family && slice_starts((Slice){at, end - at}, opcode->name)) {
            g_string_append(text, opcode->family);
            at += strlen(opcode->name) - 1;
        } else if (!g_ascii_isdigit(*at)) {
            g_string_append_c(text, *at);
        } else if (at + 1 == end || !g_ascii_isdigit(at[1])) {
            g_string_append_c(text, 'N');
        }
    }
}

/* The reader whose error is all that tells what is wrong; NULL if there is better evidence. */
static const Reading *quoted_reader(const Cause *cause) {
    const Discrepancy *discrepancy = &cause->discrepancy;
    if (cause->anomaly || cause->memo) return NULL;
    if (discrepancy->kind == DISCREPANCY_INTERNAL) return discrepancy->first;
    return discrepancy->kind == DISCREPANCY_ACCEPTANCE ? discrepancy->second : NULL;
}

static const char *subject_of(const Cause *cause) {
    if (cause->memo) return "memo";
    if (cause->opcodes) return cause->opcodes;
    if (anomalies[cause->anomaly].subject) return anomalies[cause->anomaly].subject;
    return cause->site.in.opcode ? opcode_family(cause->site.in.opcode) : "?";
}

/* A disassembler is only compared once the loaders agree. */
static bool stands_for_all_loaders(const Discrepancy *discrepancy, const Reading *reader) {
    return discrepancy->second && !discrepancy_is_among_loaders(discrepancy) &&
           reading_loads(reader);
}

static bool have_one_name(const Discrepancy *discrepancy) {
    return discrepancy->second && slice_equal(discrepancy->first->name, discrepancy->second->name);
}

/* A version is there only if nothing else tells two readers apart, so that an id lasts from one
 * Python to the next. */
static char *reader_key(const Cause *cause, const Reading *reader, const char *type) {
    if (!reader) return g_strdup("");
    if (stands_for_all_loaders(&cause->discrepancy, reader)) return g_strdup(" loaders");
    GString *key = g_string_new("");
    g_string_printf(key, " %.*s", SLICE_FORMAT(reader->name));
    if (have_one_name(&cause->discrepancy))
        reading_append_series(reader->implementation, g_string_append_c(key, '@'));
    if (type) g_string_append_printf(key, "=%s", type);
    return g_string_free(key, FALSE);
}

void cause_append_key(const Cause *cause, GString *key) {
    static const char *const kinds[] = {
        [DISCREPANCY_VALUE] = "value",           [DISCREPANCY_CALLS] = "calls",
        [DISCREPANCY_ACCEPTANCE] = "acceptance", [DISCREPANCY_MEMORY] = "memory",
        [DISCREPANCY_INTERNAL] = "internal",
    };
    static const char *const memo_kinds[] = {[MEMO_KEYS] = "keys", [MEMO_FETCH] = "fetch"};
    const Discrepancy *discrepancy = &cause->discrepancy;
    g_autofree char *first = reader_key(cause, discrepancy->first, cause->types[0]);
    g_autofree char *second = reader_key(cause, discrepancy->second, cause->types[1]);
    bool is_ordered = discrepancy->kind == DISCREPANCY_ACCEPTANCE && !cause->memo;
    bool swap = !is_ordered && strcmp(first, second) > 0;
    g_string_append_printf(key, "pickle %s%s%s at=%s",
                           cause->memo ? memo_kinds[cause->memo] : kinds[discrepancy->kind],
                           swap ? second : first, swap ? first : second, subject_of(cause));
    if (cause->anomaly) g_string_append_printf(key, " given=%s", anomalies[cause->anomaly].tag);
    if (cause->classes) g_string_append_printf(key, " class=%s", cause->classes);
    const Reading *quoted = quoted_reader(cause);
    if (quoted) append_error_gist(cause, quoted, g_string_append(key, " error="));
}

/* `verb` may be NULL, and gets its s where it needs one. */
static void append_reader(const Cause *cause, const Reading *reader, const char *verb,
                          GString *title) {
    bool all = stands_for_all_loaders(&cause->discrepancy, reader);
    if (all)
        g_string_append(title, "the loaders");
    else
        g_string_append_len(title, reader->name.text, (gssize)reader->name.size);
    if (have_one_name(&cause->discrepancy))
        g_string_append(g_string_append(title, " of "), reader->implementation->name);
    if (verb) g_string_append(g_string_append(g_string_append(title, " "), verb), all ? " " : "s ");
}

static void append_pair(const Cause *cause, const char *rest, GString *title) {
    const Reading *first = cause->discrepancy.first, *second = cause->discrepancy.second;
    append_reader(cause, MIN(first, second), NULL, title);
    append_reader(cause, MAX(first, second), NULL, g_string_append(title, " and "));
    g_string_append(title, rest);
}

static void append_acceptance(const Cause *cause, GString *title) {
    const char *phrase = anomalies[cause->anomaly].phrase;
    append_reader(cause, cause->discrepancy.first, "accept", title);
    g_string_append(g_string_append(title, phrase ? phrase : "what"), phrase ? ", " : " ");
    append_reader(cause, cause->discrepancy.second, "reject", title);
    g_string_append(title, phrase ? "it" : "with ");
    if (!phrase) append_error_gist(cause, cause->discrepancy.second, title);
}

static void append_value(const Cause *cause, GString *title) {
    if (cause->types[0]) {
        append_reader(cause, cause->discrepancy.first, "read", title);
        g_string_append(g_string_append(title, cause->types[0]), " where ");
        append_reader(cause, cause->discrepancy.second, "read", title);
        g_string_append(title, cause->types[1]);
        return;
    }
    append_pair(cause, " build different values", title);
    if (cause->anomaly) g_string_append_printf(title, " from %s", anomalies[cause->anomaly].phrase);
}

static void append_calls(const Cause *cause, GString *title) {
    bool same_globals = globals_equal(cause->discrepancy.first->fields[FIELD_GLOBALS],
                                      cause->discrepancy.second->fields[FIELD_GLOBALS]);
    append_pair(cause, same_globals ? " see different persistent ids" : " see different globals",
                title);
    if (cause->anomaly)
        g_string_append_printf(title, ", given %s", anomalies[cause->anomaly].phrase);
}

static void append_memory(const Cause *cause, GString *title) {
    append_reader(cause, cause->discrepancy.first, "allocate", title);
    g_string_append(title, "as much memory as a tiny payload asks for");
}

static void append_internal(const Cause *cause, GString *title) {
    append_reader(cause, cause->discrepancy.first, "raise", title);
    append_error_gist(cause, cause->discrepancy.first, title);
}

static void append_memo(const Cause *cause, GString *title) {
    append_pair(cause, " hold different keys", title);
    if (cause->memo == MEMO_FETCH) g_string_append(title, ", and so reach different results");
}

void cause_append_title(const Cause *cause, GString *title) {
    static void (*const appenders[])(const Cause *, GString *) = {
        [DISCREPANCY_VALUE] = append_value,           [DISCREPANCY_CALLS] = append_calls,
        [DISCREPANCY_ACCEPTANCE] = append_acceptance, [DISCREPANCY_MEMORY] = append_memory,
        [DISCREPANCY_INTERNAL] = append_internal,
    };
    g_string_append(g_string_append(title, subject_of(cause)), ": ");
    (cause->memo ? append_memo : appenders[cause->discrepancy.kind])(cause, title);
    if (cause->classes) g_string_append_printf(title, ", given %s", cause->classes);
}
