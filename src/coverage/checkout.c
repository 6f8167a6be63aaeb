#include "coverage/checkout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

/* The edits of one file. */
typedef struct {
    const FileChange *first, *end;
} FileEdits;

static GPtrArray *candidates(const char *program, const char *file) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = realpath(program, NULL);
    for (char *slash; folder && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        g_ptr_array_add(paths, g_build_filename("/", folder, file, NULL));
    }
    g_ptr_array_add(paths, g_strdup(file));
    return paths;
}

static bool has_edits(GStrv lines, FileEdits edits) {
    guint count = g_strv_length(lines);
    for (const FileChange *edit = edits.first; edit < edits.end; edit++)
        for (unsigned i = 0; i < edit->count; i++) {
            unsigned index = edit->first + i - 1;
            if (index >= count || !g_str_equal(lines[index], edit->texts->pdata[i])) return false;
        }
    return true;
}

static bool is_newer(const char *path, const char *than) {
    struct stat one, other;
    return stat(path, &one) == 0 && stat(than, &other) == 0 && one.st_mtime > other.st_mtime;
}

/* The lines of the first file that has the edits; NULL if none has. */
static GStrv read_edited(const char *program, FileEdits edits, GPtrArray *warnings) {
    g_autoptr(GPtrArray) paths = candidates(program, edits.first->file);
    const char *unedited = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *text = file_read_text(path, NULL);
        if (!text) continue;
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        if (!has_edits(lines, edits)) {
            if (!unedited) unedited = path;
            continue;
        }
        if (is_newer(path, program))
            g_ptr_array_add(warnings, g_strdup_printf("%s is newer than the build", path));
        return g_steal_pointer(&lines);
    }
    if (unedited)
        g_ptr_array_add(
            warnings,
            g_strdup_printf("%s lacks the change's lines, so the build may too", unedited));
    return NULL;
}

/* Moves `next` past a line of the source. */
static void pass_line(const char *text, SourceLine *next) {
    next->line++;
    if (!g_str_has_prefix(text, "#line ")) return;
    char *rest;
    next->line = strtoul(text + strlen("#line "), &rest, 10);
    g_auto(GStrv) quoted = g_strsplit(rest, "\"", 3);
    if (g_strv_length(quoted) < 3) return;
    g_autofree char *name = g_path_get_basename(quoted[1]);
    next->file = text_intern(name);
}

static void place_edits(GStrv lines, FileEdits edits, GArray *places) {
    SourceLine next = {edits.first->file, 1};
    unsigned number = 1;
    for (const FileChange *edit = edits.first; edit < edits.end; edit++) {
        for (; number < edit->first && lines && *lines; number++) pass_line(*lines++, &next);
        g_array_append_vals(places, &(SourceLine){next.file, next.line + edit->first - number}, 1);
    }
}

GArray *checkout_place_edits(const char *program, const GArray *edits, GPtrArray *warnings) {
    GArray *places = g_array_new(FALSE, FALSE, sizeof(SourceLine));
    const FileChange *first = (const FileChange *)edits->data, *end = first + edits->len;
    for (FileEdits own = {first, first}; own.first < end; own.first = own.end) {
        while (own.end < end && own.end->file == own.first->file) own.end++;
        g_auto(GStrv) lines = read_edited(program, own, warnings);
        place_edits(lines, own, places);
    }
    return places;
}
