#include "target/target.h"

#include <string.h>

#include "base/words.h"

void target_free(Target *target) {
    g_free(target->text);
    g_free(target->name);
    g_free(target->program);
    g_strfreev(target->flags);
    g_strfreev(target->environment);
    g_free(target->prefix);
    profile_free(target->profile);
    g_free(target);
}

/* Symbolic links stay as they are: a virtual environment's python is one. */
static char *locate(const char *program) {
    g_autofree char *found = g_find_program_in_path(program);
    return found ? g_canonicalize_filename(found, NULL) : NULL;
}

static bool locate_named(Target *target, const char *program, GError **error) {
    if ((target->program = locate(program))) return true;
    if (g_file_test(program, G_FILE_TEST_IS_DIR))
        return error_set(error, "the target %s is a folder; name the program in it", program);
    if (!strchr(program, '/'))
        return error_set(error, "the target %s is not on PATH; install it, or give its path to -t",
                         program);
    if (g_file_test(program, G_FILE_TEST_EXISTS))
        return error_set(error, "the target %s is not executable; run chmod +x on it", program);
    return error_set(error, "the target %s does not exist; check the path given to -t", program);
}

/* A relative path among a profile's programs starts at the profile's own folder. */
static bool locate_in_profile(Target *target, const char *path, GError **error) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_auto(GStrv) programs = profile_words(target->profile, "profile", "programs");
    for (GStrv program = programs; *program && !target->program; program++) {
        g_autofree char *beside = g_canonicalize_filename(*program, folder);
        target->program = locate(strchr(*program, '/') ? beside : *program);
    }
    return target->program ||
           error_set(error,
                     "none of the programs in %s was found; name one after it, as in -t '%s ./js'",
                     path, path);
}

static bool is_profile(const char *path) {
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".ini") || g_str_has_suffix(lower, ".profile");
}

/* Any other word, such as a flag or a script, is an argument to the profile's own program. */
bool target_pairs_profile(char *const *words) {
    if (!is_profile(words[0]) || !words[1] || *words[1] == '-') return false;
    g_autofree char *program = locate(words[1]);
    return program || (strchr(words[1], '/') && !g_file_test(words[1], G_FILE_TEST_EXISTS));
}

static bool is_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* Takes the settings of "env NAME=VALUE... PROGRAM", and returns the words from PROGRAM on. */
static GStrv take_environment(Target *target, GStrv words) {
    target->environment = g_new0(char *, 1);
    if (!g_str_equal(words[0], "env") && !g_str_equal(words[0], "/usr/bin/env")) return words;
    GStrv rest = words + 1;
    while (*rest && **rest != '-' && strchr(*rest, '=')) rest++;
    if (!*rest || **rest == '-') return words;
    for (GStrv setting = words + 1; setting < rest; setting++)
        words_add(&target->environment, *setting);
    return rest;
}

Target *target_parse(const char *text, GError **error) {
    g_autoptr(Target) target = g_new0(Target, 1);
    target->text = g_strdup(text);
    size_t letters = strspn(text, G_CSET_a_2_z);
    if (letters && text[letters] == ':' && !is_file(text)) {
        target->prefix = g_strndup(text, letters);
        text += letters + 1;
    }

    /* A path with spaces in it needs no second layer of quotes. */
    g_auto(GStrv) words = is_file(text) ? g_strdupv((char *[]){(char *)text, NULL}) : NULL;
    if (!words && !g_shell_parse_argv(text, NULL, &words, error)) {
        g_prefix_error(error, "cannot read the target '%s' as a program and its flags: ", text);
        return NULL;
    }
    GStrv line = take_environment(target, words);
    if (is_profile(line[0]) && !(target->profile = profile_load(line[0], error))) return NULL;
    line += target_pairs_profile(line);
    bool found = is_profile(line[0]) ? locate_in_profile(target, line[0], error)
                                     : locate_named(target, line[0], error);
    if (!found) return NULL;
    target->name = g_path_get_basename(target->program);
    target->flags = g_strdupv(line + 1);
    return g_steal_pointer(&target);
}

GPtrArray *target_search(const char *language) {
    GPtrArray *targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    g_autoptr(GPtrArray) profiles = profile_list(language);
    for (guint i = 0; i < profiles->len; i++) {
        g_auto(GStrv) programs = profile_words(profiles->pdata[i], "profile", "programs");
        for (GStrv program = programs; *program; program++) {
            g_autofree char *path = locate(*program);
            Target *target = path ? target_parse(path, NULL) : NULL;
            if (target) g_ptr_array_add(targets, target);
        }
    }
    return targets;
}
