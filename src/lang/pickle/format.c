/* A tensor's raw data can begin with any bytes, so each signature is as long as it can be. */
#include "lang/pickle/format.h"

#include <zlib.h>

#include "lang/pickle/opcodes.h"
#include "lang/pickle/sequence.h"

#define NUMPY_MAGIC "\x93NUMPY"

typedef struct {
    const char *pattern; /* anchored, on bytes */
    const char *other;   /* what it is, if it is no archive */
} Magic;

static const Magic signatures[] = {
    {"PK(?:\\x03\\x04|\\x05\\x06)"},
    {"\\x1f\\x8b\\x08"},
    {"BZh[1-9]1AY&SY"},
    {"\\xfd7zXZ\\x00"},
    {"\\x5d\\x00\\x00..\\xff{8}[^\\xff]"}, /* lzma */
    {"\\x04\\x22\\x4d\\x18"},              /* lz4 */
    {"\\x28\\xb5\\x2f\\xfd"},              /* zstd */
    {".{257}ustar"},
    {"\\x93NUMPY", "a NumPy array whose header is damaged"},
    {"\\x89HDF", "an HDF5 file, not a pickle"},
    {"GGUF", "a GGUF model, not a pickle"},
    {".{5}\\x00{3}\\{\"", "a safetensors file, which holds no pickle"},
    {"7z\\xbc\\xaf\\x27\\x1c", "a 7z archive; unpack it first"},
    {"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
};

static const Magic *signature_of(const GString *head) {
    static GRegex **regexes;
    if (g_once_init_enter(&regexes)) {
        GRegex **all = g_new(GRegex *, G_N_ELEMENTS(signatures));
        for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
            all[i] = g_regex_new(signatures[i].pattern,
                                 G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
        g_once_init_leave(&regexes, all);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (g_regex_match_full(regexes[i], head->str, MIN(head->len, FORMAT_HEAD), 0, 0, NULL,
                               NULL))
            return &signatures[i];
    return NULL;
}

const char *format_describe(const GString *head) {
    return signature_of(head)->other;
}

/* After the magic come the version, and the header's length: two bytes in version 1, else four. */
size_t format_array_start(const GString *file) {
    size_t at = strlen(NUMPY_MAGIC) + 2;
    if (file->len < at + 4) return file->len;
    size_t width = file->str[at - 2] == 1 ? 2 : 4;
    return MIN(at + width + little_endian_read(file->str + at, width), file->len);
}

/* The header names the type of each field, and '|O' is an object. */
static bool is_object_array(const GString *head) {
    if (!g_str_has_prefix(head->str, NUMPY_MAGIC)) return false;
    size_t start = format_array_start(head);
    return memmem(head->str, start, "'|O", 3) || (start == FORMAT_HEAD && start == head->len);
}

static bool is_plain_array(const GString *head) {
    if (!g_str_has_prefix(head->str, NUMPY_MAGIC)) return false;
    size_t start = format_array_start(head);
    return head->str[start - 1] == '\n' && memmem(head->str, start, "'descr'", strlen("'descr'"));
}

/* zlib's own signature is only two bytes, so what they unpack to has to be of interest too. */
static bool is_zlib(const GString *head) {
    if (head->str[0] != 0x78) return false;
    g_autoptr(GString) inner = g_string_set_size(g_string_new(""), FORMAT_HEAD);
    uLongf size = inner->len;
    uncompress((Bytef *)inner->str, &size, (Bytef *)head->str, MIN(head->len, FORMAT_HEAD));
    g_string_truncate(inner, size);
    return inner->str[0] != 0x78 && format_of(inner, true) >= FORMAT_PICKLE;
}

Format format_of(const GString *head, bool partial) {
    bool pickle = sequence_starts_pickle(head->str, head->len, partial);
    if (pickle && (uint8_t)head->str[0] == OP_PROTO) return FORMAT_PICKLE;
    if (is_object_array(head)) return FORMAT_OBJECT_ARRAY;
    if (is_plain_array(head)) return FORMAT_PLAIN_ARRAY;
    const Magic *signature = signature_of(head);
    if (signature) return signature->other ? FORMAT_OTHER : FORMAT_ARCHIVE;
    return is_zlib(head) ? FORMAT_ZLIB : pickle ? FORMAT_PICKLE : FORMAT_UNKNOWN;
}
