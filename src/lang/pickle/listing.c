/* Payloads as Python literals, and as a disassembly with the readers side by side. */
#include "lang/pickle/listing.h"

enum { ROWS_BEFORE = 24, ROWS_MAX = 32, ARGUMENT_SHOWN = 16, OPCODE_COLUMN = 44 };

void listing_bytes(const char *bytes, size_t size, size_t most, GString *text) {
    g_string_append(text, "b'");
    for (size_t i = 0; i < MIN(size, most); i++) {
        if (bytes[i] == '\n')
            g_string_append(text, "\\n");
        else if (bytes[i] == '\\' || bytes[i] == '\'')
            g_string_append_printf(text, "\\%c", bytes[i]);
        else if (g_ascii_isprint(bytes[i]))
            g_string_append_c(text, bytes[i]);
        else
            g_string_append_printf(text, "\\x%02x", (uint8_t)bytes[i]);
    }
    g_string_append_c(text, '\'');
    if (size > most) g_string_append_printf(text, "... (%zu bytes)", size);
}

static void append_instruction(const GString *payload, const Instruction *in, GString *text) {
    const Opcode *opcode = in->opcode;
    const char *field = payload->str + in->start + 1;
    if (!opcode->name)
        g_string_append_printf(text, "0x%02x, no opcode", in->code);
    else
        g_string_append_printf(text, "%s ", opcode->name);
    bool whole = in->end - in->start > opcode->width;
    if (opcode->shape == ARG_FIXED && whole && in->code != OP_BINFLOAT) {
        uint64_t number = little_endian_read(field, opcode->width);
        if (in->code == OP_BININT)
            g_string_append_printf(text, "%d", (int32_t)number);
        else
            g_string_append_printf(text, "%" G_GUINT64_FORMAT, number);
    } else if (opcode->shape == ARG_COUNTED && whole && in->truncated) {
        g_string_append_printf(text, "of %" G_GUINT64_FORMAT " bytes",
                               little_endian_read(field, opcode->width));
    } else if (opcode->shape != ARG_NONE) {
        listing_bytes(payload->str + in->data, in->size, ARGUMENT_SHOWN, text);
    }
    if (in->truncated) g_string_append(text, " (cut)");
}

/* A reader that rejects without saying where is marked at the end. */
static const char *cell(const Reading *reading, const Site *failure, const Instruction *in,
                        bool last) {
    if (!reading_counts(reading)) return "-";
    if (reading_accepts(reading)) return "ok";
    if (!failure->in.opcode) return last ? "error" : "?";
    if (in->start == failure->in.start || (last && failure->in.start > in->start)) return "error";
    return in->start < failure->in.start ? "ok" : "";
}

static void end_row(GString *text) {
    while (text->str[text->len - 1] == ' ') g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
}

static size_t index_of(const GString *payload, const Site *site) {
    size_t index = 0;
    EACH_INSTRUCTION(in, payload) {
        if (in.start >= site->in.start) break;
        index++;
    }
    return index;
}

char *listing_side_by_side(const GString *payload, const Readings *readings, const Site *site) {
    GString *text = g_string_new("");
    Site failures[READINGS_MAX];
    g_string_append_printf(text, "   %6s  %-*s", "byte", OPCODE_COLUMN, "opcode");
    for (size_t i = 0; i < readings->count; i++) {
        failures[i] = site_of_failure(payload, &readings->all[i]);
        g_string_append_printf(text, "%-5.*s  ", SLICE_FORMAT(readings->all[i].name));
    }
    end_row(text);
    size_t first = MAX(index_of(payload, site), ROWS_BEFORE) - ROWS_BEFORE, index = 0;
    g_autoptr(GString) words = g_string_new("");
    EACH_INSTRUCTION(in, payload) {
        if (index++ < first) continue;
        bool last = in.code == OP_STOP || in.end == payload->len;
        append_instruction(payload, &in, g_string_truncate(words, 0));
        g_string_append_printf(text, "%2s %6zu  %-*s ",
                               site->in.opcode && in.start == site->in.start ? "->" : "", in.start,
                               OPCODE_COLUMN - 1, words->str);
        for (size_t i = 0; i < readings->count; i++)
            g_string_append_printf(text, "%-*s  ", (int)MAX(readings->all[i].name.size, 5),
                                   cell(&readings->all[i], &failures[i], &in, last));
        end_row(text);
        if (index - first == ROWS_MAX && !last) g_string_append(text, "      ...\n");
        if (index - first == ROWS_MAX || last) break;
    }
    return g_string_free(text, FALSE);
}
