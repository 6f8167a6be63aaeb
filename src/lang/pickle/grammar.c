/* Valid programs. Each rule leaves one value of its kind on the stack and its marks balanced, so
 * an opcode always finds the operands that it needs. A rule is on offer only while there is room
 * for its shortest expansion. */
#include "lang/pickle/generator.h"

enum { SYMBOLS_MAX = 8, DEPTH_MAX = 12, COST_MAX = 30 };

typedef struct {
    Option option;
    uint16_t symbols[SYMBOLS_MAX];
    unsigned extra; /* opcodes that it needs, beyond the cheapest rule for its symbol */
} PickleRule;

/* In `needs`, bit n stands for room for n more opcodes. */
#define FAULTY (1ULL << 32)
#define NEVER (1ULL << 31)
#define HELD(kind) (1ULL << (33 + (kind)-NUMBER))

// clang-format off
#define RULE(weight, ...) {{#__VA_ARGS__, weight}, {__VA_ARGS__}}
#define RECALLED(kind) {{"RECALL", 12, HELD(kind)}, {RECALL}}
#define WRONG {{"OPERAND", 2, FAULTY}, {OPERAND}}
// clang-format on
#define CLASS_OF(name) (STAND_IN + (name))
#define NEW(name) CLASS_OF(name), OP_EMPTY_TUPLE, OP_REDUCE

static PickleRule any[] = {
    RULE(26, ATOM),    RULE(8, NUMBER), RULE(6, TEXT),      RULE(4, BYTES),
    RULE(5, TUPLE),    RULE(6, LIST),   RULE(5, DICT),      RULE(3, SET),
    RULE(4, INSTANCE), RULE(1, CLASS),  RULE(1, OP_PERSID), RULE(1, ANY, OP_BINPERSID),
    RECALLED(ANY),
};

static PickleRule key[] = {
    RULE(16, ATOM),
    RULE(16, NUMBER),
    RULE(12, TEXT),
    RULE(1, OP_SHORT_BINBYTES),
    RULE(1, CLASS),
    RULE(1, KEY, OP_TUPLE1),
    RULE(1, KEY, KEY, OP_TUPLE2),
    RULE(1, OP_MARK, KEYS, OP_FROZENSET),
    RULE(1, NEW(PLAIN)),
    WRONG,
};

static PickleRule atom[] = {
    RULE(12, OP_NONE),   RULE(8, OP_NEWTRUE), RULE(8, OP_NEWFALSE), RULE(8, OP_EMPTY_TUPLE),
    RULE(8, OP_BININT1), RULE(1, OP_EXT1),    RULE(1, OP_EXT2),     RULE(1, OP_EXT4),
};

static PickleRule number[] = {
    RULE(3, OP_BININT1), RULE(2, OP_BININT2), RULE(2, OP_BININT),
    RULE(6, OP_INT),     RULE(4, OP_LONG),    RULE(2, OP_LONG1),
    RULE(2, OP_LONG4),   RULE(5, OP_FLOAT),   RULE(2, OP_BINFLOAT),
};

static PickleRule text[] = {
    RULE(6, OP_SHORT_BINUNICODE),
    RULE(4, OP_UNICODE),
    RULE(2, OP_BINUNICODE),
    RULE(2, OP_BINUNICODE8),
    RULE(4, OP_STRING),
    RULE(1, OP_SHORT_BINSTRING),
    RULE(1, OP_BINSTRING),
    RULE(1, TEXT, ANY, OP_POP),
    RULE(1, TEXT, OP_MARK, ITEMS, OP_POP_MARK),
    RECALLED(TEXT),
    WRONG,
};

static PickleRule bytes[] = {
    RULE(6, OP_SHORT_BINBYTES),
    RULE(4, OP_BINBYTES),
    RULE(4, OP_BINBYTES8),
    RULE(4, OP_BYTEARRAY8),
    RULE(2, OP_NEXT_BUFFER),
    RULE(2, BYTES, OP_READONLY_BUFFER),
    RULE(1, OP_BYTEARRAY8, OP_BININT1, OP_APPEND),
    RECALLED(BYTES),
    WRONG,
};

static PickleRule tuple[] = {
    RULE(6, OP_EMPTY_TUPLE),
    RULE(5, ANY, OP_TUPLE1),
    RULE(4, ANY, ANY, OP_TUPLE2),
    RULE(3, ANY, ANY, ANY, OP_TUPLE3),
    RULE(5, OP_MARK, ITEMS, OP_TUPLE),
    RECALLED(TUPLE),
    WRONG,
};

