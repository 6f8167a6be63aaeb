/* Edits for reduction: whole opcodes go or give way to simpler ones, and arguments shrink. Every
 * edit keeps the lengths of the frames around it true. */
#include "lang/pickle/excerpt.h"
#include "lang/pickle/opcodes.h"
#include "lang/pickle/reading.h"
#include "lang/pickle/state.h"

/* Every run of opcodes is tried only in a payload this short; a longer one loses halves first. */
enum { SHORT_PAYLOAD = 16, SHORT_ARGUMENT = 24, LONG_PAYLOAD_SIZE = 256 };

typedef struct {
    const GString *text;
    Edits *edits;
    GArray *all;    /* Instruction, up to STOP */
    GArray *frames; /* those of them that are whole FRAMEs */
} Editor;

static Editor editor_new(const GString *text, Edits *edits) {
    Editor editor = {text, edits, g_array_new(FALSE, FALSE, sizeof(Instruction)),
                     g_array_new(FALSE, FALSE, sizeof(Instruction))};
    EACH_INSTRUCTION(in, text) {
        g_array_append_val(editor.all, in);
        if (in.code == OP_FRAME && !in.truncated) g_array_append_val(editor.frames, in);
    }
    return editor;
}

static void editor_clear(Editor *editor) {
    g_array_unref(editor->all);
    g_array_unref(editor->frames);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Editor, editor_clear)

static const Instruction *nth(const Editor *editor, size_t index) {
    return &g_array_index(editor->all, Instruction, index);
}

static void set_number(const Editor *editor, const Instruction *in, uint64_t number) {
    char bytes[8];
    little_endian_write(bytes, in->opcode->width, number);
    edits_extend(editor->edits, in->start + 1, in->start + 1 + in->opcode->width, bytes,
                 in->opcode->width);
}

static bool replace(const Editor *editor, size_t start, size_t end, Slice with) {
    if (with.size > end - start) return false;
    if (with.size == end - start && memcmp(with.text, editor->text->str + start, with.size) >= 0)
        return false;
    edits_propose(editor->edits, start, end, with.text, with.size);
    for (guint i = 0; i < editor->frames->len; i++) {
        const Instruction *frame = &g_array_index(editor->frames, Instruction, i);
        uint64_t length = little_endian_read(editor->text->str + frame->data, frame->size);
        if (frame->end > start || length <= start - frame->end || length > G_MAXINT32) continue;
        size_t covered = MIN(end, frame->end + length) - start;
        set_number(editor, frame, length - covered + MIN(with.size, covered));
    }
    return true;
}

static void replace_run(const Editor *editor, size_t first, size_t count, Slice with) {
    replace(editor, nth(editor, first)->start, nth(editor, first + count - 1)->end, with);
}

/* Halves and quarters that overlap, so that no value is split in all of them. An excerpt can be
 * longer than its stretch, and then finer ones are needed. */
static void keep_a_stretch(const GString *text, Edits *edits) {
    enum { ENOUGH = 8, PARTS_MAX = 64 };
    if (text->len < LONG_PAYLOAD_SIZE) return;
    g_autoptr(GString) excerpt = g_string_new("");
    for (size_t parts = 2; parts <= PARTS_MAX && edits_count(edits) < ENOUGH; parts *= 2) {
        size_t step = text->len / (2 * parts) + 1;
        for (size_t start = 0; start + step < text->len; start += step) {
            excerpt_append(text, start, start + 2 * step, g_string_truncate(excerpt, 0));
            if (excerpt->len < text->len)
                edits_propose(edits, 0, text->len, excerpt->str, excerpt->len);
        }
    }
}

/* Most causes need one opcode, and next to nothing before it. */
static void isolate_opcode(const GString *text, Edits *edits) {
    static const Slice preludes[] = {SLICE(""), SLICE("N"), SLICE("(")};
    g_auto(Editor) editor = editor_new(text, edits);
    for (size_t i = 0; i < MIN(editor.all->len, 4 * SHORT_PAYLOAD) && editor.all->len > 3; i++) {
        const Instruction *in = nth(&editor, i);
        if (in->opcode->shape == ARG_NONE) continue;
        Slice prelude =
            preludes[in->code == OP_INST ? 2 : in->opcode->operands || !in->opcode->results];
        edits_propose(edits, 0, in->start, prelude.text, prelude.size);
        edits_extend(edits, in->end, text->len, ".", 1);
    }
}

/* Ending in STOP makes what was a difference between two errors an outright one, if it can be. */
static void cut_tail(const GString *text, Edits *edits) {
    g_auto(Editor) editor = editor_new(text, edits);
    for (size_t first = 1; first < editor.all->len; first += 1 + first / SHORT_PAYLOAD) {
        replace(&editor, nth(&editor, first)->start, text->len, (Slice)SLICE("."));
        replace(&editor, nth(&editor, first)->start, text->len, (Slice)SLICE("N."));
    }
}

