#include "target/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "target/warden.h"

static void complain(const char *root, GError **error) {
    error_set(error, "cannot write in %s: %s; set TMPDIR to another folder", root,
              g_strerror(errno));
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

const char *scratch_asset(const char *name, GError **error) {
    const Asset *asset = asset_find(name);
    g_assert(asset);
    const char *root = warden_folder(error);
    if (!root) return NULL;
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    bool present = g_file_test(path, G_FILE_TEST_EXISTS) ||
                   (file_make_folder(folder, error) &&
                    file_write(path, asset->text, asset->end - asset->text, error));
    return present ? text_intern(path) : NULL;
}
