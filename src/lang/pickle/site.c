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

size_t site_count(const GString *payload) {
    size_t count = 0;
    Walk walk;
    for (walk_start(&walk, payload); walk_next(&walk);) count++;
    return count;
}

static void walk_to(Walk *walk, const GString *payload, size_t index) {
    for (walk_start(walk, payload); walk_next(walk) && walk->index < index;) continue;
}

Site site_at(const GString *payload, size_t index) {
    Walk walk;
    walk_to(&walk, payload, index);
    return walk.site;
}

GString *site_cut_before(const GString *payload, size_t index) {
    Walk walk;
    walk_to(&walk, payload, index);
    GString *cut = g_string_new_len(payload->str, (gssize)walk.site.in.start);
    for (size_t i = 0; i < walk.site.marks; i++) g_string_append_c(cut, OP_TUPLE);
    size_t items = walk.depths[0] + (walk.site.marks > 0);
    for (size_t i = 1; i < items; i++) g_string_append_c(cut, (char)OP_TUPLE2);
    return g_string_append(cut, items ? "." : "N.");
}
