/* A whole payload: its body, its frames, and the encoding and buffers to load it with. */
#include "lang/pickle/generator.h"

enum { USUAL_LEAST = 4, USUAL_RANGE = 4, OVERSHOOT = 2 };
enum { SEED_OPCODES_MAX = 300, SEED_ARGUMENT_MAX = 4096 };

static unsigned draw_target(PickleGenerator *g) {
    unsigned least = g->settings->opcodes_min, most = g->settings->opcodes_max;
    if (!choice_chance(g->choices, 1, 200)) {
        least = CLAMP(USUAL_LEAST, least, (least + most) / 2);
        most = MIN(most, least + USUAL_RANGE);
    }
    return least + choice_below(g->choices, most - least + 1);
}

static void program(PickleGenerator *g) {
    static const unsigned memo_percents[] = {0, 0, 0, 20, 20, 90};
    unsigned target = draw_target(g);
    g->memo_percent = CHOICE_OF(g->choices, memo_percents);
    g->lengthy = choice_chance(g->choices, 1, 2000);
    g->room = MIN(g->room, target + OVERSHOOT) - 1;
    write_value(g);
    write_growth(g, target);
}

static void faulty_program(PickleGenerator *g) {
    g->fault_percent = 5;
    program(g);
}

static void combination(PickleGenerator *g) {
    unsigned target = draw_target(g);
    g->room = MIN(g->room, target + OVERSHOOT);
    write_combination(g);
    write_growth(g, target);
}

/* Text has the most ways to be odd, so other opcodes must come up several times in a row. */
static uint8_t draw_opcode_with_argument(PickleGenerator *g) {
    uint8_t code = OP_INT;
    for (unsigned tries = 0; tries < 6; tries++) {
        code = pickle_codes[choice_below(g->choices, OPCODE_COUNT)];
        ArgumentShape shape = pickle_opcodes[code].shape;
        if (shape == ARG_LINES || (shape == ARG_COUNTED && g->lengthy)) break;
    }
    return code;
}

/* One opcode with an odd argument, and just what it needs before it. */
static void odd_argument(PickleGenerator *g) {
    g->lengthy = choice_chance(g->choices, 1, 100);
    uint8_t code = draw_opcode_with_argument(g);
    const Opcode *opcode = &pickle_opcodes[code];
    if (opcode->flags & TAKES_MARK)
        write_literal(g, "(", 1);
    else if (opcode->operands || !opcode->results || opcode->meaning == AS_GET)
        write_literal(g, "N", 1);
    if (opcode->meaning == AS_GET) write_literal(g, (char[]){(char)OP_MEMOIZE, OP_POP}, 2);
    size_t start = g->out->len;
    spend_room(g);
    if (opcode->meaning == AS_GET)
        write_numbered(g, code, 0);
    else if (code == OP_PUT && choice_chance(g->choices, 1, 16))
        write_numbered(g, code, draw_edge(g));
    else
        write_opcode(g, code);
    if (!g->lengthy && !choice_chance(g->choices, 1, 16)) fault_apply(g, start);
}

/* No regard for the stack: what the grammar would never think of. */
static void random_opcodes(PickleGenerator *g) {
    Length length = {MAX(g->settings->opcodes_min, 2), g->settings->opcodes_max, 70};
    g->fault_percent = 2;
    for (unsigned i = 0; choice_open_next(g->choices, node_kind("pickle opcode", 0), i, length);
         i++) {
        size_t start = g->out->len;
        write_random_opcode(g);
        fault_offer(g, start, 0);
        choice_close(g->choices);
    }
}

GString *seed_prepare(const char *bytes, size_t size) {
    GString *seed = g_string_new("");
    Instruction in = {0};
    for (unsigned count = 0; instruction_next(&in, bytes, size) && in.code != OP_STOP; count++) {
        if (!in.opcode->name || in.truncated) break;
        if (in.code == OP_FRAME || count >= SEED_OPCODES_MAX) continue;
        if (in.size > SEED_ARGUMENT_MAX)
            g_string_append_c(seed, OP_NONE);
        else
            g_string_append_len(seed, bytes + in.start, in.end - in.start);
    }
    if (in.code == OP_STOP && seed->len) return seed;
    g_string_free(seed, TRUE);
    return NULL;
}

