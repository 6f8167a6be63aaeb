/* The generator's state, and the parts that share it. A payload is a valid program from the
 * grammar, an enumerated opcode with its operands, a run of random opcodes or a real pickle; any
 * opcode in it may then suffer a fault. */
#pragma once

#include "choice/choice.h"
#include "lang/case.h"
#include "lang/pickle/opcodes.h"
#include "lang/pickle/settings.h"

/* The grammar's symbols. Those below 256 are opcodes; the first few others are kinds of value. */
typedef enum {
    NUMBER = 256,
    TEXT,
    BYTES,
    TUPLE,
    LIST,
    DICT,
    SET,
    CLASS,
    INSTANCE,
    ANY,
    KEY,
    ATOM,
    ATTRIBUTES,
    STATE,
    GROWTH,
    DETOUR, /* leaves the stack as it was */
    PLAIN_TEXT,
    STORED_TEXT,
    NAMED, /* a class that a scanner should list */
    ITEMS,
    KEYS,
    PAIRS,
    NAMED_PAIRS, /* any number of */
    RECALL,      /* a GET of the kind that the rule is for */
    PARK,        /* stores the top value, pops it, and fetches it again */
    OPERAND,     /* something of any kind at all: a fault */
    STAND_IN,    /* STAND_IN + n is the global for stand_ins[n] */
} PickleSymbol;

enum { KIND_COUNT = ANY - NUMBER, SLOTS_MAX = 64 };

typedef struct {
    Choices *choices;
    const Settings *settings;
    GString *out;
    unsigned written; /* opcodes so far */
    unsigned room;    /* opcodes that may still be written, beyond those that open rules need */
    unsigned depth;
    bool lengthy;                         /* arguments may be long, and so slow to read */
    unsigned fault_percent, memo_percent; /* for each opcode; for each value */
    unsigned detour_percent;              /* for each value */
    size_t cut;                           /* where the payload is to end; 0 for no cut */
    struct {
        uint32_t ids[SLOTS_MAX];
        uint64_t keys[SLOTS_MAX];
        PickleSymbol kinds[SLOTS_MAX];
        unsigned count;
        unsigned kinds_held; /* a bit for each */
    } memo;
} PickleGenerator;

/* generate.c */

typedef struct {
    GPtrArray *all; /* GString, from seed_prepare */
    bool given;     /* some are the user's, and not just an earlier campaign's */
} Seeds;

void pickle_generate(const Settings *settings, const Seeds *seeds, Choices *choices, Case *test);

/* A real pickle without its frames and its STOP, cut to a workable size; NULL if it is none. */
GString *seed_prepare(const char *bytes, size_t size);

/* grammar.c */

/* Leaves out the rules that need an opcode which the settings lack. */
void grammar_start(const Settings *settings);

/* Writes one of a symbol's rules. The caller has left room for the cheapest. */
void write_symbol(PickleGenerator *g, PickleSymbol symbol);

/* May take the value on top of the stack on a detour. */
void write_detours(PickleGenerator *g);

/* Writes a value, which the caller has left room for. */
void write_value(PickleGenerator *g);

/* Works on the value on top of the stack until `target` opcodes are written. */
void write_growth(PickleGenerator *g, unsigned target);

/* operands.c */

typedef enum {
    PLAIN,
    OPEN,
    STATEFUL,
    APPENDABLE,
    ADDABLE,
    INDEXABLE,
    CALLABLE,
    OLD_STYLE,
    SLOTTED,
    FACTORY,
    LIST_SUBCLASS,
    EXTENDABLE,
    ITERABLE,
    MAPPING,
    FALSY,
    SET_SUBCLASS,
    DICT_SUBCLASS,
    TUPLE_SUBCLASS,
    STR_SUBCLASS,
    STAND_IN_COUNT,
} StandIn;

void operands_start(void);
void write_stand_in(PickleGenerator *g, StandIn stand_in);
void write_any_operand(PickleGenerator *g);

/* The next combination of an opcode and kinds of operand. */
void write_combination(PickleGenerator *g);

/* memo.c */

/* May store the value on top of the stack. */
void memo_offer(PickleGenerator *g, PickleSymbol kind);

/* Takes the top value off the stack, and brings it back through the memo. */
void memo_park(PickleGenerator *g);

/* Fetches a value of a kind that the memo holds; ANY for whichever. */
void memo_recall(PickleGenerator *g, PickleSymbol kind);

/* arguments.c */

/* An opcode with a well-formed argument. */
void write_opcode(PickleGenerator *g, uint8_t code);

/* An opcode whose argument is `number`, in text or in binary. */
void write_numbered(PickleGenerator *g, uint8_t code, uint64_t number);

/* Whole opcodes, which are counted and use up room. */
void write_literal(PickleGenerator *g, const char *bytes, size_t size);

/* 2^7, 2^8, 2^15 and so on up to 2^64, or one to either side; the last wraps around. */
uint64_t draw_edge(PickleGenerator *g);

/* evasion.c */

/* A global that is hard to see. */
void write_evasion(PickleGenerator *g);

/* May add bytes or pickles after STOP. */
void write_sequel(PickleGenerator *g);

/* faults.c */

/* May damage the opcode that was just written at `start`. `place` tells apart a rule's opcodes. */
void fault_offer(PickleGenerator *g, size_t start, unsigned place);
void fault_apply(PickleGenerator *g, size_t start);
void write_random_opcode(PickleGenerator *g);

/* Puts a FRAME before the byte at `at`. */
void insert_frame(PickleGenerator *g, size_t at, uint64_t length);

/* A row of a menu that writes something. */
typedef struct {
    Option option;
    void (*write)(PickleGenerator *g);
} Writer;

static inline bool spend_room(PickleGenerator *g) {
    return g->room ? g->room-- : false;
}
