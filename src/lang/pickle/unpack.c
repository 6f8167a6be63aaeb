/* An archive can be far larger than the pickles in it, so each member is judged by its first bytes,
 * and is read whole only if it is a pickle or may hold one. */
#include "lang/pickle/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <zlib.h>

#include "base/file.h"
#include "base/stop.h"
#include "lang/pickle/format.h"

enum { DEPTH_MAX = 8, BLOCK_SIZE = 1 << 16 };

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    Receiver receive;
    void *context;
    guint64 unpacked;
    unsigned depth;
    bool found, has_plain_array;
    GError **error;
} Unpacker;

static bool unpack(Unpacker *u, const char *name, Format format, GString *data);

static bool is_done(const Unpacker *u) {
    return u->found && !u->receive;
}

static bool has_room(Unpacker *u, const char *name, guint64 size) {
    if (stop_requested()) return error_set(u->error, "interrupted while unpacking %s", name);
    return size <= UNPACKED_MAX - u->unpacked ||
           error_set(u->error, "%s unpacks to more than the limit of %d MB", name,
                     UNPACKED_MAX >> 20);
}

static bool spend(Unpacker *u, const char *name, guint64 size) {
    if (!has_room(u, name, size)) return false;
    u->unpacked += size;
    return true;
}

static bool fail(Unpacker *u, const char *name, const char *reason) {
    return error_set(u->error, "%s cannot be unpacked: %s", name,
                     reason ? reason : "it is cut short");
}

/* Reads on until `data` has `wanted` bytes, or the member ends. */
static bool read_member(Unpacker *u, Archive *archive, const char *name, size_t wanted,
                        GString *data) {
    for (la_ssize_t got = 1; got && data->len < wanted;) {
        size_t before = data->len, size = MIN(BLOCK_SIZE, wanted - before);
        g_string_set_size(data, before + size);
        got = archive_read_data(archive, data->str + before, size);
        if (got < 0) return fail(u, name, archive_error_string(archive));
        g_string_truncate(data, before + got);
        if (!spend(u, name, got)) return false;
    }
    return true;
}

static bool is_named_as_pickle(const char *name) {
    return g_str_has_suffix(name, ".pkl") || g_str_has_suffix(name, ".pickle");
}

/* A PyTorch model has one for each tensor, and a row of equal bytes can pass for opcodes. */
static bool is_storage(Archive *archive, const char *name) {
    return archive_format(archive) == ARCHIVE_FORMAT_ZIP &&
           g_regex_match_simple("/data/\\d+\\z", name, G_REGEX_RAW, 0);
}

static bool unpack_member(Unpacker *u, Archive *archive, struct archive_entry *entry,
                          const char *name) {
    g_autoptr(GString) data = g_string_new("");
    if (!read_member(u, archive, name, FORMAT_HEAD, data)) return false;
    bool named = is_named_as_pickle(name);
    Format format =
        is_storage(archive, name) ? FORMAT_OTHER : format_of(data, data->len == FORMAT_HEAD);
    if (format == FORMAT_UNKNOWN && named) format = FORMAT_PICKLE;
    u->has_plain_array |= format == FORMAT_PLAIN_ARRAY;
    guint64 rest = MAX(archive_entry_size(entry) - (gint64)data->len, 0);
    bool compressed = archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE;
    if (format < FORMAT_PICKLE) return !compressed || spend(u, name, rest); /* to pass over it */
    bool needs_rest = u->receive || format != FORMAT_PICKLE;
    if (needs_rest && !(has_room(u, name, rest) && read_member(u, archive, name, G_MAXSIZE, data)))
        return false;
    if (needs_rest && format == FORMAT_PICKLE && !named) format = format_of(data, false);
    return unpack(u, name, format, g_steal_pointer(&data));
}

/* With a NULL `data`, `name` is a file. Compressed data comes as an archive of one raw member. */
static Archive *open_archive(const char *name, const GString *data, int *status) {
    static int (*const abilities[])(Archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,   archive_read_support_filter_lzma,
        archive_read_support_filter_lz4,  archive_read_support_filter_zstd,
        archive_read_support_format_zip,  archive_read_support_format_tar,
        archive_read_support_format_raw,
    };
    Archive *archive = archive_read_new();
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++) abilities[i](archive);
    *status = data ? archive_read_open_memory(archive, data->str, data->len)
                   : archive_read_open_filename(archive, name, BLOCK_SIZE);
    return archive;
}