/* Longest runs first. A final STOP stays, so that the result is a whole pickle. */
static void propose_runs(const Editor *editor, const Slice *choices, size_t choice_count) {
    size_t total = editor->all->len;
    total -= total && nth(editor, total - 1)->code == OP_STOP;
    bool brief = total <= SHORT_PAYLOAD;
    for (size_t count = total; count; count = brief || count <= 4 ? count - 1 : count / 2)
        for (size_t first = 0; first + count <= total; first += brief || count <= 4 ? 1 : count)
            for (size_t i = 0; i < choice_count; i++) replace_run(editor, first, count, choices[i]);
}

static void delete_opcodes(const GString *text, Edits *edits) {
    g_auto(Editor) editor = editor_new(text, edits);
    propose_runs(&editor, &(Slice)SLICE(""), 1);
}

static void simplify_values(const GString *text, Edits *edits) {
    static const Slice simplest[] = {SLICE("N"), SLICE(")"),       SLICE("]"),
                                     SLICE("}"), SLICE("cm\nk\n"), SLICE("(im\nk\n")};
    g_auto(Editor) editor = editor_new(text, edits);
    propose_runs(&editor, simplest, editor.all->len <= SHORT_PAYLOAD ? G_N_ELEMENTS(simplest) : 1);
}

/* A MARK with what closes it, a PUT with its GET: opcodes that can only go together. */
static void delete_pairs(const GString *text, Edits *edits) {
    g_auto(Editor) editor = editor_new(text, edits);
    if (editor.all->len > SHORT_PAYLOAD || editor.frames->len) return;
    for (size_t first = 0; first < editor.all->len; first++) {
        for (size_t second = first + 2; second + 1 < editor.all->len; second++) {
            replace_run(&editor, first, 1, (Slice)SLICE(""));
            edits_extend(edits, nth(&editor, second)->start, nth(&editor, second)->end, "", 0);
        }
    }
}

static void respell(const Editor *editor, const Instruction *in, size_t at, size_t size,
                    Slice with) {
    if (replace(editor, in->data + at, in->data + at + size, with) &&
        in->opcode->shape == ARG_COUNTED && !in->truncated)
        set_number(editor, in, in->size - size + with.size);
}

static void shorten_arguments(const GString *text, Edits *edits) {
    g_auto(Editor) editor = editor_new(text, edits);
    for (size_t i = 0; i < editor.all->len; i++) {
        const Instruction *in = nth(&editor, i);
        /* A stand-in's name matters as a whole or not at all. */
        if (in->opcode->shape == ARG_FIXED || g_str_has_prefix(text->str + in->data, "standin\n"))
            continue;
        size_t least = in->size <= SHORT_ARGUMENT ? 1 : in->size / 8;
        for (size_t size = in->size; size >= least; size /= 2)
            for (size_t at = 0; at + size <= in->size; at += size)
                respell(&editor, in, at, size, (Slice)SLICE(""));
        for (size_t size = least / 2; size; size /= 2)
            respell(&editor, in, in->size - size - 1, size, (Slice)SLICE(""));
    }
}

/* The same opcode with the plainest argument, or the narrowest opcode of its family. */
static void simplify_arguments(const GString *text, Edits *edits) {
    static const Slice plainest[] = {
        [AS_NUMBER] = SLICE("K\1"), [AS_BYTES] = SLICE("C\1a"), [AS_STRING] = SLICE("U\1\x80"),
        [AS_TEXT] = SLICE("Va\n"),  [AS_PUT] = SLICE("\x94"),   [AS_GET] = SLICE("h\0"),
        [AS_FRAME] = {0},
    };
    g_auto(Editor) editor = editor_new(text, edits);
    for (size_t i = 0; i < editor.all->len; i++) {
        const Instruction *in = nth(&editor, i);
        if (plainest[in->opcode->meaning].size)
            replace_run(&editor, i, 1, plainest[in->opcode->meaning]);
        if (in->opcode->meaning == AS_PUT) replace_run(&editor, i, 1, (Slice)SLICE("q\0"));
        if (in->opcode->shape == ARG_LINES && in->opcode->width == 2)
            respell(&editor, in, 0, in->size, (Slice)SLICE("m\nk"));
        for (size_t at = 0; in->opcode->shape == ARG_LINES && at < MIN(in->size, 4); at++)
            if (g_ascii_isdigit(text->str[in->data + at]))
                respell(&editor, in, at, 1, (Slice)SLICE("1"));
    }
}

static bool always(G_GNUC_UNUSED const GString *text) {
    return true;
}

static const Pass passes[] = {
    {"keep a stretch", keep_a_stretch},
    {"isolate an opcode", isolate_opcode},
    {"cut the tail", cut_tail},
    {"delete opcodes", delete_opcodes},
    {"shorten arguments", shorten_arguments},
    {"simplify values", simplify_values},
    {"delete pairs", delete_pairs},
    {"simplify arguments", simplify_arguments},
    {0},
};

/* Any bytes divide into opcodes, so passes that know nothing of them have little to add. */
const Syntax pickle_syntax = {passes, always};