static PickleRule list[] = {
    RULE(10, OP_EMPTY_LIST),
    RULE(4, OP_MARK, ITEMS, OP_LIST),
    RULE(5, LIST, ANY, OP_APPEND),
    RULE(5, LIST, OP_MARK, ITEMS, OP_APPENDS),
    RULE(1, LIST, OP_DUP, OP_APPEND),
    RECALLED(LIST),
    WRONG,
};

static PickleRule dict[] = {
    RULE(10, OP_EMPTY_DICT),
    RULE(4, OP_MARK, PAIRS, OP_DICT),
    RULE(5, DICT, KEY, ANY, OP_SETITEM),
    RULE(5, DICT, OP_MARK, PAIRS, OP_SETITEMS),
    RECALLED(DICT),
    WRONG,
};

static PickleRule set[] = {
    RULE(8, OP_EMPTY_SET),
    RULE(8, SET, OP_MARK, KEYS, OP_ADDITEMS),
    RECALLED(SET),
    WRONG,
};

static PickleRule class[] = {
    RULE(10, CLASS_OF(PLAIN)),
    RULE(8, OP_GLOBAL),
    RULE(6, TEXT, TEXT, OP_STACK_GLOBAL),
    RULE(1, TEXT, OP_DUP, OP_STACK_GLOBAL),
    RULE(2, CLASS_OF(OPEN)),
    RULE(1, CLASS_OF(STATEFUL)),
    RULE(1, CLASS_OF(OLD_STYLE)),
    RECALLED(CLASS),
    WRONG,
};

static PickleRule instance[] = {
    RULE(6, OP_MARK, ITEMS, OP_INST),
    RULE(8, CLASS, TUPLE, OP_REDUCE),
    RULE(6, CLASS, TUPLE, OP_NEWOBJ),
    RULE(6, CLASS, TUPLE, ATTRIBUTES, OP_NEWOBJ_EX),
    RULE(6, OP_MARK, CLASS, ITEMS, OP_OBJ),
    RULE(16, INSTANCE, STATE, OP_BUILD),
    RULE(1, NEW(STATEFUL), ANY, OP_BUILD),
    RULE(1, NEW(APPENDABLE), ANY, OP_APPEND),
    RULE(1, NEW(APPENDABLE), OP_MARK, ITEMS, OP_APPENDS),
    RULE(1, NEW(EXTENDABLE), OP_MARK, ITEMS, OP_APPENDS),
    RULE(1, NEW(ADDABLE), OP_MARK, ITEMS, OP_ADDITEMS),
    RULE(1, NEW(INDEXABLE), OP_MARK, PAIRS, OP_SETITEMS),
    RULE(1, NEW(OPEN), TUPLE, OP_REDUCE),
    RECALLED(INSTANCE),
    WRONG,
};

static PickleRule attributes[] = {
    RULE(2, OP_EMPTY_DICT),
    RULE(4, OP_EMPTY_DICT, OP_SHORT_BINUNICODE, ANY, OP_SETITEM),
    RULE(4, OP_MARK, NAMED_PAIRS, OP_DICT),
    WRONG,
};

static PickleRule state[] = {
    RULE(1, OP_NONE),
    RULE(8, ATTRIBUTES),
    RULE(2, DICT),
    RULE(4, OP_NONE, ATTRIBUTES, OP_TUPLE2),
    RULE(4, DICT, ATTRIBUTES, OP_TUPLE2),
    WRONG,
};

/* What can be done with whatever is on top of the stack. */
static PickleRule growth[] = {
    RULE(3, OP_TUPLE1),           RULE(12, ANY, OP_TUPLE2),
    RULE(8, ANY, ANY, OP_TUPLE3), RULE(4, OP_POP, ANY),
    RULE(3, ANY, OP_POP),         RULE(2, OP_DUP, OP_TUPLE2),
    RULE(1, OP_DUP, OP_POP),      RULE(3, OP_MARK, ITEMS, OP_POP_MARK),
    RULE(1, OP_MARK, OP_POP),     RULE(1, OP_PROTO),
};

