/* Well-formed arguments of every type. Their odd spellings are faults, in faults.c. */
#include "lang/pickle/generator.h"

#include <string.h>

/* What an argument may hold. */
enum { WORDS = 1 << 0, RAW = 1 << 1, WIDE = 1 << 2, ESCAPED = 1 << 3, LENGTHY = 1 << 4 };

static void append_decimal(PickleGenerator *g, uint64_t number) {
    char digits[20], *first = digits + sizeof digits;
    unsigned count = 0;
    do *--first = (char)('0' + number % 10);
    while (++count < g->settings->digits_max && (number /= 10));
    g_string_append_len(g->out, first, count);
}

static void append_binary(PickleGenerator *g, size_t width, uint64_t number) {
    char bytes[8];
    little_endian_write(bytes, width, number);
    g_string_append_len(g->out, bytes, (gssize)width);
}

/* One draw stands for all the bytes, which keeps trees small. */
static void append_random(PickleGenerator *g, size_t size, uint8_t lowest, unsigned range) {
    Rng rng = {choice_bits(g->choices)};
    while (size--) g_string_append_c(g->out, (char)(lowest + rng_below(&rng, range)));
}

uint64_t draw_edge(PickleGenerator *g) {
    static const uint64_t below_powers[] = {G_MAXINT8,  G_MAXUINT8,  G_MAXINT16, G_MAXUINT16,
                                            G_MAXINT32, G_MAXUINT32, G_MAXINT64, G_MAXUINT64};
    uint64_t edge = CHOICE_OF(g->choices, below_powers);
    return edge + choice_below(g->choices, 3);
}

/* Mostly near the longest allowed, which is where limits are met. */
static size_t draw_long_size(PickleGenerator *g, unsigned most) {
    return most - choice_small(g->choices, most + 1);
}

static void small_integer(PickleGenerator *g) {
    append_decimal(g, choice_small(g->choices, 1000));
}

static void any_integer(PickleGenerator *g) {
    append_decimal(g, choice_bits(g->choices));
}

static void edge_integer(PickleGenerator *g) {
    append_decimal(g, draw_edge(g));
}

static void long_integer(PickleGenerator *g) {
    g_string_append_c(g->out, '1');
    append_random(g, draw_long_size(g, g->settings->digits_max - 1), '0', 10);
}

static const Writer integer_rows[] = {
    {{"small", 1000}, small_integer},
    {{"any", 400}, any_integer},
    {{"edge", 200}, edge_integer},
    {{"long", 1000, LENGTHY}, long_integer},
};
static Menu integers = MENU("pickle integer", integer_rows);

static void write_integer(PickleGenerator *g) {
    if (choice_chance(g->choices, 1, 6)) g_string_append_c(g->out, '-');
    integer_rows[choice_pick(g->choices, &integers, g->lengthy ? LENGTHY : 0)].write(g);
}

static void write_real(PickleGenerator *g) {
    static const char *const tails[] = {"", ".", ".5", ".0", ".25", "e0", "e22", "E-7", "e-324"};
    write_integer(g);
    if (g->settings->digits_max >= 23) g_string_append(g->out, CHOICE_OF(g->choices, tails));
}

static void write_binary_real(PickleGenerator *g) {
    static const uint16_t heads[] = {0, 0x3ff0, 0x8000, 0x4009, 0x7ff0, 0xfff0, 0x7ff8, 0x7fef};
    append_binary(g, 2, GUINT16_SWAP_LE_BE(CHOICE_OF(g->choices, heads)));
    append_binary(g, 6, choice_small(g->choices, 1 << 16));
}

static void attribute_name(PickleGenerator *g) {
    static const char *const names[] = {"k", "a", "", "b", "x.y", "key", "value"};
    g_string_append(g->out, CHOICE_OF(g->choices, names));
}

/* What the loaders look up on their operands. */
static void special_name(PickleGenerator *g) {
    static const char *const names[] = {
        "append",   "extend",    "add",      "items",           "update", "__new__", "__setstate__",
        "__dict__", "__class__", "__name__", "__getinitargs__", "keys",   "__init__"};
    g_string_append(g->out, CHOICE_OF(g->choices, names));
}

static void letters(PickleGenerator *g) {
    append_random(g, 1 + choice_small(g->choices, 8), 'a', 26);
}

static void two_words(PickleGenerator *g) {
    letters(g);
    g_string_append_c(g->out, choice_chance(g->choices, 1, 2) ? ' ' : '.');
    letters(g);
}

static void many_letters(PickleGenerator *g) {
    append_random(g, draw_long_size(g, g->settings->data_max), 'a', 26);
}

static void any_bytes(PickleGenerator *g) {
    append_random(g, choice_small(g->choices, 12), 0, 256);
}

static void wide_characters(PickleGenerator *g) {
    static const char *const characters[] = {"\u00e9",       "\u20ac", "\U0001f600",
                                             "\xed\xa0\x80", "\uffff", "\xed\xa0\xbd\xed\xb8\x80",
                                             "\U0010ffff"};
    g_string_append(g->out, CHOICE_OF(g->choices, characters));
}

