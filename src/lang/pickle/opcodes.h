/* The pickle format: its 68 opcodes, and how a payload divides into them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    ARG_NONE,
    ARG_FIXED,   /* `width` bytes */
    ARG_COUNTED, /* a length of `width` bytes, then that many */
    ARG_LINES,   /* `width` lines */
} ArgumentShape;

/* What an argument means. */
typedef enum {
    AS_NOTHING,
    AS_NUMBER,
    AS_REAL,
    AS_BYTES,
    AS_STRING, /* Python 2's, decoded by the loader's encoding */
    AS_TEXT,
    AS_NAME,
    AS_PUT,
    AS_GET,
    AS_EXTENSION,
    AS_PROTOCOL,
    AS_FRAME,
} Meaning;

enum {
    TAKES_MARK = 1 << 0,   /* pops down to a MARK, before its other operands */
    TAKES_PAIRS = 1 << 1,  /* ...and needs an even number of items above it */
    CHECKS_TYPES = 1 << 2, /* can fail on what only a loader knows */
    CALLS_OUT = 1 << 3,    /* calls find_class or persistent_load */
    PICKS_BY_TYPE = CHECKS_TYPES | TAKES_MARK,
};

/* name, code, argument (shape, width, meaning), operands, results, flags, family */
// clang-format off
#define PICKLE_OPCODES(X) \
    X(NONE,             'N',  NONE,    0, NOTHING,   0, 1, 0, NULL) \
    X(NEWTRUE,          0x88, NONE,    0, NOTHING,   0, 1, 0, NULL) \
    X(NEWFALSE,         0x89, NONE,    0, NOTHING,   0, 1, 0, NULL) \
    X(INT,              'I',  LINES,   1, NUMBER,    0, 1, 0, NULL) \
    X(BININT,           'J',  FIXED,   4, NUMBER,    0, 1, 0, NULL) \
    X(BININT1,          'K',  FIXED,   1, NUMBER,    0, 1, 0, NULL) \
    X(BININT2,          'M',  FIXED,   2, NUMBER,    0, 1, 0, NULL) \
    X(LONG,             'L',  LINES,   1, NUMBER,    0, 1, 0, NULL) \
    X(LONG1,            0x8a, COUNTED, 1, NUMBER,    0, 1, 0, NULL) \
    X(LONG4,            0x8b, COUNTED, 4, NUMBER,    0, 1, 0, NULL) \
    X(FLOAT,            'F',  LINES,   1, REAL,      0, 1, 0, NULL) \
    X(BINFLOAT,         'G',  FIXED,   8, REAL,      0, 1, 0, NULL) \
    X(STRING,           'S',  LINES,   1, STRING,    0, 1, 0, NULL) \
    X(SHORT_BINSTRING,  'U',  COUNTED, 1, STRING,    0, 1, 0, "BINSTRING") \
    X(BINSTRING,        'T',  COUNTED, 4, STRING,    0, 1, 0, NULL) \
    X(SHORT_BINBYTES,   'C',  COUNTED, 1, BYTES,     0, 1, 0, "BINBYTES") \
    X(BINBYTES,         'B',  COUNTED, 4, BYTES,     0, 1, 0, NULL) \
    X(BINBYTES8,        0x8e, COUNTED, 8, BYTES,     0, 1, 0, "BINBYTES") \
    X(BYTEARRAY8,       0x96, COUNTED, 8, BYTES,     0, 1, 0, NULL) \
    X(NEXT_BUFFER,      0x97, NONE,    0, NOTHING,   0, 1, CHECKS_TYPES, NULL) \
    X(READONLY_BUFFER,  0x98, NONE,    0, NOTHING,   1, 1, CHECKS_TYPES, NULL) \
    X(UNICODE,          'V',  LINES,   1, TEXT,      0, 1, 0, NULL) \
    X(SHORT_BINUNICODE, 0x8c, COUNTED, 1, TEXT,      0, 1, 0, "BINUNICODE") \
    X(BINUNICODE,       'X',  COUNTED, 4, TEXT,      0, 1, 0, NULL) \
    X(BINUNICODE8,      0x8d, COUNTED, 8, TEXT,      0, 1, 0, "BINUNICODE") \
    X(EMPTY_TUPLE,      ')',  NONE,    0, NOTHING,   0, 1, 0, NULL) \
    X(TUPLE,            't',  NONE,    0, NOTHING,   0, 1, TAKES_MARK, NULL) \
    X(TUPLE1,           0x85, NONE,    0, NOTHING,   1, 1, 0, NULL) \
    X(TUPLE2,           0x86, NONE,    0, NOTHING,   2, 1, 0, NULL) \
    X(TUPLE3,           0x87, NONE,    0, NOTHING,   3, 1, 0, NULL) \
    X(EMPTY_LIST,       ']',  NONE,    0, NOTHING,   0, 1, 0, NULL) \
    X(LIST,             'l',  NONE,    0, NOTHING,   0, 1, TAKES_MARK, NULL) \
    X(APPEND,           'a',  NONE,    0, NOTHING,   2, 1, CHECKS_TYPES, NULL) \
    X(APPENDS,          'e',  NONE,    0, NOTHING,   1, 1, PICKS_BY_TYPE, NULL) \
    X(EMPTY_DICT,       '}',  NONE,    0, NOTHING,   0, 1, 0, NULL) \
    X(DICT,             'd',  NONE,    0, NOTHING,   0, 1, PICKS_BY_TYPE | TAKES_PAIRS, NULL) \
    X(SETITEM,          's',  NONE,    0, NOTHING,   3, 1, CHECKS_TYPES, NULL) \
    X(SETITEMS,         'u',  NONE,    0, NOTHING,   1, 1, PICKS_BY_TYPE | TAKES_PAIRS, NULL) \
    X(EMPTY_SET,        0x8f, NONE,    0, NOTHING,   0, 1, 0, NULL) \
    X(ADDITEMS,         0x90, NONE,    0, NOTHING,   1, 1, PICKS_BY_TYPE, NULL) \
    X(FROZENSET,        0x91, NONE,    0, NOTHING,   0, 1, PICKS_BY_TYPE, NULL) \
    X(MARK,             '(',  NONE,    0, NOTHING,   0, 0, 0, NULL) \
    X(POP,              '0',  NONE,    0, NOTHING,   1, 0, 0, NULL) \
    X(POP_MARK,         '1',  NONE,    0, NOTHING,   0, 0, TAKES_MARK, NULL) \
    X(DUP,              '2',  NONE,    0, NOTHING,   1, 2, 0, NULL) \
    X(GET,              'g',  LINES,   1, GET,       0, 1, 0, NULL) \
    X(BINGET,           'h',  FIXED,   1, GET,       0, 1, 0, "GET") \
    X(LONG_BINGET,      'j',  FIXED,   4, GET,       0, 1, 0, "GET") \
    X(PUT,              'p',  LINES,   1, PUT,       1, 1, 0, NULL) \
    X(BINPUT,           'q',  FIXED,   1, PUT,       1, 1, 0, "PUT") \
    X(LONG_BINPUT,      'r',  FIXED,   4, PUT,       1, 1, 0, "PUT") \
    X(MEMOIZE,          0x94, NONE,    0, PUT,       1, 1, 0, "PUT") \
    X(EXT1,             0x82, FIXED,   1, EXTENSION, 0, 1, CHECKS_TYPES | CALLS_OUT, "EXT") \
    X(EXT2,             0x83, FIXED,   2, EXTENSION, 0, 1, CHECKS_TYPES | CALLS_OUT, "EXT") \
    X(EXT4,             0x84, FIXED,   4, EXTENSION, 0, 1, CHECKS_TYPES | CALLS_OUT, "EXT") \
    X(GLOBAL,           'c',  LINES,   2, NAME,      0, 1, CALLS_OUT, NULL) \
    X(STACK_GLOBAL,     0x93, NONE,    0, NOTHING,   2, 1, CHECKS_TYPES | CALLS_OUT, NULL) \
    X(REDUCE,           'R',  NONE,    0, NOTHING,   2, 1, CHECKS_TYPES, NULL) \
    X(BUILD,            'b',  NONE,    0, NOTHING,   2, 1, CHECKS_TYPES, NULL) \
    X(INST,             'i',  LINES,   2, NAME,      0, 1, PICKS_BY_TYPE | CALLS_OUT, NULL) \
    X(OBJ,              'o',  NONE,    0, NOTHING,   0, 1, PICKS_BY_TYPE, NULL) \
    X(NEWOBJ,           0x81, NONE,    0, NOTHING,   2, 1, CHECKS_TYPES, NULL) \
    X(NEWOBJ_EX,        0x92, NONE,    0, NOTHING,   3, 1, CHECKS_TYPES, "NEWOBJ") \
    X(PERSID,           'P',  LINES,   1, NAME,      0, 1, CALLS_OUT, NULL) \
    X(BINPERSID,        'Q',  NONE,    0, NOTHING,   1, 1, CALLS_OUT, NULL) \
    X(PROTO,            0x80, FIXED,   1, PROTOCOL,  0, 0, 0, NULL) \
    X(FRAME,            0x95, FIXED,   8, FRAME,     0, 0, 0, NULL) \
    X(STOP,             '.',  NONE,    0, NOTHING,   1, 0, 0, NULL)