/* What a reader that does not follow the stack may take for an operand, or lose one to. */
static PickleRule detour[] = {
    RULE(8, PLAIN_TEXT, OP_POP),
    RULE(3, TEXT, OP_POP),
    RULE(3, ANY, OP_POP),
    RULE(4, OP_MARK, PLAIN_TEXT, OP_POP_MARK),
    RULE(2, OP_MARK, ITEMS, OP_POP_MARK),
    RULE(2, OP_MARK, OP_POP),
    RULE(3, OP_DUP, OP_POP),
    RULE(2, PLAIN_TEXT, PLAIN_TEXT, OP_TUPLE2, OP_POP),
    RULE(1, OP_EMPTY_LIST, PLAIN_TEXT, OP_APPEND, OP_POP),
    RULE(2, OP_PROTO),
    RULE(8, PARK),
};

static PickleRule plain_text[] = {
    RULE(6, OP_SHORT_BINUNICODE),
    RULE(3, OP_UNICODE),
    RULE(2, OP_BINUNICODE),
    RULE(1, OP_BINUNICODE8),
};

static PickleRule stored_text[] = {
    RULE(1, PLAIN_TEXT),
    RECALLED(TEXT),
};

static PickleRule named[] = {
    RULE(4, OP_GLOBAL),
    RULE(12, TEXT, TEXT, OP_STACK_GLOBAL),
    RULE(2, TEXT, OP_DUP, OP_STACK_GLOBAL),
    RULE(4, PLAIN_TEXT, STORED_TEXT, OP_STACK_GLOBAL),
    RULE(4, PLAIN_TEXT, PLAIN_TEXT, STORED_TEXT, OP_STACK_GLOBAL), /* over a decoy */
    RULE(2, OP_MARK, ITEMS, OP_INST),
    RULE(2, NAMED, TUPLE, OP_REDUCE),
    RULE(1, NAMED, OP_TUPLE1),
    RULE(1, ANY, NAMED, OP_TUPLE2),
};

#define RULES(symbol, table) [(symbol)-NUMBER] = MENU("pickle " #table, table)
static Menu menus[] = {
    RULES(NUMBER, number),
    RULES(TEXT, text),
    RULES(BYTES, bytes),
    RULES(TUPLE, tuple),
    RULES(LIST, list),
    RULES(DICT, dict),
    RULES(SET, set),
    RULES(CLASS, class),
    RULES(INSTANCE, instance),
    RULES(ANY, any),
    RULES(KEY, key),
    RULES(ATOM, atom),
    RULES(ATTRIBUTES, attributes),
    RULES(STATE, state),
    RULES(GROWTH, growth),
    RULES(DETOUR, detour),
    RULES(PLAIN_TEXT, plain_text),
    RULES(STORED_TEXT, stored_text),
    RULES(NAMED, named),
};

/* One element of ITEMS, KEYS, PAIRS and NAMED_PAIRS. */
static const PickleRule elements[] = {
    RULE(1, ANY),
    RULE(1, KEY),
    RULE(1, KEY, ANY),
    RULE(1, OP_SHORT_BINUNICODE, ANY),
};

/* The fewest opcodes that a rule stands for, given those of each symbol; over COST_MAX if it needs
 * one that is lacking. */
static unsigned rule_cost(const PickleRule *rule, const unsigned *costs, const Settings *settings) {
    unsigned cost = 0;
    for (const uint16_t *symbol = rule->symbols; *symbol; symbol++) {
        uint16_t code = *symbol >= STAND_IN ? OP_GLOBAL : *symbol == PARK ? OP_POP : *symbol;
        if (code < NUMBER)
            cost += settings->lacks_opcode[code] ? COST_MAX + 1 : 1;
        else
            cost += code < ITEMS ? costs[code - NUMBER] : code > NAMED_PAIRS;
    }
    return cost;
}

/* Lowers each symbol's cost to that of its cheapest rule which is always on offer. */
static bool lower_costs(unsigned *costs, const Settings *settings) {
    bool lowered = false;
    for (size_t i = 0; i < G_N_ELEMENTS(menus); i++) {
        const PickleRule *rules = menus[i].rows;
        for (const PickleRule *rule = rules; rule < rules + menus[i].count; rule++) {
            unsigned cost = rule_cost(rule, costs, settings);
            if (rule->option.needs >= FAULTY || cost >= costs[i]) continue;
            costs[i] = cost;
            lowered = true;
        }
    }
    return lowered;
}