/* Copies the seed's opcodes up to the one that holds byte `goal`, leaving `in` at that one. */
static void copy_seed(PickleGenerator *g, const GString *seed, Instruction *in, size_t goal) {
    while (in->end <= goal && instruction_next(in, seed->str, seed->len)) {
        g_string_append_len(g->out, seed->str + in->start, in->end - in->start);
        g->written++;
    }
}

/* At each place the seed gets a fault, or a generated value in the place of the top one. */
static void mutate_seed(PickleGenerator *g, const GPtrArray *seeds) {
    const GString *seed = seeds->pdata[choice_below(g->choices, seeds->len)];
    Instruction in = {0};
    for (unsigned i = 0; in.end < seed->len; i++) {
        if (!choice_open_next(g->choices, node_kind("pickle edit", 0), i, (Length){1, 8, 30}))
            break;
        copy_seed(g, seed, &in, in.end + choice_below(g->choices, seed->len - in.end));
        g->room = 8;
        if (choice_chance(g->choices, 1, 3)) {
            write_literal(g, "0", 1);
            write_value(g);
        } else {
            fault_apply(g, g->out->len - (in.end - in.start));
        }
        choice_close(g->choices);
    }
    copy_seed(g, seed, &in, seed->len);
}

static const Writer body_rows[] = {
    {{"faulty program", 50}, faulty_program}, {{"combination", 28}, combination},
    {{"odd argument", 19}, odd_argument},     {{"random opcodes", 3}, random_opcodes},
    {{"evasion", 2}, write_evasion},
};
enum { EVASION = G_N_ELEMENTS(body_rows) - 1 };
static Menu bodies = MENU("pickle body", body_rows);

static void one_frame(PickleGenerator *g) {
    insert_frame(g, 0, g->out->len);
}

static void two_frames(PickleGenerator *g) {
    Instruction in = {0};
    for (unsigned count = choice_below(g->choices, g->written + 1); count; count--)
        instruction_next(&in, g->out->str, g->out->len);
    if (g->written + 2 <= g->settings->opcodes_max) insert_frame(g, in.end, g->out->len - in.end);
    insert_frame(g, 0, in.end);
}

static void frame_of_any_length(PickleGenerator *g) {
    insert_frame(g, 0, choice_below(g->choices, g->out->len + 4));
}

static void huge_frame(PickleGenerator *g) {
    insert_frame(g, 0, draw_edge(g));
}

static const Writer framing_rows[] = {
    {{"one frame", 50}, one_frame},
    {{"two frames", 20}, two_frames},
    {{"any length", 15}, frame_of_any_length},
    {{"huge", 2}, huge_frame},
};
static Menu framings = MENU("pickle framing", framing_rows);

static bool over_hard_cap(const Instruction *in, const char *data) {
    if (in->opcode->meaning != AS_PUT) return false;
    if (in->code != OP_PUT) return little_endian_read(data, in->size) >= PUT_HARD_CAP;
    return in->size > 5 || g_ascii_strtoull(data, NULL, 10) >= PUT_HARD_CAP;
}

static bool over_size(const Settings *settings, const Instruction *in, const char *data) {
    Meaning meaning = in->opcode->meaning;
    if (in->opcode->shape == ARG_COUNTED || meaning == AS_TEXT)
        return in->size > settings->data_max;
    if (meaning == AS_STRING) return in->size > settings->data_max + 2;
    if (meaning == AS_NAME) return in->size > in->opcode->width * (settings->data_max + 1) - 1;
    if (in->opcode->shape != ARG_LINES || in->size <= settings->digits_max) return false;
    size_t digits = 0;
    for (size_t i = 0; i < in->size; i++) digits += g_ascii_isdigit(data[i]) != 0;
    return digits > settings->digits_max;
}

static bool is_lacking(const Settings *settings, const Instruction *in, const char *data) {
    return (in->opcode->name && settings->lacks_opcode[in->code]) ||
           (in->code == OP_PROTO && settings->lacks_protocol[(uint8_t)*data]);
}

typedef struct {
    bool strings, ascii; /* it has Python 2 strings; they are all plain ASCII */
    unsigned buffers;
} Needs;

/* A fault can make the loaders see other opcodes than were written, so the user's limits are
 * checked on the final bytes: the payload stops where it would break one. */
