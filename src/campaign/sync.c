#include "campaign/sync.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* A file is this line, and then trees, each after its size in four bytes, least first. */
#define HEADING "quarrel trees 1\n"

enum { FILE_LIMIT = 64 << 20 };

struct Sync {
    char *folder, *run;
    GString *unpublished;
    unsigned published; /* files */
    GHashTable *read;   /* how many files, by the name of the run */
};

static char *path_of(const Sync *sync, const char *run, unsigned number) {
    return g_strdup_printf("%s/%s/%u", sync->folder, run, number);
}

Sync *sync_open(const char *folder, const char *language, GError **error) {
    g_autofree char *runs = g_build_filename(folder, language, NULL);
    g_autofree char *run = g_uuid_string_random(), *own = g_build_filename(runs, run, NULL);
    if (!file_make_folder(own, error)) return NULL;
    Sync sync = {g_steal_pointer(&runs), g_steal_pointer(&run), g_string_new(HEADING),
                 .read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&sync, sizeof sync);
}

void sync_close(Sync *sync) {
    g_autofree char *own = g_build_filename(sync->folder, sync->run, NULL);
    if (!sync->published) rmdir(own);
    g_free(sync->folder);
    g_free(sync->run);
    g_string_free(sync->unpublished, TRUE);
    g_hash_table_unref(sync->read);
    g_free(sync);
}

void sync_offer(Sync *sync, GBytes *tree) {
    size_t size;
    const char *bytes = g_bytes_get_data(tree, &size);
    uint32_t prefix = GUINT32_TO_LE(size);
    if (sync->unpublished->len + sizeof prefix + size > FILE_LIMIT) sync_publish(sync);
    if (sync->unpublished->len + sizeof prefix + size > FILE_LIMIT) return;
    g_string_append_len(sync->unpublished, (const char *)&prefix, sizeof prefix);
    g_string_append_len(sync->unpublished, bytes, (gssize)size);
}

void sync_publish(Sync *sync) {
    GString *file = sync->unpublished;
    if (file->len == strlen(HEADING)) return;
    g_autofree char *path = path_of(sync, sync->run, sync->published);
    if (!file_write(path, file->str, file->len, NULL)) return;
    sync->published++;
    g_string_truncate(file, strlen(HEADING));
}

/* As far as it makes sense: a machine that died may have left a file short. */
static void defer_trees(const GString *file, Corpus *corpus) {
    if (!g_str_has_prefix(file->str, HEADING)) return;
    g_auto(Tree) tree = {0};
    uint32_t size;
    for (size_t at = strlen(HEADING); at + sizeof size <= file->len; at += size) {
        memcpy(&size, file->str + at, sizeof size);
        size = GUINT32_FROM_LE(size);
        at += sizeof size;
        if (size > file->len - at || !tree_unpack(&tree, file->str + at, size)) return;
        corpus_defer(corpus, &tree, 0);
    }
}

static void fetch_run(Sync *sync, const char *run, Corpus *corpus) {
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(sync->read, run));
    for (;; number++) {
        g_autofree char *path = path_of(sync, run, number);
        g_autoptr(GString) file = file_read(path, FILE_LIMIT, NULL);
        if (!file) break;
        defer_trees(file, corpus);
    }
    g_hash_table_insert(sync->read, g_strdup(run), GUINT_TO_POINTER(number));
}

void sync_fetch(Sync *sync, Corpus *corpus) {
    g_autoptr(GDir) runs = g_dir_open(sync->folder, 0, NULL);
    for (const char *run; runs && (run = g_dir_read_name(runs));)
        if (!g_str_equal(run, sync->run)) fetch_run(sync, run, corpus);
}
