#include "lang/pickle/declared.h"

#include "lang/pickle/opcodes.h"
#include "target/crash/pattern.h"

/* The opcodes that each protocol added. */
static const uint8_t added[PROTOCOL_MAX + 1][20] = {
    [1] = {OP_BININT, OP_BININT1, OP_BININT2, OP_BINSTRING, OP_SHORT_BINSTRING, OP_BINUNICODE,
           OP_BINFLOAT, OP_EMPTY_LIST, OP_APPENDS, OP_EMPTY_TUPLE, OP_EMPTY_DICT, OP_SETITEMS,
           OP_POP_MARK, OP_BINGET, OP_LONG_BINGET, OP_BINPUT, OP_LONG_BINPUT, OP_OBJ, OP_BINPERSID},
    [2] = {OP_LONG1, OP_LONG4, OP_NEWTRUE, OP_NEWFALSE, OP_TUPLE1, OP_TUPLE2, OP_TUPLE3, OP_EXT1,
           OP_EXT2, OP_EXT4, OP_NEWOBJ, OP_PROTO},
    [3] = {OP_BINBYTES, OP_SHORT_BINBYTES},
    [4] = {OP_BINBYTES8, OP_SHORT_BINUNICODE, OP_BINUNICODE8, OP_EMPTY_SET, OP_ADDITEMS,
           OP_FROZENSET, OP_MEMOIZE, OP_STACK_GLOBAL, OP_NEWOBJ_EX, OP_FRAME},
    [5] = {OP_BYTEARRAY8, OP_NEXT_BUFFER, OP_READONLY_BUFFER},
};

char *declared_text(const GString *reply, const char *word) {
    g_autofree char *text = g_strdup_printf("^%s(?: (.*?))?\\r?$", word);
    g_autoptr(GRegex) line = pattern_compile(text);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(line, reply->str, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static GStrv declared_words(const GString *reply, const char *word) {
    g_autofree char *text = declared_text(reply, word);
    return text && *g_strstrip(text) ? g_regex_split_simple("[ ,]+", text, G_REGEX_RAW, 0) : NULL;
}

static bool restrict_opcodes(GStrv names, const char *adapter, Settings *settings, GError **error) {
    bool takes[256] = {[OP_STOP] = true};
    for (; *names; names++) {
        size_t i = 0;
        while (i < OPCODE_COUNT && !g_str_equal(pickle_opcodes[pickle_codes[i]].name, *names)) i++;
        if (i == OPCODE_COUNT)
            return error_set(error, "%s declares the opcode %s; use pickletools' names", adapter,
                             *names);
        takes[pickle_codes[i]] = true;
    }
    for (size_t code = 0; code < G_N_ELEMENTS(takes); code++)
        settings->lacks_opcode[code] |= !takes[code];
    return true;
}

static bool restrict_protocols(GStrv numbers, const char *adapter, Settings *settings,
                               GError **error) {
    bool takes[256] = {0};
    guint64 highest = 0;
    for (guint64 protocol; *numbers; numbers++) {
        if (!g_ascii_string_to_unsigned(*numbers, 10, 0, PROTOCOL_MAX, &protocol, NULL))
            return error_set(error, "%s declares the protocol %s; they go from 0 to %d", adapter,
                             *numbers, PROTOCOL_MAX);
        takes[protocol] = true;
        highest = MAX(highest, protocol);
    }
    for (size_t protocol = 0; protocol < G_N_ELEMENTS(takes); protocol++)
        settings->lacks_protocol[protocol] |= !takes[protocol];
    for (size_t protocol = highest + 1; protocol <= PROTOCOL_MAX; protocol++)
        for (const uint8_t *code = added[protocol]; *code; code++)
            settings->lacks_opcode[*code] = true;
    return true;
}

bool declared_restrict(const GString *reply, const char *adapter, Settings *settings,
                       GError **error) {
    g_auto(GStrv) opcodes = declared_words(reply, "opcodes");
    g_auto(GStrv) protocols = declared_words(reply, "protocols");
    return (!opcodes || restrict_opcodes(opcodes, adapter, settings, error)) &&
           (!protocols || restrict_protocols(protocols, adapter, settings, error));
}
