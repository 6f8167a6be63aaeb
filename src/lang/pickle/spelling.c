#include "lang/pickle/spelling.h"

/* The smallest valid payload around an opcode's argument. */
typedef struct {
    uint8_t code;
    const char *before, *opening, *closing;
} Carrier;

static const Carrier carriers[] = {
    {OP_INT, "", "", "\n"},
    {OP_LONG, "", "", "\n"},
    {OP_FLOAT, "", "", "\n"},
    {OP_GET,
     "Nq\x01q\x09q\x0b"
     "0",
     "", "\n"}, /* stores under every key that an example can mean */
    {OP_PUT, "N", "", "\n"},
    {OP_GLOBAL, "", "", "\nk\n"},
    {OP_INST, "(", "", "\nk\n"},
    {OP_PERSID, "", "", "\n"},
    {OP_STRING, "", "'", "'\n"},
    {OP_SHORT_BINSTRING, "", "", ""},
    {OP_UNICODE, "", "", "\n"},
    {OP_SHORT_BINUNICODE, "", "", ""},
};

static GString *carry(const Carrier *carrier, Slice argument, bool truncated) {
    GString *payload = g_string_append_c(g_string_new(carrier->before), (char)carrier->code);
    if (pickle_opcodes[carrier->code].shape == ARG_COUNTED)
        g_string_append_c(payload, (char)(argument.size + truncated));
    g_string_append_len(g_string_append(payload, carrier->opening), argument.text,
                        (gssize)argument.size);
    return truncated ? payload : g_string_append(g_string_append(payload, carrier->closing), ".");
}

/* An example must make the difference, and a plain argument must not. */
static bool makes_difference(const ReaderPair *pair, const Carrier *carrier, Anomaly spelling) {
    const Slice *examples = anomalies[spelling].examples;
    for (size_t i = 0; i < ANOMALY_EXAMPLES && examples[i].text; i++)
        if (experiment_reproduces(pair, carry(carrier, examples[i], spelling == ANOMALY_TRUNCATED)))
            return !experiment_reproduces(pair, carry(carrier, (Slice)SLICE("1"), false));
    return false;
}

static bool take_like_arguments(const Opcode *one, const Opcode *other) {
    return opcode_has_numeral(one) ? opcode_has_numeral(other) : one->meaning == other->meaning;
}

char *spelling_opcodes(const ReaderPair *pair, const Opcode *opcode, Anomaly spelling) {
    g_autoptr(GString) names = g_string_new("");
    bool has_own = false;
    for (const Carrier *it = carriers; it < carriers + G_N_ELEMENTS(carriers); it++) {
        const Opcode *other = &pickle_opcodes[it->code];
        if (!take_like_arguments(opcode, other) || !makes_difference(pair, it, spelling)) continue;
        g_string_append(g_string_append(names, names->len ? ", " : ""), opcode_family(other));
        has_own |= g_str_equal(opcode_family(other), opcode_family(opcode));
    }
    return has_own ? g_strdup(names->str) : NULL;
}