static bool unpack_archive(Unpacker *u, const char *name, const GString *data) {
    int status;
    g_autoptr(Archive) archive = open_archive(name, data, &status);
    struct archive_entry *entry;
    while (status >= ARCHIVE_WARN && !is_done(u) &&
           (status = archive_read_next_header(archive, &entry)) >= ARCHIVE_WARN) {
        if (status == ARCHIVE_EOF) return true;
        if (!spend(u, name, FORMAT_HEAD / 8))
            return false; /* or empty members could go on for ever */
        const char *path = archive_entry_pathname(entry);
        bool raw = archive_format(archive) == ARCHIVE_FORMAT_RAW;
        g_autofree char *member = g_strconcat(name, raw ? NULL : ":", path ? path : "?", NULL);
        if (archive_entry_filetype(entry) == AE_IFREG && !unpack_member(u, archive, entry, member))
            return false;
    }
    return is_done(u) || fail(u, name, archive_error_string(archive));
}

/* libarchive knows gzip, but not the bare zlib that joblib writes. */
static bool unpack_zlib(Unpacker *u, const char *name, const GString *packed) {
    g_autoptr(GString) data = g_string_new("");
    z_stream stream = {.next_in = (Bytef *)packed->str, .avail_in = packed->len};
    int status = inflateInit(&stream);
    while (status == Z_OK && spend(u, name, BLOCK_SIZE)) {
        stream.avail_out = BLOCK_SIZE;
        g_string_set_size(data, stream.total_out + BLOCK_SIZE);
        stream.next_out = (Bytef *)data->str + stream.total_out;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    g_string_truncate(data, stream.total_out);
    inflateEnd(&stream);
    if (status != Z_STREAM_END) return status != Z_OK && fail(u, name, stream.msg);
    Format format = format_of(data, false);
    return unpack(u, name, format, g_steal_pointer(&data));
}

/* Takes `data`. */
static bool unpack(Unpacker *u, const char *name, Format format, GString *data) {
    if (format == FORMAT_OBJECT_ARRAY) g_string_erase(data, 0, (gssize)format_array_start(data));
    if (format == FORMAT_PICKLE || format == FORMAT_OBJECT_ARRAY) {
        u->found = true;
        if (u->receive) return u->receive(u->context, name, data, u->error);
    }
    g_autoptr(GString) owned = data;
    if (format < FORMAT_ZLIB) return true;
    if (u->depth == DEPTH_MAX) return fail(u, name, "it is nested too deeply");
    u->depth++;
    bool unpacked = (format == FORMAT_ZLIB ? unpack_zlib : unpack_archive)(u, name, owned);
    u->depth--;
    return unpacked;
}

static GString *read_head(const char *path) {
    GString *head = g_string_set_size(g_string_new(""), FORMAT_HEAD);
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    g_string_truncate(head, file ? fread(head->str, 1, head->len, file) : 0);
    if (file) fclose(file);
    return head;
}

bool unpack_file(const char *path, Receiver receive, void *context, GError **error) {
    Unpacker u = {receive, context, .error = error};
    g_autoptr(GString) head = read_head(path);
    Format format = format_of(head, head->len == FORMAT_HEAD);
    if (!receive && format < FORMAT_ZLIB) return format >= FORMAT_PICKLE;
    if (format == FORMAT_PLAIN_ARRAY) return true;
    if (format == FORMAT_OTHER) return error_set(error, "%s is %s", path, format_describe(head));
    if (format == FORMAT_UNKNOWN) format = FORMAT_PICKLE;
    GString *data = format == FORMAT_ARCHIVE ? NULL : file_read(path, UNPACKED_MAX, error);
    if (!data && format != FORMAT_ARCHIVE) return false;
    if (!unpack(&u, path, format, data)) return !receive; /* what cannot be read may hold one */
    return u.found || (receive && u.has_plain_array) ||
           error_set(error, "%s holds no pickle", path);
}
