#include "target/scratch.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/locked.h"
#include "target/warden.h"

typedef struct Kept {
    char *path, *bytes;
    size_t size;
    struct Kept *next;
} Kept;

static Kept *kept;
static GMutex mutex;

static void complain(const char *root, GError **error) {
    error_set(error, "cannot write in %s: %s", root, error_advice("set TMPDIR to another folder"));
}

char *scratch_folder(GError **error) {
    const char *root = warden_folder(error);
    if (!root) return NULL;
    g_autofree char *folder = g_build_filename(root, "XXXXXX", NULL);
    if (g_mkdtemp(folder)) return g_steal_pointer(&folder);
    complain(root, error);
    return NULL;
}

int scratch_file(GError **error) {
    const char *root = warden_folder(error);
    if (!root) return -1;
    g_autofree char *path = g_build_filename(root, "XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        complain(root, error);
    else
        unlink(path);
    return file;
}

bool scratch_write(const char *path, const void *bytes, size_t size, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    remove(path); /* a new file is written without a sync */
    return warden_folder(error) && file_make_folder(folder, error) &&
           file_write(path, bytes, size, error);
}

static bool restore(const Kept *file, GError **error) {
    if (access(file->path, F_OK) == 0) return true;
    if (!scratch_write(file->path, file->bytes, file->size, error)) return false;
    chmod(file->path, 0700);
    return true;
}

const char *scratch_keep(const char *name, const void *bytes, size_t size, GError **error) {
    const char *root = warden_folder(error);
    if (!root) return NULL;
    g_autofree char *path = g_build_filename(root, name, NULL);
    LOCKED(&mutex);
    Kept *file = kept;
    while (file && !g_str_equal(file->path, path)) file = file->next;
    if (!file) {
        file = g_new(Kept, 1);
        *file = (Kept){g_steal_pointer(&path), g_memdup2(bytes, size), size, kept};
        kept = file;
    }
    return restore(file, error) ? file->path : NULL;
}

const char *scratch_asset(const char *name, GError **error) {
    const Asset *asset = asset_find(name);
    g_assert(asset);
    return scratch_keep(name, asset->text, asset->end - asset->text, error);
}

bool scratch_mend(GError **error) {
    LOCKED(&mutex);
    for (const Kept *file = kept; file; file = file->next)
        if (!restore(file, error)) return false;
    return true;
}
