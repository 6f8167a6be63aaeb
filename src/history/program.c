#include "history/program.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/words.h"
#include "target/profile.h"

enum { CANDIDATES_NAMED = 6 };

static bool is_elf(const char *path) {
    char magic[SELFMAG];
    FILE *file = fopen(path, "re");
    bool matches = file && fread(magic, SELFMAG, 1, file) == 1 && !memcmp(magic, ELFMAG, SELFMAG);
    if (file) fclose(file);
    return matches;
}

static bool is_program(const char *path) {
    return access(path, X_OK) == 0 && !strstr(strrchr(path, '/'), ".so") &&
           !strstr(path, "/CMakeFiles/") && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
           is_elf(path);
}

static bool is_known_shell(const char *path) {
    g_autoptr(GPtrArray) profiles = profile_list("js");
    for (guint i = 0; i < profiles->len; i++) {
        g_auto(GStrv) names = profile_words(profiles->pdata[i], "profile", "programs");
        if (words_contain(names, strrchr(path, '/') + 1)) return true;
    }
    return false;
}

static GPtrArray *those_that(bool (*holds)(const char *path), const GPtrArray *paths) {
    GPtrArray *kept = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++)
        if (holds(paths->pdata[i])) g_ptr_array_add(kept, paths->pdata[i]);
    return kept;
}

char *program_find(const char *tree, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!file_list(tree, paths, error)) return NULL;
    g_autoptr(GPtrArray) programs = those_that(is_program, paths);
    g_autoptr(GPtrArray) shells = those_that(is_known_shell, programs);
    if (programs->len == 1) return g_strdup(programs->pdata[0]);
    if (shells->len == 1) return g_strdup(shells->pdata[0]);

    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(programs->len, CANDIDATES_NAMED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               (const char *)programs->pdata[i] + strlen(tree) + 1);
    if (programs->len)
        error_set(error, "the build has several programs (%s); choose with --program", list->str);
    else
        error_set(error, "%s has no compiled program; name one with --program, or give a --recipe",
                  tree);
    return NULL;
}
