/* Passes that know no language, only that brackets tend to nest and words to belong together.
 * They delete from the end backwards, so that uses go before what they use. */
#include "reduce/generic.h"

#include <string.h>

/* Trying every short span costs several runs a byte, which only a small text repays. */
enum { SPANS_TEXT_MAX = 2048, TOKEN_SPAN_MAX = 4 };

typedef struct {
    size_t start, end, depth;
} Span;

static void propose_deletion(Edits *edits, size_t start, size_t end) {
    edits_propose(edits, start, end, "", 0);
}

static bool is_among(const char *set, char byte) {
    return byte && strchr(set, byte);
}

/* Where a string that opens at `at` closes on the same line; or else `at`. */
static size_t skip_string(const GString *text, size_t at) {
    if (!is_among("\"'", text->str[at])) return at;
    for (size_t i = at + 1; i < text->len && text->str[i] != '\n'; i += 1 + (text->str[i] == '\\'))
        if (text->str[i] == text->str[at]) return i;
    return at;
}

/* For each opening bracket that is closed, where; 0 for every other byte. */
static size_t *match_brackets(const GString *text) {
    size_t *closers = g_new0(size_t, text->len + 1);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < text->len; i = skip_string(text, i) + 1) {
        char byte = text->str[i];
        if (is_among("([{", byte)) g_array_append_val(open, i);
        if (!is_among(")]}", byte) || !open->len) continue;
        size_t opener = g_array_index(open, size_t, open->len - 1);
        if (text->str[opener] != (byte == ')' ? '(' : byte == ']' ? '[' : '{')) continue;
        closers[opener] = i;
        g_array_set_size(open, open->len - 1);
    }
    return closers;
}

static int outer_then_later(const void *left, const void *right) {
    const Span *a = left, *b = right;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    return a->start > b->start ? -1 : 1;
}

/* Items end with a line, a semicolon or a comma outside their own brackets. */
static GArray *find_items(const GString *text, const size_t *closers) {
    GArray *items = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) outer = g_array_new(false, false, sizeof(Span));
    Span item = {.end = text->len}; /* `end` is that of its brackets, until it is complete */
    for (size_t i = 0; i <= text->len; i++) {
        bool closes = i == item.end;
        if (closes || is_among("\n;,", text->str[i])) {
            size_t end = closes ? i : i + 1;
            while (end < item.end && g_ascii_isspace(text->str[end])) end++;
            if (end > item.start)
                g_array_append_vals(items, &(Span){item.start, end, item.depth}, 1);
            item.start = end;
            if (!closes) i = end - 1;
            if (!closes || !outer->len) continue;
            item = g_array_index(outer, Span, outer->len - 1);
            g_array_set_size(outer, outer->len - 1);
        } else if (closers[i]) {
            g_array_append_val(outer, item);
            item = (Span){i + 1, closers[i], item.depth + 1};
        } else {
            i = skip_string(text, i);
        }
    }
    g_array_sort(items, outer_then_later);
    return items;
}

static void delete_items(const GString *text, Edits *edits) {
    g_autofree size_t *closers = match_brackets(text);
    g_autoptr(GArray) items = find_items(text, closers);
    for (guint i = 0; i < items->len; i++) {
        const Span *item = &g_array_index(items, Span, i);
        propose_deletion(edits, item->start, item->end);
    }
}

static void propose_unwrap(Edits *edits, const Span *item, size_t opener, size_t closer) {
    if (closer <= opener + 1) return;
    propose_deletion(edits, item->start, opener + 1);
    edits_extend(edits, closer, item->end, "", 0);
}

/* Of an item, keeps only what one of its pairs of brackets holds, or a block just inside one. */
static void unwrap_items(const GString *text, Edits *edits) {
    g_autofree size_t *closers = match_brackets(text);
    g_autoptr(GArray) items = find_items(text, closers);
    for (guint i = 0; i < items->len; i++) {
        const Span *item = &g_array_index(items, Span, i);
        for (size_t at = item->start; at < item->end; at = MAX(at, closers[at]) + 1) {
            propose_unwrap(edits, item, at, closers[at]);
            if (text->str[at] != '(') continue;
            for (size_t in = at + 1; in < closers[at]; in = MAX(in, closers[in]) + 1)
                if (text->str[in] == '{') propose_unwrap(edits, item, in, closers[in]);
        }
    }
}

static void delete_lines(const GString *text, Edits *edits) {
    for (size_t end = text->len; end;) {
        const char *previous = memrchr(text->str, '\n', end - 1);
        size_t start = previous ? (size_t)(previous + 1 - text->str) : 0;
        propose_deletion(edits, start, end);
        end = start;
    }
}

static void delete_brackets(const GString *text, Edits *edits) {
    g_autofree size_t *closers = match_brackets(text);
    for (size_t i = 0; i < text->len; i++) {
        if (!closers[i]) continue;
        propose_deletion(edits, i, closers[i] + 1);
        propose_deletion(edits, i, i + 1);
        edits_extend(edits, closers[i], closers[i] + 1, "", 0);
    }
}

static bool is_word_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte & 0x80;
}

/* A token is a word or any other byte, with the white space after it. */
static size_t token_before(const GString *text, size_t end) {
    while (end > 1 && g_ascii_isspace(text->str[end - 1])) end--;
    size_t start = end - 1;
    while (start && is_word_byte(text->str[start]) && is_word_byte(text->str[start - 1])) start--;
    return start;
}

static void delete_tokens(const GString *text, Edits *edits) {
    for (size_t end = text->len, start; end; end = start) {
        start = token_before(text, end);
        propose_deletion(edits, start, end);
    }
}

static void delete_token_spans(const GString *text, Edits *edits) {
    for (size_t end = text->len; end && text->len <= SPANS_TEXT_MAX;
         end = token_before(text, end)) {
        size_t start = token_before(text, end);
        for (int length = 2; length <= TOKEN_SPAN_MAX && start; length++) {
            start = token_before(text, start);
            propose_deletion(edits, start, end);
        }
    }
}

static void delete_bytes(const GString *text, Edits *edits) {
    for (size_t end = text->len; end; end--) propose_deletion(edits, end - 1, end);
}

const Pass generic_passes[] = {
    {"items", delete_items, .combines = true},
    {"wrappers", unwrap_items, .combines = true},
    {"lines", delete_lines, .combines = true},
    {"tokens", delete_tokens, .combines = true},
    {"brackets", delete_brackets, .combines = true},
    {"token spans", delete_token_spans, .combines = true, .thorough = true},
    {"bytes", delete_bytes, .combines = true},
    {NULL},
};
