#include "target/target.h"

#include "base/words.h"

Implementation *implementation_new(const char *name) {
    Implementation *implementation = g_atomic_rc_box_new0(Implementation);
    *implementation = (Implementation){.name = g_strdup(name),
                                       .launcher = g_new0(char *, 1),
                                       .flags = g_new0(char *, 1),
                                       .serve = g_new0(char *, 1),
                                       .environment = g_new0(char *, 1)};
    return implementation;
}

Implementation *implementation_copy(const Implementation *implementation) {
    Implementation *copy = g_atomic_rc_box_dup(sizeof *copy, (Implementation *)implementation);
    copy->name = g_strdup(copy->name);
    copy->version = g_strdup(copy->version);
    copy->launcher = g_strdupv(copy->launcher);
    copy->flags = g_strdupv(copy->flags);
    copy->serve = g_strdupv(copy->serve);
    copy->command = g_strdupv(copy->command);
    copy->module_command = g_strdupv(copy->module_command);
    copy->environment = g_strdupv(copy->environment);
    copy->serve_environment = g_strdupv(copy->serve_environment);
    if (copy->greeting) copy->greeting = g_string_new_len(copy->greeting->str, copy->greeting->len);
    return copy;
}

Implementation *implementation_ref(Implementation *implementation) {
    return g_atomic_rc_box_acquire(implementation);
}

static void clear(void *data) {
    Implementation *implementation = data;
    g_free(implementation->name);
    g_free(implementation->version);
    g_strfreev(implementation->launcher);
    g_strfreev(implementation->flags);
    g_strfreev(implementation->serve);
    g_strfreev(implementation->command);
    g_strfreev(implementation->module_command);
    g_strfreev(implementation->environment);
    g_strfreev(implementation->serve_environment);
    if (implementation->greeting) g_string_free(implementation->greeting, TRUE);
}

void implementation_unref(Implementation *implementation) {
    g_atomic_rc_box_release_full(implementation, clear);
}

GStrv implementation_line(const Implementation *implementation, char *const *tail,
                          const char *file) {
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_addv(line, (const char **)implementation->launcher);
    for (GStrv flag = implementation->flags; *flag; flag++) {
        g_auto(GStrv) words = NULL;
        if (g_shell_parse_argv(*flag, NULL, &words, NULL))
            g_strv_builder_addv(line, (const char **)words);
    }
    g_auto(GStrv) filled = words_fill(tail, file);
    g_strv_builder_addv(line, (const char **)filled);
    return g_strv_builder_end(line);
}
