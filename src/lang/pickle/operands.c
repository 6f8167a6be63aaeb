/* Every kind of operand, and the enumeration of every opcode against them. */
#include "lang/pickle/generator.h"
#include "lang/pickle/reading.h"

/* The classes in drivers/python/quarrel_adapter/standins.py. Any name outside their module is
 * Plain. */
static const char *const stand_ins[STAND_IN_COUNT] = {
#define NAMED(constant, name) [constant] = "cstandin\n" name "\n"
    [PLAIN] = "cm\nk\n",
    NAMED(OPEN, "Open"),
    NAMED(STATEFUL, "Stateful"),
    NAMED(APPENDABLE, "Appendable"),
    NAMED(ADDABLE, "Addable"),
    NAMED(INDEXABLE, "Indexable"),
    NAMED(CALLABLE, "Callable"),
    NAMED(OLD_STYLE, "OldStyle"),
    NAMED(SLOTTED, "Slotted"),
    NAMED(FACTORY, "Factory"),
    NAMED(LIST_SUBCLASS, "ListSubclass"),
    NAMED(EXTENDABLE, "Extendable"),
    NAMED(ITERABLE, "Iterable"),
    NAMED(MAPPING, "Mapping"),
    NAMED(FALSY, "Falsy"),
    NAMED(SET_SUBCLASS, "SetSubclass"),
    NAMED(DICT_SUBCLASS, "DictSubclass"),
    NAMED(TUPLE_SUBCLASS, "TupleSubclass"),
    NAMED(STR_SUBCLASS, "StrSubclass"),
};

static const Slice built_ins[] = {
    SLICE("N"),                      /* None */
    SLICE(""),                       /* nothing at all */
    SLICE("("),                      /* a MARK */
    SLICE("\x89"),                   /* False */
    SLICE("K\0"),                    /* 0 */
    SLICE("K\1"),                    /* 1 */
    SLICE("F.5\n"),                  /* 0.5 */
    SLICE("V\n"),                    /* "" */
    SLICE("Va\n"),                   /* "a" */
    SLICE("C\0"),                    /* b"" */
    SLICE("C\1a"),                   /* b"a" */
    SLICE("\x96\2\0\0\0\0\0\0\0ab"), /* bytearray(b"ab") */
    SLICE("\x97"),                   /* an out-of-band buffer */
    SLICE("\x97\x98"),               /* a read-only view of one */
    SLICE(")"),                      /* () */
    SLICE("N\x85"),                  /* (None,) */
    SLICE("]"),                      /* [] */
    SLICE("(K\1K\2l"),               /* [1, 2] */
    SLICE("}"),                      /* {} */
    SLICE("(Va\nNd"),                /* {"a": None} */
    SLICE("(K\1Nd"),                 /* {1: None} */
    SLICE("\x8f"),                   /* set() */
    SLICE("(N\x91"),                 /* frozenset({None}) */
};

/* After the built-in kinds come an instance of each stand-in, the first few as classes, and pairs,
 * which are drawn rather than enumerated. */
enum {
    FIRST_INSTANCE = G_N_ELEMENTS(built_ins),
    FIRST_CLASS = FIRST_INSTANCE + STAND_IN_COUNT,
    FIRST_PAIR = FIRST_CLASS + LIST_SUBCLASS + 1,
    OPERAND_KINDS = FIRST_PAIR + 4,
};

void write_stand_in(PickleGenerator *g, StandIn stand_in) {
    g->written++;
    g_string_append(g->out, stand_ins[stand_in]);
}

static void write_operand(PickleGenerator *g, unsigned kind) {
    if (kind < FIRST_INSTANCE) {
        write_literal(g, built_ins[kind].text, built_ins[kind].size);
    } else if (kind < FIRST_PAIR) {
        write_stand_in(g, kind - (kind < FIRST_CLASS ? FIRST_INSTANCE : FIRST_CLASS));
        spend_room(g);
        if (kind < FIRST_CLASS) write_literal(g, ")R", 2);
    } else {
        write_operand(g, kind & 1 ? 0 : choice_below(g->choices, FIRST_PAIR));
        write_operand(g, choice_below(g->choices, FIRST_PAIR));
        write_literal(g, "\x86", 1);
    }
}

void write_any_operand(PickleGenerator *g) {
    g->room++; /* the rule has paid for one opcode */
    write_operand(g, choice_below(g->choices, OPERAND_KINDS));
}

static struct {
    Option option;
    uint8_t code;
} taker_rows[OPCODE_COUNT];
static Menu takers = MENU("pickle combination", taker_rows);

void operands_start(void) {
    takers.count = 0;
    for (size_t i = 0; i < OPCODE_COUNT; i++) {
        const Opcode *opcode = &pickle_opcodes[pickle_codes[i]];
        if (!opcode->operands && !(opcode->flags & TAKES_MARK)) continue;
        uint32_t weight = opcode->flags & CHECKS_TYPES ? 2 + 4 * opcode->operands : 1;
        taker_rows[takers.count].option = (Option){opcode->name, weight};
        taker_rows[takers.count++].code = pickle_codes[i];
    }
}

/* An opcode that takes a MARK gets none to two items above it, each count in its turn. */
void write_combination(PickleGenerator *g) {
    enum { STRIDE = 7919 }; /* a prime: neighbouring turns differ in every operand */
    uint8_t code = taker_rows[choice_pick(g->choices, &takers, 0)].code;
    const Opcode *opcode = &pickle_opcodes[code];
    unsigned items = opcode->flags & TAKES_MARK ? choice_below(g->choices, 3) : 0;
    uint32_t combinations = 1;
    for (unsigned i = 0; i < opcode->operands + items; i++) combinations *= OPERAND_KINDS;
    choice_open(g->choices, node_kind("pickle operands", code << 2 | items));
    uint32_t turn = (uint64_t)choice_sweep(g->choices, combinations) * STRIDE % combinations;
    for (unsigned i = 0; i < opcode->operands; i++, turn /= OPERAND_KINDS)
        write_operand(g, turn % OPERAND_KINDS);
    if (opcode->flags & TAKES_MARK) write_literal(g, "(", 1);
    for (unsigned i = 0; i < items; i++, turn /= OPERAND_KINDS)
        write_operand(g, turn % OPERAND_KINDS);
    spend_room(g);
    write_opcode(g, code);
    choice_close(g->choices);
}
