/* Stores and fetches. The generator keeps its own copy of the memo, with the kind of each value. */
#include "lang/pickle/generator.h"

typedef enum { DENSE, SPARSE, AGAIN, EDGE } Numbering;

enum { FAULTY = 1, DEVIOUS = 2 };

static const Option numbering_rows[] = {
    [DENSE] = {"dense", 100},
    [SPARSE] = {"sparse", 40},
    [AGAIN] = {"a key in use", 10, DEVIOUS},
    [EDGE] = {"an edge", 10, FAULTY},
};
static Menu numberings = MENU("pickle memo key", numbering_rows);

static uint64_t draw_key(PickleGenerator *g) {
    uint64_t allowed = g->fault_percent ? FAULTY | DEVIOUS : g->detour_percent ? DEVIOUS : 0;
    switch ((Numbering)choice_pick(g->choices, &numberings, allowed)) {
    case DENSE: return g->memo.count;
    case SPARSE: return choice_small(g->choices, 300);
    case AGAIN: return g->memo.count ? g->memo.keys[choice_below(g->choices, g->memo.count)] : 0;
    case EDGE: break;
    }
    uint64_t edge = draw_edge(g);
    return g->settings->put_hard_cap ? edge % PUT_HARD_CAP : edge;
}

/* One of the opcodes, widest first, that can hold the key, and if possible is not lacking. */
static uint8_t draw_spelling(PickleGenerator *g, uint64_t key, const uint8_t *codes,
                             unsigned count) {
    unsigned able = key > G_MAXUINT32 ? 1 : key > G_MAXUINT8 ? 2 : count;
    unsigned index = able - 1 - choice_below(g->choices, able);
    for (unsigned tries = 0; tries < able && g->settings->lacks_opcode[codes[index]]; tries++)
        index = (index + 1) % able;
    return codes[index];
}

static void remember(PickleGenerator *g, uint64_t key, PickleSymbol kind) {
    unsigned slot = 0;
    while (slot < g->memo.count && g->memo.keys[slot] != key) slot++;
    g->memo.count += slot == g->memo.count;
    g->memo.ids[slot] = choice_new_id(g->choices);
    g->memo.keys[slot] = key;
    g->memo.kinds[slot] = kind;
    g->memo.kinds_held = 1U << KIND_COUNT;
    for (unsigned i = 0; i < g->memo.count; i++)
        g->memo.kinds_held |= 1U << (g->memo.kinds[i] - NUMBER);
}

static uint64_t store(PickleGenerator *g, PickleSymbol kind) {
    static const uint8_t stores[] = {OP_PUT, OP_LONG_BINPUT, OP_BINPUT, OP_MEMOIZE};
    uint64_t key = draw_key(g);
    write_numbered(g, draw_spelling(g, key, stores, key == g->memo.count ? 4 : 3), key);
    remember(g, key, kind);
    return key;
}

static void fetch(PickleGenerator *g, uint64_t key) {
    static const uint8_t fetches[] = {OP_GET, OP_LONG_BINGET, OP_BINGET};
    write_numbered(g, draw_spelling(g, key, fetches, 3), key);
}

void memo_offer(PickleGenerator *g, PickleSymbol kind) {
    Length length = {0, g->room && g->memo.count < SLOTS_MAX, g->memo_percent};
    if (!choice_open_next(g->choices, node_kind("pickle store", 0), 0, length)) return;
    size_t start = g->out->len;
    g->room--;
    store(g, kind);
    fault_offer(g, start, 0);
    choice_close(g->choices);
}

void memo_park(PickleGenerator *g) {
    if (g->memo.count == SLOTS_MAX) return;
    uint64_t key = store(g, ANY);
    write_opcode(g, OP_POP);
    write_detours(g);
    fetch(g, key);
}

void memo_recall(PickleGenerator *g, PickleSymbol kind) {
    uint32_t ids[SLOTS_MAX];
    uint64_t keys[SLOTS_MAX];
    size_t count = 0;
    for (unsigned slot = 0; slot < g->memo.count; slot++) {
        ids[count] = g->memo.ids[slot];
        keys[count] = g->memo.keys[slot];
        count += kind == ANY || g->memo.kinds[slot] == kind;
    }
    fetch(g, keys[choice_id(g->choices, ids, count)]);
}
