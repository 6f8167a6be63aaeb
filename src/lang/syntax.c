/* The list of edits that a pass proposes. */
#include "lang/syntax.h"

Edits edits_blank(void) {
    return (Edits){.replacements = g_array_new(false, false, sizeof(Replacement)),
                   .firsts = g_array_new(false, false, sizeof(guint)),
                   .bytes = g_string_new(NULL)};
}

void edits_reset(Edits *edits) {
    g_array_set_size(edits->replacements, 0);
    g_array_set_size(edits->firsts, 0);
    g_string_truncate(edits->bytes, 0);
}

void edits_clear(Edits *edits) {
    g_array_unref(edits->replacements);
    g_array_unref(edits->firsts);
    g_string_free(edits->bytes, true);
}

void edits_begin(Edits *edits) {
    g_array_append_val(edits->firsts, edits->replacements->len);
}

void edits_propose(Edits *edits, size_t start, size_t end, const char *bytes, size_t size) {
    edits_begin(edits);
    edits_extend(edits, start, end, bytes, size);
}

void edits_extend(Edits *edits, size_t start, size_t end, const char *bytes, size_t size) {
    Replacement replacement = {start, end, edits->bytes->len, size};
    g_array_append_val(edits->replacements, replacement);
    if (size) g_string_append_len(edits->bytes, bytes, size);
}

const Replacement *edits_proposal(const Edits *edits, size_t index, size_t *count) {
    const guint *firsts = &g_array_index(edits->firsts, guint, 0);
    guint end = index + 1 < edits_count(edits) ? firsts[index + 1] : edits->replacements->len;
    *count = end - firsts[index];
    return *count ? &g_array_index(edits->replacements, Replacement, firsts[index]) : NULL;
}

static int compare_positions(const void *left, const void *right) {
    const Replacement *a = left, *b = right;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

void edits_sort(GArray *replacements) {
    g_array_sort(replacements, compare_positions);
}

void edits_apply(const Edits *edits, const GArray *replacements, const GString *text,
                 GString *result) {
    size_t copied = 0;
    g_string_truncate(result, 0);
    for (guint i = 0; i < replacements->len; i++) {
        const Replacement *next = &g_array_index(replacements, Replacement, i);
        if (next->start > copied)
            g_string_append_len(result, text->str + copied, next->start - copied);
        if (next->size) g_string_append_len(result, edits->bytes->str + next->offset, next->size);
        copied = MAX(copied, next->end);
    }
    g_string_append_len(result, text->str + copied, text->len - copied);
}

void edits_apply_proposal(const Edits *edits, size_t index, const GString *text, GString *result) {
    size_t count;
    const Replacement *first = edits_proposal(edits, index, &count);
    g_autoptr(GArray) replacements = g_array_new(FALSE, FALSE, sizeof *first);
    edits_sort(g_array_append_vals(replacements, first, count));
    edits_apply(edits, replacements, text, result);
}

void parts_clear(Parts *parts) {
    g_strfreev(parts->all);
    g_strfreev(parts->calls);
    g_strfreev(parts->telling);
}
