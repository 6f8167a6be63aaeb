#include "target/scratch.h"

#include <errno.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "target/warden.h"

char *scratch_folder(GError **error) {
    const char *root = warden_folder(error);
    if (!root) return NULL;
    g_autofree char *folder = g_build_filename(root, "XXXXXX", NULL);
    if (g_mkdtemp(folder)) return g_steal_pointer(&folder);
    error_set(error, "cannot make a folder in %s: %s; set TMPDIR to another", root,
              g_strerror(errno));
    return NULL;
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
