/* The literals that are computed rather than listed. */
#include "lang/js/gen/core.h"

#include <inttypes.h>
#include <math.h>

/* Blocks of Unicode that engines treat differently: by width, case, direction or composition. */
static const struct {
    gunichar first, last;
} blocks[] = {
    {'a', 'f'},         {'a', 'z'},         {'A', 'Z'},         {'0', '9'},
    {0x20, 0x7e},       {0x00, 0x1f},       {0x80, 0xff},       {0x100, 0x24f},
    {0x300, 0x36f},     {0x370, 0x3ff},     {0x400, 0x52f},     {0x590, 0x6ff},
    {0x900, 0xdff},     {0x1100, 0x11ff},   {0x1e00, 0x1fff},   {0x2000, 0x218f},
    {0x2460, 0x2d2f},   {0x3000, 0x33ff},   {0xa640, 0xabff},   {0xac00, 0xd7a3},
    {0xd800, 0xdfff},   {0xf900, 0xffff},   {0x10400, 0x104ff}, {0x1d100, 0x1d7ff},
    {0x1f1e6, 0x1f64f}, {0x2f800, 0x2fa1d}, {0, 0x10ffff},
};

/* Engines follow different versions of Unicode, which agree on the blocks up to Latin-1. */
enum { SETTLED_BLOCKS = 7 };

void js_small(Generator *g) {
    unsigned value = choice_small(g->choices, 17);
    if (value >= 10) g_string_append_c(g->out, '1');
    g_string_append_c(g->out, '0' + value % 10);
}

/* Without a leading zero. */
void js_digits(Generator *g) {
    unsigned count = choice_small(g->choices, 60);
    g_string_append_c(g->out, '1' + choice_below(g->choices, 9));
    Rng digits = {choice_bits(g->choices)};
    while (count--) g_string_append_c(g->out, '0' + rng_below(&digits, 10));
}

/* Near a power of two, or any 32 bits. */
void js_random_int(Generator *g) {
    int64_t value = INT64_C(1) << choice_below(g->choices, 33);
    value += (int64_t)choice_below(g->choices, 3) - 1;
    if (choice_chance(g->choices, 1, 4)) value = choice_bits(g->choices);
    js_emitf(g, "%" PRId64, choice_chance(g->choices, 1, 3) ? -value : value);
}

void js_random_double(Generator *g) {
    double value = choice_small(g->choices, 1 << 30) + 0.5;
    int exponent = (int)choice_small(g->choices, 990);
    value = ldexp(value,
                  choice_chance(g->choices, 1, 2) ? -exponent - 80 * (exponent > 900) : exponent);
    if (choice_chance(g->choices, 1, 3)) value = -value;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    js_emit(g, g_ascii_formatd(text, sizeof text,
                               choice_chance(g->choices, 1, 2) ? "%.3g" : "%.17g", value));
}

static void emit_character(Generator *g, gunichar c) {
    if (c > 0xffff)
        js_emitf(g, "\\u%04x\\u%04x", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
    else if (c < 0x7f && g_ascii_isalnum(c))
        g_string_append_c(g->out, c);
    else
        js_emitf(g, c > 0xff ? "\\u%04x" : "\\x%02x", c);
}

/* The inside of a string literal: a few characters of one block. */
void js_characters(Generator *g) {
    size_t offered = js_allows(g, NEED_LOOSE) ? G_N_ELEMENTS(blocks) : SETTLED_BLOCKS;
    size_t block = choice_below(g->choices, offered);
    unsigned size = blocks[block].last - blocks[block].first + 1;
    for (unsigned count = 1 + choice_small(g->choices, 8); count; count--)
        emit_character(g, blocks[block].first + choice_below(g->choices, size));
}