static Needs conform(PickleGenerator *g, bool real) {
    Needs needs = {.ascii = true};
    unsigned count = 0;
    EACH_INSTRUCTION(in, g->out) {
        const char *data = g->out->str + in.data;
        if (in.code == OP_STOP) break;
        if (is_lacking(g->settings, &in, data) ||
            (g->settings->put_hard_cap && over_hard_cap(&in, data)) ||
            (!real && (++count > g->settings->opcodes_max || over_size(g->settings, &in, data)))) {
            g_string_append_c(g_string_truncate(g->out, in.start), OP_STOP);
            break;
        }
        needs.strings |= in.opcode->meaning == AS_STRING;
        for (size_t i = 0; in.opcode->meaning == AS_STRING && i < in.size; i++)
            needs.ascii &= !(data[i] & 0x80) && data[i] != '\\';
        needs.buffers += in.code == OP_NEXT_BUFFER;
    }
    return needs;
}

static void cut_at_lacking(const Settings *settings, GString *payload) {
    EACH_INSTRUCTION(in, payload) {
        if (is_lacking(settings, &in, payload->str + in.data)) g_string_truncate(payload, in.start);
    }
}

/* Most encodings read ASCII alike, and a case with settings is slower to run. A scanner is not
 * told of any. */
static const char *choose_encoding(PickleGenerator *g, bool ascii) {
    static const char *const encodings[] = {NULL, "latin-1", "utf-8", "bytes"};
    const char *encoding = g->settings->encoding;
    if (!encoding && !g->settings->has_scanner && choice_chance(g->choices, ascii ? 1 : 4, 4))
        encoding = CHOICE_OF(g->choices, encodings);
    return encoding;
}

/* Now and then one too few, or none at all. */
static char *choose_buffers(PickleGenerator *g, unsigned count) {
    if (choice_chance(g->choices, 1, 32)) return NULL;
    GString *words = g_string_new("");
    Rng rng = {choice_bits(g->choices)};
    for (count = MIN(count, 8) - choice_chance(g->choices, 1, 32); count; count--) {
        for (unsigned left = 2 * choice_below(g->choices, g->settings->buffer_length + 1); left--;)
            g_string_append_c(words, "0123456789abcdef"[rng_below(&rng, 16)]);
        g_string_append_c(words, ',');
    }
    return g_string_free(words, FALSE);
}

/* These shares are fixed. Steering would favour payloads that fail, since errors are more often
 * new. Returns whether the body is a real pickle. */
static bool write_body(PickleGenerator *g, const Seeds *seeds) {
    bool real = seeds->all->len && choice_chance(g->choices, 1, seeds->given ? 2 : 32);
    bool evades = !real && g->settings->has_scanner && !choice_chance(g->choices, 1, 4);
    bool bold = evades || (!real && choice_chance(g->choices, 1, 3));
    size_t row = evades ? EVASION : bold ? choice_pick(g->choices, &bodies, 0) : 0;
    choice_open(g->choices, node_kind("pickle body", real ? G_N_ELEMENTS(body_rows) : row));
    if (real)
        mutate_seed(g, seeds->all);
    else
        (bold ? body_rows[row].write : program)(g);
    choice_close(g->choices);
    while (g->written < g->settings->opcodes_min) write_opcode(g, g->written ? OP_TUPLE1 : OP_NONE);
    if (g->cut)
        g_string_truncate(g->out, g->cut);
    else
        g_string_append_c(g->out, OP_STOP);
    return real;
}

void pickle_generate(const Settings *settings, const Seeds *seeds, Choices *choices, Case *test) {
    PickleGenerator g = {choices, settings, test->text, .room = settings->opcodes_max};
    bool real = write_body(&g, seeds);

    choice_open(choices, node_kind("pickle framing", 0));
    if (choice_chance(choices, real ? 8 : 1, 24) && !settings->lacks_opcode[OP_FRAME] &&
        (real || g.written < settings->opcodes_max))
        framing_rows[choice_pick(choices, &framings, 0)].write(&g);
    choice_close(choices);

    choice_open(choices, node_kind("pickle settings", 0));
    Needs needs = conform(&g, real);
    if (needs.strings) test->settings.encoding = choose_encoding(&g, needs.ascii);
    if (needs.buffers) test->settings.buffers = choose_buffers(&g, needs.buffers);
    test->settings.open_classes = real;
    choice_close(choices);

    if (!settings->has_scanner) return; /* the loaders stop at STOP */
    choice_open(choices, node_kind("pickle sequels", 0));
    write_sequel(&g);
    choice_close(choices);
    cut_at_lacking(settings, test->text);
}
