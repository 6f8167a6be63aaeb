#include "coverage/patch.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    GArray *edits;
    const char *file;
    unsigned line;               /* the next of the new file */
    unsigned old_left, new_left; /* lines to come in this hunk */
    bool is_editing;
} PatchReader;

static void clear_edit(void *edit) {
    g_ptr_array_unref(((FileChange *)edit)->texts);
}

/* A date may follow a tab, and git quotes an unusual name as C would. */
static const char *file_named(const char *header) {
    g_autofree char *field = g_strndup(header, strcspn(header, "\t"));
    bool is_quoted = *field == '"' && field[1];
    if (is_quoted) field[strlen(field) - 1] = '\0';
    g_autofree char *path = is_quoted ? g_strcompress(field + 1) : g_strdup(field);
    const char *slash = strchr(path, '/');
    return text_intern(slash && slash != path ? slash + 1 : path);
}

/* "-12,3" or "+12". NULL if it is neither. */
static const char *read_range(const char *text, char sign, unsigned *first, unsigned *count) {
    if (text[0] != ' ' || text[1] != sign || !g_ascii_isdigit(text[2])) return NULL;
    char *end;
    *first = strtoul(text + 2, &end, 10);
    *count = *end == ',' ? strtoul(end + 1, &end, 10) : 1;
    *first += !*count; /* an empty range names the line before it */
    return end;
}

static bool begin_hunk(PatchReader *reader, const char *header) {
    unsigned old_first;
    const char *rest = read_range(header + strlen("@@"), '-', &old_first, &reader->old_left);
    reader->is_editing = false;
    return rest && reader->file && read_range(rest, '+', &reader->line, &reader->new_left);
}

static FileChange *current_edit(PatchReader *reader) {
    if (!reader->is_editing) {
        FileChange edit = {reader->file, reader->line, 0, g_ptr_array_new_with_free_func(g_free)};
        g_array_append_val(reader->edits, edit);
    }
    reader->is_editing = true;
    return &g_array_index(reader->edits, FileChange, reader->edits->len - 1);
}

/* Editors strip the space from an empty line of context. */
static bool read_in_hunk(PatchReader *reader, const char *line) {
    if (*line == '\\') return true; /* No newline at end of file */
    bool is_old = *line != '+', is_new = *line != '-';
    if (!strchr("+- ", *line) || is_old > reader->old_left || is_new > reader->new_left)
        return false;
    if (is_old && is_new) {
        reader->is_editing = false;
    } else {
        FileChange *edit = current_edit(reader);
        edit->count += is_new;
        if (is_new) g_ptr_array_add(edit->texts, g_strndup(line + 1, strcspn(line + 1, "\r")));
    }
    reader->old_left -= is_old;
    reader->new_left -= is_new;
    reader->line += is_new;
    return true;
}

static bool is_in_hunk(const PatchReader *reader) {
    return reader->old_left || reader->new_left;
}

static bool read_line(PatchReader *reader, const char *line) {
    if (is_in_hunk(reader)) return read_in_hunk(reader, line);
    if (g_str_has_prefix(line, "+++ ")) reader->file = file_named(line + strlen("+++ "));
    return !g_str_has_prefix(line, "@@ ") || begin_hunk(reader, line);
}

GArray *patch_parse(const char *text, GError **error) {
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(FileChange));
    g_array_set_clear_func(edits, clear_edit);
    PatchReader reader = {edits};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++) {
        if (read_line(&reader, lines[i])) continue;
        error_set(error, "line %u does not fit its hunk; make the patch again", i + 1);
        return NULL;
    }
    if (is_in_hunk(&reader))
        error_set(error, "it ends in the middle of a hunk; make the patch again");
    else if (!edits->len)
        error_set(error, "it changes no lines; give the output of `git diff` or `diff -u`");
    else
        return g_steal_pointer(&edits);
    return NULL;
}
