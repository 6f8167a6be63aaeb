#include "base/file.h"

#include <errno.h>
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { TEXT_LIMIT = 16 * 1000 * 1000 };

static bool can_read(const char *path, size_t limit, GError **error) {
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set(error, "cannot read %s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode)) return error_set(error, "%s is not a regular file", path);
    if ((size_t)status.st_size <= limit) return true;
    g_autofree char *most = g_format_size_full(limit, limit % 1000 ? G_FORMAT_SIZE_IEC_UNITS : 0);
    return error_set(error, "%s is over the limit of %s", path, most);
}

GString *file_read(const char *path, size_t limit, GError **error) {
    char *bytes;
    gsize size;
    if (!can_read(path, limit, error) || !g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    /* Adopts the buffer, since a model file can be most of the memory in use. */
    GString *contents = g_string_new("");
    g_free(contents->str);
    *contents = (GString){.str = bytes, .len = size, .allocated_len = size + 1};
    return contents;
}

char *file_read_text(const char *path, GError **error) {
    GString *text = file_read(path, TEXT_LIMIT, error);
    if (!text) return NULL;
    if (memchr(text->str, 0, text->len)) {
        g_string_free(text, TRUE);
        error_set(error, "%s has NUL bytes, as UTF-16 does; save it as UTF-8", path);
        return NULL;
    }
    if (g_str_has_prefix(text->str, "\xef\xbb\xbf")) g_string_erase(text, 0, 3);
    g_string_replace(text, "\r\n", "\n", 0);
    return g_strdelimit(g_string_free(text, FALSE), "\r", '\n');
}

static bool write_through(const char *path, const void *bytes, size_t size, GError **error) {
    FILE *file = fopen(path, "we");
    bool written = file && (!size || fwrite(bytes, size, 1, file) == 1);
    if (file && fclose(file) != 0) written = false;
    return written || error_set(error, "cannot write %s: %s", path, error_advice(NULL));
}

bool file_write(const char *path, const void *bytes, size_t size, GError **error) {
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_through(path, bytes, size, error);
    /* ONLY_EXISTING without DURABLE: no fsync for new files, which are most of what we write. */
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    g_autoptr(GError) trouble = NULL;
    if (g_file_set_contents_full(path, size ? bytes : "", (gssize)size, flags, 0666, &trouble))
        return true;
    const char *reason = strrchr(trouble->message, ':'); /* what precedes names a temporary file */
    return error_set(error, "cannot write %s%s", path, reason ? reason : "");
}

bool file_make_folder(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           error_set(error, "cannot create the folder %s: %s", path,
                     error_advice("choose another"));
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

void file_remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int compare_names(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

bool file_list(const char *path, GPtrArray *paths, GError **error) {
    struct stat status;
    FTS *walk = NULL;
    if (stat(path, &status) == 0)
        walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk) return error_set(error, "cannot read %s: %s", path, g_strerror(errno));
    bool listed = true;
    for (FTSENT *entry; listed && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 &&
            (entry->fts_name[0] == '.' || g_str_equal(entry->fts_name, "lost+found")))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR)
            listed = error_set(error, "cannot read %s: %s", entry->fts_path,
                               g_strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F)
            g_ptr_array_add(paths, g_strdup(entry->fts_path));
    }
    fts_close(walk);
    return listed;
}