// clang-format on

#define PICKLE_CODE(name, code, ...) OP_##name = (code),
enum { PICKLE_OPCODES(PICKLE_CODE) OPCODE_COUNT = 68, PROTOCOL_MAX = 5 };

typedef struct {
    const char *name;   /* NULL for a byte that is no opcode */
    const char *family; /* the name that it shares with other forms of itself; may be NULL */
    uint8_t shape, width, meaning, operands, results, flags;
} Opcode;

extern const Opcode pickle_opcodes[256];
extern const uint8_t pickle_codes[OPCODE_COUNT];

static inline bool opcode_has_words(const Opcode *opcode) {
    return opcode->meaning == AS_STRING || opcode->meaning == AS_TEXT || opcode->meaning == AS_NAME;
}

/* Whether its argument is a number written as text. */
static inline bool opcode_has_numeral(const Opcode *opcode) {
    return opcode->shape == ARG_LINES && !opcode_has_words(opcode);
}

static inline const char *opcode_family(const Opcode *opcode) {
    return opcode->family ? opcode->family : opcode->name ? opcode->name : "?";
}

/* One opcode in a payload. A byte that is no opcode counts as one, without an argument. */
typedef struct {
    const Opcode *opcode;
    uint8_t code;
    bool truncated;
    size_t start, end;
    size_t data, size; /* its argument, without a length before it or the newline after it */
} Instruction;

/* Steps `instruction`, which starts zeroed, to the next one. False at the end of the payload. */
bool instruction_next(Instruction *instruction, const char *payload, size_t size);

/* For a GString. */
#define EACH_INSTRUCTION(name, text)                                                               \
    for (Instruction name = {0}; instruction_next(&(name), (text)->str, (text)->len);)

/* Where a whole pickle that starts at `start` ends, frames and all; else 0. */
size_t pickle_end(const char *bytes, size_t size, size_t start);

uint64_t little_endian_read(const char *bytes, size_t width);
void little_endian_write(char *bytes, size_t width, uint64_t value);