static void escapes(PickleGenerator *g) {
    static const char *const sequences[] = {"\\n",     "\\\\", "\\x41", "\\101",
                                            "\\u20ac", "\\'",  "\\0"};
    g_string_append(g->out, CHOICE_OF(g->choices, sequences));
}

static const Writer data_rows[] = {
    {{"name", 600, WORDS}, attribute_name}, {{"letters", 600}, letters},
    {{"two words", 40}, two_words},         {{"special name", 100, WORDS}, special_name},
    {{"bytes", 1500, RAW}, any_bytes},      {{"wide characters", 200, WIDE}, wide_characters},
    {{"escapes", 100, ESCAPED}, escapes},   {{"long", 1000, LENGTHY}, many_letters},
};
static Menu data = MENU("pickle data", data_rows);

static void write_data(PickleGenerator *g, uint64_t allowed, size_t most) {
    size_t start = g->out->len;
    data_rows[choice_pick(g->choices, &data, allowed | (g->lengthy ? LENGTHY : 0))].write(g);
    g_string_truncate(g->out, start + MIN(most, g->settings->data_max));
}

static void write_counted(PickleGenerator *g, const Opcode *opcode) {
    size_t start = g->out->len + opcode->width;
    uint64_t allowed = opcode->meaning == AS_TEXT     ? WORDS | WIDE
                       : opcode->meaning == AS_STRING ? WORDS | WIDE
                                                      : RAW;
    append_binary(g, opcode->width, 0);
    write_data(g, allowed, opcode->width == 1 ? G_MAXUINT8 : G_MAXUINT);
    little_endian_write(g->out->str + start - opcode->width, opcode->width, g->out->len - start);
}

static void write_line(PickleGenerator *g, uint8_t code) {
    Meaning meaning = pickle_opcodes[code].meaning;
    char quote = meaning == AS_STRING && choice_chance(g->choices, 1, 4) ? '"' : '\'';
    if (meaning == AS_STRING) g_string_append_c(g->out, quote);
    if (meaning == AS_NUMBER)
        write_integer(g);
    else if (meaning == AS_REAL)
        write_real(g);
    else if (meaning == AS_NAME)
        write_data(g, 0, G_MAXUINT);
    else
        write_data(g, WORDS | ESCAPED, G_MAXUINT);
    if (meaning == AS_STRING) g_string_append_c(g->out, quote);
    if (code == OP_LONG && !choice_chance(g->choices, 1, 4)) g_string_append_c(g->out, 'L');
    g_string_append_c(g->out, '\n');
}

static unsigned draw_protocol(PickleGenerator *g) {
    unsigned protocol = choice_below(g->choices, PROTOCOL_MAX + 1);
    for (unsigned tries = 0; tries < PROTOCOL_MAX && g->settings->lacks_protocol[protocol]; tries++)
        protocol = (protocol + 1) % (PROTOCOL_MAX + 1);
    return protocol;
}

static uint64_t draw_number(PickleGenerator *g, const Opcode *opcode) {
    /* Registered in drivers/python/quarrel_adapter/hooks.py; two for each width. */
    static const uint32_t extensions[] = {1, G_MAXUINT8, 256, G_MAXUINT16, 65536, G_MAXINT32};
    switch (opcode->meaning) {
    case AS_EXTENSION: return extensions[choice_below(g->choices, 2 + opcode->width / 2 * 2)];
    case AS_PROTOCOL: return draw_protocol(g);
    case AS_NUMBER:
        return choice_chance(g->choices, 1, 8) ? draw_edge(g)
                                               : choice_small(g->choices, G_MAXUINT32);
    default: return choice_small(g->choices, 32);
    }
}

void write_numbered(PickleGenerator *g, uint8_t code, uint64_t number) {
    g->written++;
    g_string_append_c(g->out, (char)code);
    if (pickle_opcodes[code].shape == ARG_FIXED)
        append_binary(g, pickle_opcodes[code].width, number);
    if (pickle_opcodes[code].shape != ARG_LINES) return;
    append_decimal(g, number);
    g_string_append_c(g->out, '\n');
}

void write_opcode(PickleGenerator *g, uint8_t code) {
    const Opcode *opcode = &pickle_opcodes[code];
    bool indexes = opcode->meaning == AS_PUT || opcode->meaning == AS_GET;
    if (opcode->shape == ARG_FIXED ? code != OP_BINFLOAT : opcode->shape == ARG_LINES && indexes) {
        write_numbered(g, code, draw_number(g, opcode));
        return;
    }
    g->written++;
    g_string_append_c(g->out, (char)code);
    if (opcode->shape == ARG_FIXED) write_binary_real(g);
    if (opcode->shape == ARG_COUNTED) write_counted(g, opcode);
    for (unsigned line = 0; opcode->shape == ARG_LINES && line < opcode->width; line++)
        write_line(g, code);
}

void write_literal(PickleGenerator *g, const char *bytes, size_t size) {
    g_string_append_len(g->out, bytes, (gssize)size);
    for (Instruction in = {0}; instruction_next(&in, bytes, size); g->written++) spend_room(g);
}
