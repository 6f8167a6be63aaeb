#include "history/archive.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/http.h"
#include "history/script.h"
#include "target/scratch.h"

enum { SHA256_DIGITS = 64 };

static bool is_url(const char *location) {
    return strstr(location, "://");
}

char *archive_file_name(const char *location) {
    g_autofree char *path =
        g_strndup(location, is_url(location) ? strcspn(location, "?#") : strlen(location));
    return g_path_get_basename(path);
}

char *location_shown(const char *location) {
    g_autoptr(GUri) uri =
        is_url(location) ? g_uri_parse(location, G_URI_FLAGS_ENCODED, NULL) : NULL;
    return uri ? g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY)
               : g_strdup(location);
}

static bool transfer(const char *location, FILE *file, GError **error) {
    g_autofree char *absolute = g_canonicalize_filename(location, NULL);
    g_autofree char *local = g_filename_to_uri(absolute, NULL, NULL);
    if (http_download(is_url(location) ? location : local, file, error)) return true;
    g_autofree char *shown = location_shown(location);
    g_prefix_error(error, "cannot get %s: ", shown);
    return false;
}

static bool download(const char *location, const char *path, GError **error) {
    FILE *file = fopen(path, "we");
    if (!file) return error_set(error, "cannot write %s: %s", path, g_strerror(errno));
    bool done = transfer(location, file, error);
    if (fclose(file) == 0 || !done) return done;
    return error_set(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool starts_with_checksum(const char *text) {
    return strspn(text, "0123456789abcdefABCDEF") == SHA256_DIGITS;
}

/* "CHECKSUM  folder/NAME", "CHECKSUM *NAME", or a checksum alone. */
static bool is_line_for(char *line, const char *name) {
    if (!starts_with_checksum(g_strstrip(line))) return false;
    const char *listed = line + SHA256_DIGITS + strspn(line + SHA256_DIGITS, " \t*");
    g_autofree char *last = g_path_get_basename(listed);
    return !*listed || g_str_equal(last, name);
}

static char *download_text(const char *location, GError **error) {
    g_autofree char *folder = scratch_folder(error);
    if (!folder) return NULL;
    g_autofree char *path = g_build_filename(folder, "checksums", NULL);
    char *text = download(location, path, error) ? file_read_text(path, error) : NULL;
    file_remove_tree(folder);
    return text;
}

char *archive_checksum(const char *location, const char *checksums, GError **error) {
    if (starts_with_checksum(checksums) && !checksums[SHA256_DIGITS])
        return g_ascii_strdown(checksums, -1);
    if (!is_url(checksums) && !g_file_test(checksums, G_FILE_TEST_EXISTS)) {
        error_set(error, "--sha256 takes 64 hexadecimal digits, or the path or URL of a list");
        return NULL;
    }
    g_autofree char *list = download_text(checksums, error);
    if (!list) return NULL;
    g_autofree char *name = archive_file_name(location);
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    for (char **line = lines; *line; line++)
        if (is_line_for(*line, name)) return g_ascii_strdown(*line, SHA256_DIGITS);
    error_set(error, "the list given to --sha256 has no line for %s", name);
    return NULL;
}

static bool verify(const char *path, const char *name, const char *expected, GError **error) {
    g_autofree char *actual = script_output("sha256sum <\"$1\"", NULL, path, NULL, error);
    return actual && (g_str_has_prefix(actual, expected) ||
                      error_set(error, "%s has the SHA-256 %.64s, not %s; it was not unpacked",
                                name, actual, expected));
}

/* Unpacks $1, whose own name is $2, into the current folder. */
static const char unpack[] = "case $(head -c 4 \"$1\" | tr -dc A-Z) in"
                             "  ELF) install \"$1\" \"./$2\" ;;"
                             "  PK) unzip -q \"$1\" ;;"
                             "  *) tar --no-same-owner --no-same-permissions -xf \"$1\" ;;"
                             "esac";

static char *innermost(const char *folder) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    const char *first = entries ? g_dir_read_name(entries) : NULL;
    g_autofree char *only = first ? g_build_filename(folder, first, NULL) : NULL;
    bool is_wrapper = only && !g_dir_read_name(entries) && g_file_test(only, G_FILE_TEST_IS_DIR) &&
                      !g_file_test(only, G_FILE_TEST_IS_SYMLINK);
    return is_wrapper ? g_steal_pointer(&only) : g_strdup(folder);
}

static bool extract(const char *file, const char *name, const char *tree, GError **error) {
    g_autofree char *draft = g_strconcat(tree, ".draft", NULL);
    bool done = file_make_folder(draft, error) && script_run(unpack, draft, file, name, error);
    g_autofree char *top = innermost(draft);
    if (done && rename(top, tree) < 0) done = error_set(error, "%s", g_strerror(errno));
    if (!done) g_prefix_error(error, "cannot unpack %s as a zip or tar file: ", name);
    file_remove_tree(draft);
    return done;
}

bool archive_unpack(const char *location, const char *checksum, const char *tree, GError **error) {
    g_autofree char *file = g_strconcat(tree, ".download", NULL);
    g_autofree char *name = archive_file_name(location);
    bool done = download(location, file, error) && verify(file, name, checksum, error) &&
                extract(file, name, tree, error);
    remove(file);
    return done;
}
