/* Follows a payload as far as can be done without loading it: frames, marks and stack depth. */
#include "lang/pickle/site.h"

enum { MARKS_KEPT = 256 }; /* outer ones are forgotten, which at worst gives a vaguer title */

typedef struct {
    const GString *payload;
    Site site;
    size_t index, frame_end;
    size_t depths[MARKS_KEPT]; /* items in each stretch of the stack, by its number of marks */
} Walk;

static void walk_start(Walk *walk, const GString *payload) {
    walk->payload = payload;
    walk->site = (Site){0};
    walk->index = walk->frame_end = walk->depths[0] = 0;
}

static void apply_to_stack(Walk *walk) {
    Site *site = &walk->site;
    const Opcode *opcode = site->in.opcode;
    if (opcode->operands || opcode->flags & TAKES_MARK)
        site->shuffled_by = opcode->family ? opcode->family : opcode->name;
    bool pops_mark = site->in.code == OP_POP && !site->items && site->marks;
    if (pops_mark || (opcode->flags & TAKES_MARK && site->marks)) site->marks--;
    if (site->in.code == OP_MARK) walk->depths[++site->marks % MARKS_KEPT] = 0;
    size_t *depth = &walk->depths[site->marks % MARKS_KEPT];
    if (!pops_mark) *depth += opcode->results - MIN(*depth, opcode->operands);
    site->items = *depth;
    site->under = site->marks ? walk->depths[(site->marks - 1) % MARKS_KEPT] : 0;
}

static Framing framing_of(Walk *walk) {
    const Instruction *in = &walk->site.in;
    size_t end = walk->frame_end;
    if (in->start < end && end < in->end) {
        bool parted = end == in->start + 1 || end == in->data ||
                      (in->opcode->shape == ARG_LINES && walk->payload->str[end - 1] == '\n');
        if (!parted || in->code != OP_FRAME) return parted ? FRAMING_PARTED : FRAMING_SPLIT;
    }
    if (in->code != OP_FRAME || in->truncated) return FRAMING_SOUND;
    uint64_t length = little_endian_read(walk->site.data, in->size);
    size_t left = walk->payload->len - in->end;
    walk->frame_end = in->end + MIN(length, left);
    return in->end < end ? FRAMING_NESTED : length > left ? FRAMING_OVERLONG : FRAMING_SOUND;
}

static bool walk_next(Walk *walk) {
    Site *site = &walk->site;
    if (site->in.code == OP_STOP || site->in.end >= walk->payload->len) return false;
    if (site->in.opcode) {
        apply_to_stack(walk);
        walk->index++;
    }
    instruction_next(&site->in, walk->payload->str, walk->payload->len);
    site->data = walk->payload->str + site->in.data;
    site->framing = framing_of(walk);
    return true;
}

Site site_of_failure(const GString *payload, const Reading *reading) {
    Slice completed = reading->fields[FIELD_COMPLETED], offset = reading->fields[FIELD_OFFSET];
    if (!reading->fields[FIELD_ERROR].text || (!completed.text && !offset.text)) return (Site){0};
    guint64 goal = slice_number(completed.text ? completed : offset);
    Walk walk;
    for (walk_start(&walk, payload); walk_next(&walk);)
        if ((completed.text ? walk.index : walk.site.in.end) >= goal) return walk.site;
    static const Opcode end = {"end of data"};
    return (Site){{&end, .start = payload->len, .end = payload->len, .data = payload->len}, ""};
}

Site site_of_bad_framing(const GString *payload) {
    Site parted = {0};
    Walk walk;
    for (walk_start(&walk, payload); walk_next(&walk);) {
        if (walk.site.framing > FRAMING_PARTED) return walk.site;
        if (walk.site.framing && !parted.framing) parted = walk.site;
    }
    return parted;
}

Site site_of_suspect(const GString *payload, unsigned flags) {
    Site last = {0};
    Walk walk;
    for (walk_start(&walk, payload); walk_next(&walk);) {
        if (site_spelling(&walk.site)) return walk.site;
        bool fits = (walk.site.in.opcode->flags & flags) == flags && walk.site.in.code != OP_STOP;
        if (fits || !last.in.opcode) last = walk.site;
    }
    return last;
}

static bool is_ascii(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.text[i] & 0x80) return false;
    return true;
}

static bool is_blank(char byte) {
    return g_ascii_isspace(byte) || byte == '\v';
}

static const char *number_spelling(Slice text, bool integer) {
    const char *digits = text.text; /* the line's own newline, or a NUL, ends every scan */
    while (is_blank(*digits) && *digits != '\n') digits++;
    digits += *digits == '+' || *digits == '-';
    bool zero = digits[0] == '0';
    if (!text.size) return "an empty line";
    if (zero && digits[1] && strchr("xXoObB", digits[1])) return "a base prefix";
    if (integer && zero && (g_ascii_isdigit(digits[1]) || digits[1] == '_'))
        return "a leading zero";
    if (slice_has(text, "_")) return "an underscore";
    if (is_blank(text.text[0])) return "a leading space";
    if (is_blank(text.text[text.size - 1])) return "a trailing space";
    if (text.text[0] == '+') return "a plus sign";
    size_t length = strspn(digits, integer ? "0123456789L" : "0123456789.eE+-");
    return !length || digits + length < text.text + text.size ? "a malformed number" : NULL;
}

static bool has_empty_line(Slice text) {
    return !text.size || text.text[0] == '\n' || text.text[text.size - 1] == '\n';
}

const char *site_spelling(const Site *site) {
    const Opcode *opcode = site->in.opcode;
    if (!opcode) return NULL;
    Slice text = {site->data, site->in.size};
    bool words = opcode_has_words(opcode);
    if (site->in.truncated) return "a truncated argument";
    if (opcode->shape != ARG_LINES) return words && !is_ascii(text) ? "non-ASCII text" : NULL;
    if (!words && memchr(text.text, 0, text.size)) return "a NUL byte";
    if (!words) return number_spelling(text, opcode->meaning != AS_REAL);
    if (opcode->width == 2 && has_empty_line(text)) return "an empty name";
    if (opcode->meaning == AS_STRING && text.size == 1) return "a lone quote";
    if (slice_has(text, "\\")) return "a backslash";
    return is_ascii(text) ? NULL : "non-ASCII text";
}
