#include "target/mirror.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum { ANCESTORS = 3 };

static void link_entries(const char *folder, const char *into) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *original = g_build_filename(folder, name, NULL);
        g_autofree char *link = g_build_filename(into, name, NULL);
        if (symlink(original, link) < 0) continue; /* the way down is there already */
    }
}

char *mirror_surroundings(const char *path, const char *into, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *innermost = g_build_filename(into, folder, NULL);
    if (!file_make_folder(innermost, error)) return NULL;
    for (int level = 0; level <= ANCESTORS && *folder; level++) {
        g_autofree char *image = g_build_filename(into, folder, NULL);
        link_entries(folder, image);
        *strrchr(folder, '/') = '\0';
    }
    return g_steal_pointer(&innermost);
}
