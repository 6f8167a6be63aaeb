#include "history/versions.h"

static bool all_exist(char *const *programs, GError **error) {
    for (; *programs; programs++) {
        g_autofree char *path = g_find_program_in_path(*programs);
        if (!path) return error_set(error, "there is no program %s; leave it out", *programs);
    }
    return true;
}

static json_t *version_mark(const char *program) {
    return json_pack("{so}", "revision", json_of_text(program, -1));
}

/* The change lies after `before`, which is -1 if nothing is known to lie before it. */
static json_t *change_mark(char *const *programs, int before, int after) {
    json_t *mark = version_mark(programs[after]);
    bool exact = before >= 0 && after == before + 1;
    json_object_set_new(mark, "exact", json_boolean(exact));
    if (exact || before < 0) return mark;
    json_t *suspects = json_array();
    for (int i = after; i > before; i--) json_array_append_new(suspects, version_mark(programs[i]));
    json_object_set_new(mark, "suspects", suspects);
    return mark;
}

/* Where it came and went more than once, the latest spell counts. */
static json_t *read_sights(char *const *programs, const Sight *sights, int count) {
    json_t *marks = json_object();
    for (int i = 0, known = -1; i < count; i++) {
        if (sights[i] == SIGHT_UNKNOWN) continue;
        Sight before = known < 0 ? SIGHT_ABSENT : sights[known];
        if (sights[i] != before && sights[i] == SIGHT_SHOWN) json_object_clear(marks);
        if (sights[i] != before)
            json_object_set_new(marks, sights[i] == SIGHT_SHOWN ? "introduced" : "fixed",
                                change_mark(programs, known, i));
        known = i;
    }
    return marks;
}

static bool save(Store *store, const char *id, const json_t *marks, GError **error) {
    return store_mark(store, id, "introduced", json_object_get(marks, "introduced"), error) &&
           store_mark(store, id, "fixed", json_object_get(marks, "fixed"), error);
}

json_t *versions_compare(const Retest *retest, char *const *programs, Store *store,
                         void (*note)(const char *format, ...) G_GNUC_PRINTF(1, 2),
                         GError **error) {
    if (!all_exist(programs, error)) return NULL;
    int count = (int)g_strv_length((GStrv)programs);
    g_autofree Sight *sights = g_new(Sight, count);
    for (int i = 0; i < count; i++) {
        g_autofree char *reason = NULL;
        if (!retest_run(retest, programs[i], "@@", &sights[i], &reason, error)) return NULL;
        note("%s %s%s%s\n", programs[i], sight_name(sights[i]), reason ? ": " : "",
             reason ? reason : "");
    }
    g_autoptr(json_t) marks = read_sights(programs, sights, count);
    bool done = json_object_size(marks) ? !store || save(store, retest->finding->id, marks, error)
                                        : error_set(error, "none of these versions shows it");
    return done ? g_steal_pointer(&marks) : NULL;
}
