/* Fetches the server's signatures. The folder changes only once the whole archive has been read. */
#include "report/fuzzmanager.h"

#include <stdio.h>
#include <string.h>
#include <zip.h>

#include "base/file.h"

enum { UNPACKED_LIMIT = 512 << 20 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_source_t, zip_source_free)

/* The server names its files after a bucket's number, which sets them apart from a user's own. */
static bool is_from_server(const char *name) {
    const char *suffix = name + strspn(name, G_CSET_DIGITS);
    return suffix > name && (g_str_equal(suffix, ".signature") || g_str_equal(suffix, ".metadata"));
}

static GBytes *read_member(zip_t *archive, const zip_stat_t *member) {
    g_autoptr(zip_file_t) file = zip_fopen_index(archive, member->index, 0);
    g_autofree char *bytes = g_malloc(member->size + 1);
    /* Reading past the end checks the CRC. */
    if (!file || zip_fread(file, bytes, member->size) != (zip_int64_t)member->size ||
        zip_fread(file, bytes + member->size, 1) != 0)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), member->size);
}

/* Fills `files` with GBytes by name. */
static bool unpack(const GString *zip, GHashTable *files) {
    g_autoptr(zip_source_t) source = zip_source_buffer_create(zip->str, zip->len, 0, NULL);
    g_autoptr(zip_t) archive = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!archive) return false;
    source = NULL; /* the archive owns it now */
    guint64 room = UNPACKED_LIMIT;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        zip_stat_t member;
        if (zip_stat_index(archive, i, 0, &member) < 0 || member.size > room) return false;
        if (!is_from_server(member.name)) continue;
        room -= member.size;
        GBytes *contents = read_member(archive, &member);
        if (!contents) return false;
        g_hash_table_insert(files, g_strdup(member.name), contents);
    }
    return true;
}

static int write_files(GHashTable *files, const char *folder, GError **error) {
    int signatures = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name, *contents; g_hash_table_iter_next(&each, &name, &contents);) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        gsize size;
        const void *bytes = g_bytes_get_data(contents, &size);
        if (!file_write(path, bytes, size, error)) return -1;
        signatures += g_str_has_suffix(name, ".signature");
    }
    return signatures;
}

static void remove_withdrawn(GHashTable *files, const char *folder) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_from_server(name) && !g_hash_table_contains(files, name)) remove(path);
    }
}

int fuzzmanager_download(const FuzzManager *server, const char *folder, GError **error) {
    g_autoptr(GString) zip = g_string_new("");
    if (fuzzmanager_request(server, "signatures/download/", NULL, zip, error) != DELIVERY_DONE)
        return -1;
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    if (!zip->len || !unpack(zip, files)) {
        error_set(error, "%s sent a damaged archive; %s is as it was", server->url, folder);
        return -1;
    }
    int count = file_make_folder(folder, error) ? write_files(files, folder, error) : -1;
    if (count >= 0) remove_withdrawn(files, folder);
    return count;
}
