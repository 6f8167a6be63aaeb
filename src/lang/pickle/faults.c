/* Deliberate faults. Each works on the opcode that was just written, so it stays with that opcode
 * when the tree around it is mutated or shrunk. */
#include "lang/pickle/generator.h"

#include <string.h>

/* What the opcode has, for the rows that need it. */
enum {
    NUMERAL = 1 << 0, /* a number written as text */
    WORDS = 1 << 1,   /* a string or a name */
    LINE = 1 << 2,
    SPELLED = 1 << 3, /* a line, or counted text */
    BINARY = 1 << 4,  /* a length, or a number of fixed size */
    ARGUMENT = 1 << 5,
    ROOM = 1 << 6,  /* for one more opcode */
    SLACK = 1 << 7, /* the payload is long enough already */
};

typedef struct {
    Option option;
    const char *bytes;
    size_t size;
} Fragment;

#define PIECE(needs, bytes)                                                                        \
    { {#bytes, 1, needs}, bytes, sizeof(bytes) - 1 }

/* What number parsers and string decoders treat specially. */
static const Fragment piece_rows[] = {
    PIECE(0, " "),
    PIECE(0, "\t"),
    PIECE(0, "\r"),
    PIECE(0, "\v"),
    PIECE(0, "\f"),
    PIECE(0, "\x1c"),
    PIECE(0, "\0"),
    PIECE(0, "\0z"),
    PIECE(0, "\xa0"),
    PIECE(0, "\xff"),
    PIECE(0, "\u0661"),
    PIECE(NUMERAL, "+"),
    PIECE(NUMERAL, "-"),
    PIECE(NUMERAL, "0"),
    PIECE(NUMERAL, "00"),
    PIECE(NUMERAL, "_"),
    PIECE(NUMERAL, "_0"),
    PIECE(NUMERAL, "0x"),
    PIECE(NUMERAL, "0X"),
    PIECE(NUMERAL, "0o"),
    PIECE(NUMERAL, "0b"),
    PIECE(NUMERAL, "L"),
    PIECE(NUMERAL, "l"),
    PIECE(NUMERAL, "."),
    PIECE(NUMERAL, "e"),
    PIECE(NUMERAL, "e999"),
    PIECE(NUMERAL, "e-999"),
    PIECE(NUMERAL, "p1"),
    PIECE(NUMERAL, "j"),
    PIECE(NUMERAL, "inf"),
    PIECE(NUMERAL, "nan"),
    PIECE(NUMERAL, "Infinity"),
    PIECE(NUMERAL, "99999999999999999999"),
    PIECE(WORDS, "'"),
    PIECE(WORDS, "\""),
    PIECE(WORDS, "\\"),
    PIECE(WORDS, "\\x"),
    PIECE(WORDS, "\\x41"),
    PIECE(WORDS, "\\xe9"),
    PIECE(WORDS, "\\777"),
    PIECE(WORDS, "\\q"),
    PIECE(WORDS, "\\n"),
    PIECE(WORDS, "\\u12"),
    PIECE(WORDS, "\\ud800"),
    PIECE(WORDS, "\\U00110000"),
    PIECE(WORDS, "\\N{DIGIT ONE}"),
    PIECE(WORDS, "\u00e9"),
    PIECE(WORDS, "\xc0\x80"),
    PIECE(WORDS, "\xed\xa0\x80"),
    PIECE(WORDS, "\xf4\x90\x80\x80"),
    PIECE(WORDS, "\ufeff"),
    PIECE(WORDS, "."),
    PIECE(WORDS, "<locals>"),
};
static Menu pieces = MENU("pickle piece", piece_rows);

typedef struct {
    PickleGenerator *g;
    Instruction in;
    uint64_t has;
} Victim;

/* Replaces part of the argument, and keeps its length true. */
static void respell(const Victim *v, size_t at, size_t removed, const char *bytes, size_t size) {
    GString *out = v->g->out;
    g_string_insert_len(g_string_erase(out, at, removed), at, bytes, size);
    if (v->in.opcode->shape == ARG_COUNTED)
        little_endian_write(out->str + v->in.start + 1, v->in.opcode->width,
                            v->in.size - removed + size);
}

static void put_piece(const Victim *v, size_t at, size_t removed) {
    const Fragment *piece = &piece_rows[choice_pick(v->g->choices, &pieces, v->has)];
    respell(v, at, removed, piece->bytes, piece->size);
}

static void prefix(const Victim *v) {
    put_piece(v, v->in.data, 0);
}

static void suffix(const Victim *v) {
    put_piece(v, v->in.data + v->in.size, 0);
}

static void infix(const Victim *v) {
    put_piece(v, v->in.data + choice_below(v->g->choices, v->in.size + 1), 0);
}

static void piece_alone(const Victim *v) {
    put_piece(v, v->in.data, v->in.size);
}

/* Of a pair of lines, either one. */
static void empty_line(const Victim *v) {
    const char *data = v->g->out->str + v->in.data;
    size_t first = (const char *)rawmemchr(data, '\n') - data;
    if (first == v->in.size || !choice_chance(v->g->choices, 1, 2))
        respell(v, v->in.data, first, "", 0);
    else
        respell(v, v->in.data + first + 1, v->in.size - first - 1, "", 0);
}

static void lose_byte(const Victim *v) {
    if (v->in.size) respell(v, v->in.data + choice_below(v->g->choices, v->in.size), 1, "", 0);
}

static void change_byte(const Victim *v) {
    size_t at = v->in.start + 1 + choice_below(v->g->choices, v->in.end - v->in.start - 1);
    v->g->out->str[at] = (char)choice_below(v->g->choices, 256);
}

static void edge_number(const Victim *v) {
    little_endian_write(v->g->out->str + v->in.start + 1, v->in.opcode->width, draw_edge(v->g));
}

static void off_by_one(const Victim *v) {
    char *field = v->g->out->str + v->in.start + 1;
    uint64_t number = little_endian_read(field, v->in.opcode->width);
    little_endian_write(field, v->in.opcode->width,
                        number + 1 - 2 * choice_below(v->g->choices, 2));
}

static void cut_short(const Victim *v) {
    v->g->cut = v->in.end - choice_below(v->g->choices, v->in.end - v->in.start);
}

void insert_frame(PickleGenerator *g, size_t at, uint64_t length) {
    char frame[9] = {(char)OP_FRAME};
    little_endian_write(frame + 1, 8, length);
    g_string_insert_len(g->out, at, frame, sizeof frame);
    g->written++;
    spend_room(g);
}

static void end_frame_inside(const Victim *v) {
    size_t start = choice_chance(v->g->choices, 1, 2) ? 0 : v->in.start;
    size_t end = v->in.start + 1 + choice_below(v->g->choices, v->in.end - v->in.start - 1);
    insert_frame(v->g, start, end - start);
}

static void stray_frame(const Victim *v) {
    insert_frame(v->g, v->in.start, choice_small(v->g->choices, 32));
}

static void drop(const Victim *v) {
    g_string_truncate(v->g->out, v->in.start);
    v->g->written--;
    v->g->room++;
}

void write_random_opcode(PickleGenerator *g) {
    bool may_stop = g->written >= g->settings->opcodes_min; /* STOP is the last of the codes */
    spend_room(g);
    write_opcode(g, pickle_codes[choice_below(g->choices, OPCODE_COUNT - !may_stop)]);
}

static void add_opcode(const Victim *v) {
    write_random_opcode(v->g);
}

static void replace(const Victim *v) {
    drop(v);
    write_random_opcode(v->g);
}

static void stray_mark(const Victim *v) {
    write_literal(v->g, "(", 1);
}

static void add_byte(const Victim *v) {
    char byte = (char)choice_below(v->g->choices, 256);
    write_literal(v->g, &byte, 1);
}

static const struct {
    Option option;
    void (*apply)(const Victim *victim);
} fault_rows[] = {
    {{"drop", 6}, drop},
    {{"replace", 4}, replace},
    {{"add an opcode", 6, ROOM}, add_opcode},
    {{"add a MARK", 3, ROOM}, stray_mark},
    {{"add a byte", 1, ROOM | SLACK}, add_byte},
    {{"add a frame", 3, ROOM}, stray_frame},
    {{"cut short", 3, SLACK}, cut_short},
    {{"end a frame inside", 6, ROOM | ARGUMENT}, end_frame_inside},
    {{"change a byte", 3, ARGUMENT | SLACK}, change_byte},
    {{"edge number", 6, BINARY}, edge_number},
    {{"off by one", 3, BINARY}, off_by_one},
    {{"prefix", 40, SPELLED}, prefix},
    {{"suffix", 25, SPELLED}, suffix},
    {{"infix", 20, SPELLED}, infix},
    {{"piece alone", 10, SPELLED}, piece_alone},
    {{"lose a byte", 4, SPELLED}, lose_byte},
    {{"empty line", 4, LINE}, empty_line},
};
static Menu faults = MENU("pickle fault", fault_rows);

static uint64_t what_it_has(const PickleGenerator *g, const Opcode *opcode) {
    bool words = opcode_has_words(opcode);
    uint64_t has = (g->room ? ROOM : 0) | (g->written > g->settings->opcodes_min ? SLACK : 0);
    if (opcode->shape == ARG_NONE) return has;
    if (opcode->shape == ARG_LINES)
        return has | ARGUMENT | LINE | SPELLED | (words ? WORDS : NUMERAL);
    return has | ARGUMENT | BINARY | (words ? SPELLED | WORDS : 0);
}

/* Afterwards the last opcode may get another fault, so that odd spellings combine. */
void fault_apply(PickleGenerator *g, size_t start) {
    Victim victim = {g, {.end = start}};
    if (!instruction_next(&victim.in, g->out->str, g->out->len)) return;
    if (victim.in.truncated || victim.in.end != g->out->len) return;
    victim.has = what_it_has(g, victim.in.opcode);
    size_t row = choice_pick(g->choices, &faults, victim.has);
    fault_rows[row].apply(&victim);
    Length again = {0, fault_rows[row].option.needs == SPELLED, 15};
    if (!choice_open_next(g->choices, node_kind("pickle fault", 0), 0, again)) return;
    fault_apply(g, start);
    choice_close(g->choices);
}

/* Text has the most ways to go wrong, so it gets the most faults. */
void fault_offer(PickleGenerator *g, size_t start, unsigned place) {
    if (!g->fault_percent) return;
    bool is_text = pickle_opcodes[(uint8_t)g->out->str[start]].shape == ARG_LINES;
    Length length = {0, 1, is_text ? 8 * g->fault_percent : g->fault_percent};
    if (!choice_open_next(g->choices, node_kind("pickle fault", place), 0, length)) return;
    fault_apply(g, start);
    choice_close(g->choices);
}
