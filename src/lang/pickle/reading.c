/* A reply is lines of a word and its text. A role's word opens a reading, and the rest are fields.
 */
#include "lang/pickle/reading.h"

static const Slice role_words[ROLE_COUNT] = {
    SLICE("loader"),       SLICE("loose-loader"), SLICE("restricted-loader"),
    SLICE("disassembler"), SLICE("scanner"),      SLICE("sequence")};

static const Slice field_words[FIELD_COUNT] = {
    [FIELD_VALUE] = SLICE("value"),
    [FIELD_MEMO] = SLICE("memo"),
    [FIELD_METASTACK] = SLICE("metastack"),
    [FIELD_STACK] = SLICE("stack"),
    [FIELD_COMPLETED] = SLICE("completed"),
    [FIELD_REACHED] = SLICE("reached"),
    [FIELD_GLOBALS] = SLICE("globals"),
    [FIELD_PERSISTENT] = SLICE("persistent"),
    [FIELD_ERROR] = SLICE("error"),
    [FIELD_OFFSET] = SLICE("offset"),
    [FIELD_UNSUPPORTED] = SLICE("unsupported"),
    [FIELD_FLAGGED] = SLICE("flagged"),
    [FIELD_REFUSED] = SLICE("refused"),
    [FIELD_LINE] = SLICE("line"),
    [FIELD_SITE] = SLICE("site"),
    [FIELD_BINARY] = SLICE("binary"),
};

const char *field_name(Field field) {
    return field_words[field].text;
}

/* The index of the word that the line opens with, which is then taken off it; else `count`. */
static inline size_t take_word(Slice *line, const Slice *words, size_t count) {
#pragma GCC unroll 16 /* so that each word is compared as a constant */
    for (size_t i = 0; i < count; i++) {
        size_t size = words[i].size;
        if (line->size < size || memcmp(line->text, words[i].text, size) != 0) continue;
        if (line->size > size && line->text[size++] != ' ') continue;
        *line = (Slice){line->text + size, line->size - size};
        return i;
    }
    return count;
}

/* Lines that mean nothing are passed over, so that a library may print what it likes. */
static void parse_reply(Readings *readings, const Implementation *implementation,
                        const GString *reply) {
    Reading *reading = NULL;
    const char *end = reply->str + reply->len;
    for (const char *at = reply->str, *newline; (newline = memchr(at, '\n', end - at));
         at = newline + 1) {
        Slice line = {at, newline - at};
        Field field = take_word(&line, field_words, FIELD_COUNT);
        if (field < FIELD_COUNT) {
            bool no_calls = (field == FIELD_GLOBALS || field == FIELD_PERSISTENT) &&
                            (!line.size || slice_starts(line, "[]"));
            if (reading && !no_calls) reading->fields[field] = line;
            continue;
        }
        Role role = take_word(&line, role_words, ROLE_COUNT);
        if (role == ROLE_COUNT) continue;
        if (readings->count == READINGS_MAX) return;
        *(reading = &readings->all[readings->count++]) = (Reading){role, line, implementation};
    }
}

void readings_parse(Readings *readings, const Results *results) {
    readings->count = 0;
    for (size_t side = 0; side < results->count; side++)
        if (results->outcomes[side].end == END_CLEAN)
            parse_reply(readings, results->implementations[side], results->outcomes[side].output);
}

const Reading *readings_find(const Readings *readings, const char *name) {
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++)
        if (!reading_is_adapted(r) && slice_equal(r->name, (Slice){name, strlen(name)})) return r;
    return NULL;
}

void reading_append_series(const Implementation *implementation, GString *key) {
    bool is_python = implementation->role != DRIVER_ADAPTER && implementation->version;
    const char *name = is_python ? implementation->version : implementation->name;
    const char *minor = is_python ? strchr(name, '.') : NULL;
    size_t size = minor ? minor + 1 - name + strcspn(minor + 1, ".") : strcspn(name, " ");
    g_string_append_len(key, name, (gssize)size);
}