void grammar_start(const Settings *settings) {
    unsigned costs[G_N_ELEMENTS(menus)];
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) costs[i] = COST_MAX + 1;
    while (lower_costs(costs, settings)) continue;
    for (size_t i = 0; i < G_N_ELEMENTS(menus); i++) {
        PickleRule *rules = (PickleRule *)menus[i].rows;
        for (PickleRule *rule = rules; rule < rules + menus[i].count; rule++) {
            unsigned cost = rule_cost(rule, costs, settings);
            rule->extra = cost > COST_MAX ? 0 : MAX(cost, costs[i]) - costs[i];
            rule->option.needs &= ~(FAULTY - 1);
            rule->option.needs |= cost > COST_MAX ? NEVER : 1ULL << rule->extra;
        }
    }
}

static void write_symbols(PickleGenerator *g, const PickleRule *rule, PickleSymbol owner);

static uint64_t allowed(const PickleGenerator *g) {
    unsigned room = g->depth < DEPTH_MAX ? MIN(g->room, COST_MAX) : 0;
    return ((2ULL << room) - 1) | (g->fault_percent ? FAULTY : 0) |
           g->memo.kinds_held * HELD(NUMBER);
}

static void write_rule(PickleGenerator *g, PickleSymbol symbol) {
    Menu *menu = &menus[symbol - NUMBER];
    const PickleRule *rule =
        (const PickleRule *)menu->rows + choice_pick(g->choices, menu, allowed(g));
    if (rule->option.needs & NEVER) return; /* none is on offer */
    g->room -= rule->extra;
    g->depth++;
    write_symbols(g, rule, symbol);
    g->depth--;
    if (symbol < ANY || symbol == PLAIN_TEXT) memo_offer(g, symbol < ANY ? symbol : TEXT);
    if (symbol < ANY && g->detour_percent) write_detours(g);
}

static void write_elements(PickleGenerator *g, PickleSymbol symbol) {
    const PickleRule *element = &elements[symbol - ITEMS];
    unsigned cost = element->symbols[1] ? 2 : 1;
    for (unsigned i = 0; g->room >= cost; i++) {
        Length length = {0, G_MAXUINT, i ? 60 : 92};
        if (!choice_open_next(g->choices, node_kind("pickle element", symbol), i, length)) break;
        g->room -= cost;
        write_symbols(g, element, symbol);
        choice_close(g->choices);
    }
}

void write_symbol(PickleGenerator *g, PickleSymbol symbol) {
    choice_open(g->choices, node_kind("pickle", symbol));
    if (symbol < ITEMS)
        write_rule(g, symbol);
    else if (symbol == OPERAND)
        write_any_operand(g);
    else
        write_elements(g, symbol);
    choice_close(g->choices);
}

static void write_symbols(PickleGenerator *g, const PickleRule *rule, PickleSymbol owner) {
    for (unsigned place = 0; rule->symbols[place]; place++) {
        PickleSymbol symbol = rule->symbols[place];
        size_t start = g->out->len;
        if (symbol >= NUMBER && symbol != RECALL && symbol != PARK && symbol < STAND_IN) {
            write_symbol(g, symbol);
            continue;
        }
        if (symbol == RECALL)
            memo_recall(g, owner == STORED_TEXT ? TEXT : owner);
        else if (symbol == PARK)
            memo_park(g);
        else if (symbol >= STAND_IN)
            write_stand_in(g, symbol - STAND_IN);
        else
            write_opcode(g, symbol);
        fault_offer(g, start, place);
    }
}

void write_value(PickleGenerator *g) {
    write_symbol(g, ANY);
}

void write_detours(PickleGenerator *g) {
    enum { DETOUR_COST = 3 };
    choice_open(g->choices, node_kind("pickle detours", 0));
    for (unsigned i = 0; g->room >= DETOUR_COST && g->depth < DEPTH_MAX; i++) {
        Length length = {0, 3, g->detour_percent / (1 + g->depth / 2)};
        if (!choice_open_next(g->choices, node_kind("pickle", DETOUR), i, length)) break;
        g->room -= DETOUR_COST;
        write_rule(g, DETOUR);
        choice_close(g->choices);
    }
    choice_close(g->choices);
}

void write_growth(PickleGenerator *g, unsigned target) {
    choice_open(g->choices, node_kind("pickle growths", 0));
    for (unsigned i = 0; g->room; i++) {
        Length length = {0, G_MAXUINT, g->written < target ? 100 : 0};
        if (!choice_open_next(g->choices, node_kind("pickle", GROWTH), i, length)) break;
        g->room--;
        write_rule(g, GROWTH);
        choice_close(g->choices);
    }
    choice_close(g->choices);
}
