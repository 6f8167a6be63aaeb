/* A line is cut into tokens at the punctuation that cases print around values, so that a value
 * reads the same whether it is shown inside an array, in quotes or bare. */
#include "lang/js/compare/difference.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { DIGITS_FIXED = 15, NUMBER_LONGEST = 40 };

static bool is_same(Printed one, Printed other) {
    return one.size == other.size && (!one.size || memcmp(one.start, other.start, one.size) == 0);
}

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

/* Takes `size` bytes off the front, and `skipped` more. */
static Printed take(Printed *rest, size_t size, size_t skipped) {
    Printed front = {rest->start, size};
    size = MIN(size + skipped, rest->size);
    *rest = (Printed){rest->start + size, rest->size - size};
    return front;
}

Printed js_take_line(Printed *rest) {
    if (!rest->size) return (Printed){0};
    const char *end = memchr(rest->start, '\n', rest->size);
    return take(rest, end ? (size_t)(end - rest->start) : rest->size, 1);
}

bool js_is_exhaustion_hint(Printed line) {
    Printed mark = {JS_EXHAUSTION_MARK, strlen(JS_EXHAUSTION_MARK)};
    return is_same(mark, (Printed){line.start, MIN(line.size, mark.size)});
}

static Printed take_compared_line(Printed *rest) {
    Printed line = js_take_line(rest);
    while (js_is_exhaustion_hint(line)) line = js_take_line(rest);
    return line;
}

static size_t span(Printed text, const char *set, bool within) {
    size_t size = 0;
    while (size < text.size && is_one_of(text.start[size], set) == within) size++;
    return size;
}

static Printed take_token(Printed *rest) {
    if (!rest->size) return *rest;
    take(rest, span(*rest, " \"[]{}", true), 0);
    Printed token = take(rest, span(*rest, " \"[]{},:", false), 0);
    take(rest, span(*rest, "\"]}", true), 0);
    take(rest, MIN(span(*rest, ",:", true), 1), 0);
    return token;
}

static bool read_number(Printed token, double *number) {
    char text[NUMBER_LONGEST], *end;
    if (!token.size || token.size >= sizeof text) return false;
    memcpy(text, token.start, token.size);
    text[token.size] = '\0';
    *number = g_ascii_strtod(text, &end);
    return !*end;
}

/* Takes a run of digits off both, if they are long and mean the same double. */
static bool take_same_number(Printed *one, Printed *other) {
    size_t size = span(*one, "0123456789.", true);
    if (size <= DIGITS_FIXED || size != span(*other, "0123456789.", true)) return false;
    if (size + 2 < MIN(one->size, other->size) && one->start[size] == 'e')
        size +=
            2 + span((Printed){one->start + size + 2, one->size - size - 2}, "0123456789", true);
    double first, second;
    if (size > other->size || !read_number((Printed){one->start, size}, &first) ||
        !read_number((Printed){other->start, size}, &second) || first != second)
        return false;
    take(one, size, 0);
    take(other, size, 0);
    return true;
}

static bool is_same_but_for_digits(Printed one, Printed other) {
    while (one.size && other.size) {
        if (take_same_number(&one, &other)) continue;
        if (!is_same(take(&one, 1, 0), take(&other, 1, 0))) return false;
    }
    return one.size == other.size;
}

/* "TypeError", as opposed to the plain Error that a script throws with words of its own. */
static bool is_error_type(Printed token) {
    static const Printed suffix = {"Error", 5};
    return token.size > suffix.size && span(token, G_CSET_A_2_Z G_CSET_a_2_z, true) == token.size &&
           is_same((Printed){token.start + token.size - suffix.size, suffix.size}, suffix);
}

static bool is_same_error(Printed one, Printed other) {
    Printed type = {one.start, span(one, ":", false)};
    return is_error_type(type) && is_same(type, (Printed){other.start, span(other, ":", false)});
}

static bool says_the_same(Printed one, Printed other, bool lenient) {
    return is_same(one, other) ||
           (lenient && (is_same_error(one, other) || is_same_but_for_digits(one, other)));
}

static void find_tokens(Difference *difference) {
    Printed one = difference->lines[0], other = difference->lines[1];
    while (one.size || other.size) {
        difference->tokens[0] = take_token(&one);
        difference->tokens[1] = take_token(&other);
        if (!is_same_but_for_digits(difference->tokens[0], difference->tokens[1])) return;
    }
    memcpy(difference->tokens, difference->lines, sizeof difference->tokens);
}

bool js_difference_find(Difference *difference, Printed one, Printed other, bool lenient) {
    if (is_same(one, other)) return false;
    for (size_t line = 0; one.size || other.size; line++) {
        Printed first = take_compared_line(&one), second = take_compared_line(&other);
        if (!first.start && !second.start) break;
        if (first.start && second.start && says_the_same(first, second, lenient)) continue;
        *difference = (Difference){line, {first, second}};
        find_tokens(difference);
        return true;
    }
    return false;
}

bool js_difference_is_error(const Difference *difference, int side) {
    return is_error_type(difference->tokens[side]);
}

char *js_difference_kind(const Difference *difference, int side) {
    static const char *const words[] = {"undefined", "null", "NaN", "-0", NULL};
    if (!difference->lines[side].start) return g_strdup("nothing");
    Printed token = difference->tokens[side];
    g_autofree char *text =
        g_strndup(token.size ? token.start : "", MIN(token.size, NUMBER_LONGEST));
    double number;
    if (is_error_type(token) || g_strv_contains(words, text)) return g_steal_pointer(&text);
    if (g_str_equal(text, "true") || g_str_equal(text, "false")) return g_strdup("a boolean");
    return g_strdup(read_number(token, &number) ? "a number" : "text");
}

/* The top of a quiet NaN with no payload, as a double or as a float, of either sign. */
static bool could_be_nan(guint64 bits, unsigned width) {
    guint64 top = bits << (64 - width) << 1 >> 1, mask = G_MAXUINT64 << (64 - width);
    return top == (0x7FF8000000000000 & mask) || top == (0x7FC0000000000000 & mask);
}

/* The token's bits, if they could be the top of a NaN; else 0. */
static guint64 nan_bits(Printed token, unsigned base, unsigned width) {
    g_autofree char *text = g_strndup(token.size ? token.start : "", token.size);
    char *end;
    errno = 0;
    guint64 bits = g_ascii_strtoull(text, &end, base); /* a negative one wraps */
    bool fits = !errno && (width == 64 || bits >> width == 0 || ~bits >> (width - 1) == 0);
    bool is_nan = end != text && (!*end || *end == 'n') && fits && could_be_nan(bits, width);
    return is_nan ? bits << (64 - width) : 0;
}

bool js_difference_is_nan_bits(const Difference *difference) {
    for (unsigned width = 8; width <= 64; width *= 2)
        for (unsigned base = 10; base <= 16; base += 6) {
            guint64 one = nan_bits(difference->tokens[0], base, width);
            guint64 other = nan_bits(difference->tokens[1], base, width);
            if (one && other && one != other) return true;
        }
    return false;
}
