#include "lang/pickle/anomaly.h"

#define FRAME_OF(length) "\x95" length "\0\0\0\0\0\0\0"

const AnomalyKind anomalies[] = {
    [ANOMALY_TRUNCATED] = {"truncated", "a truncated argument", "arguments", {SLICE("11")}},
    [ANOMALY_NUL] = {"nul", "a NUL byte", NULL, {SLICE("1\0")}},
    [ANOMALY_EMPTY] = {"empty", "an empty line", NULL, {SLICE("")}},
    [ANOMALY_BASE_PREFIX] = {"base-prefix", "a base prefix", NULL, {SLICE("0x1")}},
    [ANOMALY_LEADING_ZERO] = {"leading-zero",
                              "a leading zero",
                              NULL,
                              {SLICE("001"), SLICE("011"), SLICE("09")}},
    [ANOMALY_UNDERSCORE] = {"underscore", "an underscore", NULL, {SLICE("1_1")}},
    [ANOMALY_SPACE] = {"space", "a space around the number", NULL, {SLICE(" 1"), SLICE("1 ")}},
    [ANOMALY_PLUS] = {"plus", "a plus sign", NULL, {SLICE("+1")}},
    [ANOMALY_NO_NUMBER] = {"no-number", "a malformed number", NULL, {SLICE("1z"), SLICE("z")}},
    [ANOMALY_ESCAPE] = {"escape", "a backslash escape", NULL, {SLICE("\\x41"), SLICE("\\x")}},
    [ANOMALY_NON_ASCII] = {"non-ascii", "non-ASCII text", NULL, {SLICE("\xc3\xa9"), SLICE("\xff")}},

    [ANOMALY_UNKNOWN_OPCODE] = {"unknown-opcode", "an unknown opcode", "opcodes"},
    [ANOMALY_MISSING_STOP] = {"no-stop", "a missing STOP", "STOP"},
    [ANOMALY_MISSING_MARK] = {"no-mark", "a missing MARK", "stack"},
    [ANOMALY_MARK_AS_OPERAND] = {"mark-as-operand", "a MARK as an operand", "stack"},
    [ANOMALY_MISSING_OPERAND] = {"no-operand", "a missing operand", "stack"},
    [ANOMALY_ODD_ITEMS] = {"odd-items", "an odd number of items", "DICT, SETITEMS"},
    [ANOMALY_MISSING_CLASS] = {"no-class", "a missing class"},
    [ANOMALY_FRAME_PARTED] = {"frame-parted", "a frame that ends between an opcode and its data",
                              "FRAME"},
    [ANOMALY_FRAME_SPLIT] = {"frame-split",
                             "an argument that crosses the end of a frame",
                             "FRAME",
                             {SLICE(FRAME_OF("\2") "M\1\1.")}},
    [ANOMALY_FRAME_NESTED] = {"frame-nested",
                              "a frame inside another",
                              "FRAME",
                              {SLICE(FRAME_OF("\13") FRAME_OF("\2") "N.")}},
    [ANOMALY_FRAME_OVERLONG] = {"frame-overlong",
                                "a truncated frame",
                                "FRAME",
                                {SLICE(FRAME_OF("\3") "N.")}},
    [ANOMALY_FRAME_ANY] = {"frame-any", "a frame of any wrong length", "FRAME"},

    [ANOMALY_EMPTY_BATCH] = {"empty-batch", "an empty batch for an unsuitable target"},
    [ANOMALY_UNDECODABLE] = {"undecodable", "undecodable text"},
    [ANOMALY_UNPARSABLE] = {"unparsable", "a malformed number"},
    [ANOMALY_WRONG_TYPES] = {"wrong-types", "operands of the wrong type"},
};

static uint32_t bit_if(bool condition, Anomaly anomaly) {
    return (uint32_t)condition << anomaly;
}

static bool is_ascii(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.text[i] & 0x80) return false;
    return true;
}

static bool is_space(char byte) {
    return g_ascii_isspace(byte) || byte == '\v';
}

static uint32_t number_spellings(Slice text, bool integer) {
    if (!text.size) return 1U << ANOMALY_EMPTY;
    const char *digits = text.text; /* the line's own newline, or a NUL, ends every scan */
    while (is_space(*digits) && *digits != '\n') digits++;
    bool plus = *digits == '+';
    digits += plus || *digits == '-';
    bool zero = digits[0] == '0';
    size_t length = strspn(digits, integer ? "0123456789L" : "0123456789.eE+-");
    return bit_if(memchr(text.text, 0, text.size), ANOMALY_NUL) |
           bit_if(zero && digits[1] && strchr("xXoObB", digits[1]), ANOMALY_BASE_PREFIX) |
           bit_if(integer && zero && (g_ascii_isdigit(digits[1]) || digits[1] == '_'),
                  ANOMALY_LEADING_ZERO) |
           bit_if(slice_has(text, "_"), ANOMALY_UNDERSCORE) |
           bit_if(is_space(text.text[0]) || is_space(text.text[text.size - 1]), ANOMALY_SPACE) |
           bit_if(plus, ANOMALY_PLUS) |
           bit_if(!length || digits + length < text.text + text.size, ANOMALY_NO_NUMBER);
}

static bool has_empty_line(Slice text) {
    return !text.size || text.text[0] == '\n' || text.text[text.size - 1] == '\n';
}

uint32_t anomaly_spellings(const Site *site) {
    const Opcode *opcode = site->in.opcode;
    if (!opcode) return 0;
    if (site->in.truncated) return 1U << ANOMALY_TRUNCATED;
    Slice text = {site->data, site->in.size};
    bool lines = opcode->shape == ARG_LINES;
    if (!opcode_has_words(opcode))
        return lines ? number_spellings(text, opcode->meaning != AS_REAL) : 0;
    return bit_if(lines && opcode->width == 2 && has_empty_line(text), ANOMALY_EMPTY) |
           bit_if(lines && slice_has(text, "\\"), ANOMALY_ESCAPE) |
           bit_if(!is_ascii(text), ANOMALY_NON_ASCII);
}

Anomaly anomaly_of_spelling(const Site *site) {
    return MAX(g_bit_nth_lsf(anomaly_spellings(site), -1), ANOMALY_NONE);
}

Anomaly anomaly_of_stack(const Site *site) {
    const Opcode *opcode = site->in.opcode;
    bool takes_mark = opcode->flags & TAKES_MARK;
    if (takes_mark && !site->marks) return ANOMALY_MISSING_MARK;
    size_t items = takes_mark ? site->under : site->items, marks = site->marks - takes_mark;
    if (items < opcode->operands && !(site->in.code == OP_POP && marks))
        return marks ? ANOMALY_MARK_AS_OPERAND : ANOMALY_MISSING_OPERAND;
    if (opcode->flags & TAKES_PAIRS && site->items % 2) return ANOMALY_ODD_ITEMS;
    if (site->in.code == OP_OBJ && !site->items) return ANOMALY_MISSING_CLASS;
    return takes_mark && opcode->operands && !site->items ? ANOMALY_EMPTY_BATCH : ANOMALY_NONE;
}

Anomaly anomaly_of_framing(const Site *site) {
    return site->framing ? ANOMALY_FRAME_PARTED + (site->framing - FRAMING_PARTED) : ANOMALY_NONE;
}

Site anomaly_likeliest_site(const GString *payload) {
    size_t count = 0;
    EACH_INSTRUCTION(in, payload) {
        if (in.code == OP_STOP) break;
        count++;
        if (anomaly_spellings(&(Site){in, payload->str + in.data})) break;
    }
    return site_at(payload, MAX(count, 1) - 1);
}
