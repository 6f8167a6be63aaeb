#include "campaign/dropped.h"

#include "base/file.h"

enum { KEPT_FOR_A_REASON = 50, NAME_LONGEST = 100 };

bool dropped_keep(const char *folder, const Language *language, const Case *test,
                  const char *reason, GError **error) {
    g_autofree char *name = g_strndup(reason, NAME_LONGEST);
    g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '-');
    g_autofree char *subfolder = g_build_filename(folder, name, NULL);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    if (!file_make_folder(subfolder, error) || !file_list(subfolder, kept, error)) return false;
    if (kept->len >= KEPT_FOR_A_REASON) return true;
    g_autofree char *path =
        g_strdup_printf("%s/%08x%s", subfolder, g_string_hash(test->text), language->extensions[0]);
    return file_write(path, test->text->str, test->text->len, error);
}
