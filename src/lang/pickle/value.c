/* Values stay in the drivers' notation, and are walked token by token rather than parsed. */
#include "lang/pickle/value.h"

typedef enum {
    TYPE_NONE,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_STR,
    TYPE_BYTES,
    TYPE_BYTEARRAY,
    TYPE_LIST,
    TYPE_TUPLE,
    TYPE_DICT,
    TYPE_SET,
    TYPE_UNDEFINED,
    TYPE_REFERENCE,
    TYPE_OBJECT,
    TYPE_PUNCTUATION,
} Type;

static const char *const type_names[] = {
    "None",   "a bool",  "an int", "a float", "a str",     "bytes",           "a bytearray",
    "a list", "a tuple", "a dict", "a set",   "undefined", "a shared object", "an object",
};

/* A token's type, by how it starts. */
static const struct {
    const char *start;
    Type type;
} starts[] = {
    {"\"", TYPE_STR},
    {"b\"", TYPE_BYTES},
    {"bytearray\"", TYPE_BYTEARRAY},
    {"None", TYPE_NONE},
    {"True", TYPE_BOOL},
    {"False", TYPE_BOOL},
    {"set{", TYPE_SET},
    {"frozenset{", TYPE_SET},
    {"nan", TYPE_FLOAT},
    {"f", TYPE_FLOAT},
    {"[", TYPE_LIST},
    {"(", TYPE_TUPLE},
    {"{", TYPE_DICT},
    {"undefined", TYPE_UNDEFINED},
    {"@", TYPE_REFERENCE},
};

static bool is_separator(char byte) {
    return byte && strchr(",: )]}", byte);
}

static Type type_of(Slice token) {
    if (is_separator(*token.text)) return TYPE_PUNCTUATION;
    if (g_ascii_isdigit(*token.text) || *token.text == '-') return TYPE_INT;
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (slice_starts(token, starts[i].start)) return starts[i].type;
    return TYPE_OBJECT;
}

/* A token is a separator, or a word with the string or the opening bracket that follows it. */
static bool next_token(Slice *rest, Slice *token) {
    if (!rest->size) return false;
    const char *at = rest->text, *end = at + rest->size;
    if (slice_starts(*rest, "class:")) at += strlen("class:");
    while (at < end && !is_separator(*at) && !strchr("\"([{", *at)) at++;
    if (at < end && *at == '"') {
        const char *closing = memchr(at + 1, '"', end - at - 1);
        at = closing ? closing + 1 : end;
    } else if (at == rest->text || (at < end && !is_separator(*at))) {
        at++;
    }
    *token = (Slice){rest->text, at - rest->text};
    *rest = (Slice){at, end - at};
    return true;
}

static bool is_real(Slice token) {
    return token.size == 17 && *token.text == 'f' && g_ascii_isxdigit(token.text[1]);
}

static double real_of(Slice token) {
    guint64 bits = g_ascii_strtoull(token.text + 1, NULL, 16);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static void print_real(double real, GString *text) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", real);
    if (g_ascii_strtod(digits, NULL) != real) g_ascii_dtostr(digits, sizeof digits, real);
    g_string_append(g_string_append(text, digits), strpbrk(digits, ".en") ? "" : ".0");
}

/* The notation has quotes and backslashes in hex. They are shown as they are, after `escape`. */
static void print_unescaped(Slice words, const char *escape, GString *text) {
    for (size_t i = 0; i < words.size; i++) {
        Slice rest = {words.text + i, words.size - i};
        const char *byte = slice_starts(rest, "\\x5c")   ? "\\"
                           : slice_starts(rest, "\\x22") ? "\""
                                                         : NULL;
        if (byte) i += strlen("x5c");
        g_string_append_c(g_string_append(text, byte ? escape : ""), byte ? *byte : *rest.text);
    }
}

void message_print(Slice message, GString *text) {
    print_unescaped(message, "", text);
}

void value_print(Slice value, GString *text) {
    for (Slice token; next_token(&value, &token);) {
        if (is_real(token))
            print_real(real_of(token), text);
        else
            print_unescaped(token, "\\", text);
    }
}

static Type loosen(Type type) {
    return type == TYPE_FLOAT       ? TYPE_INT
           : type == TYPE_TUPLE     ? TYPE_LIST
           : type == TYPE_BYTEARRAY ? TYPE_BYTES
                                    : type;
}

static Slice from_quote(Slice token) {
    const char *quote = memchr(token.text, '"', token.size);
    return (Slice){quote, token.text + token.size - quote};
}

static bool tokens_loosely_equal(Slice a, Slice b, Type type) {
    if (slice_equal(a, b) || type == TYPE_LIST) return true;
    if (type == TYPE_PUNCTUATION) return strchr(")]", *a.text) && strchr(")]", *b.text);
    if (type == TYPE_BYTES) return slice_equal(from_quote(a), from_quote(b));
    if (type != TYPE_INT || is_real(a) == is_real(b)) return false;
    /* A long double holds every 64-bit integer, so a rounded one does not pass. */
    return real_of(is_real(a) ? a : b) == strtold(is_real(a) ? b.text : a.text, NULL);
}

bool values_loosely_equal(Slice a, Slice b) {
    Slice left, right;
    while (next_token(&a, &left) && next_token(&b, &right)) {
        Type type = loosen(type_of(left)), other = loosen(type_of(right));
        unsigned both = 1U << type | 1U << other;
        if (both & (1 << TYPE_SET | 1 << TYPE_REFERENCE | 1 << TYPE_OBJECT)) return true;
        if (type != other || !tokens_loosely_equal(left, right, type)) return false;
    }
    return !a.size && !b.size;
}

static bool next_key(Slice *rest, int *depth, Slice *key) {
    for (Slice token; next_token(rest, &token); *key = token) {
        char last = token.text[token.size - 1];
        if (last == ':' && *depth == 1) return true;
        *depth += (strchr("([{", last) != NULL) - (strchr(")]}", last) != NULL);
    }
    return false;
}

bool value_keys_within(Slice some, Slice all) {
    int depths[2] = {0};
    for (Slice key = {0}, other = {0}; next_key(&some, &depths[0], &key);) {
        do
            if (!next_key(&all, &depths[1], &other)) return false;
        while (!slice_equal(key, other));
    }
    return true;
}

void type_counts_add(TypeCounts *types, Slice value, int weight, bool loosely) {
    for (Slice token; next_token(&value, &token);) {
        Type type = loosely ? loosen(type_of(token)) : type_of(token);
        if (!loosely || type < TYPE_SET || type == TYPE_UNDEFINED) types->counts[type] += weight;
    }
}

const char *type_counts_surplus(const TypeCounts *types, int sign) {
    for (Type type = 0; type < TYPE_PUNCTUATION; type++)
        if (types->counts[type] * sign > 0) return type_names[type];
    return NULL;
}

bool value_next_string(Slice *list, Slice *string) {
    while (next_token(list, string))
        if (*string->text == '"') return true;
    return false;
}
