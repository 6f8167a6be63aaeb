#include "history/same_bug.h"

static bool are_known_and_equal(const char *one, const char *other) {
    return one && g_strcmp0(one, other) == 0;
}

static bool crashes_alike(const Evidence *wanted, const Evidence *found) {
    return are_known_and_equal(wanted->fault, found->fault) ||
           are_known_and_equal(wanted->site, found->site);
}

/* How each side ended, which outlasts the wording of what it printed. */
static char *shape_of(const Finding *finding) {
    const json_t *outcomes = json_object_get(finding->details, "outcomes");
    GString *shape = g_string_new("");
    for (size_t i = 0; i < json_array_size(outcomes); i++)
        g_string_append_printf(shape, "%s ", json_text_at(json_array_get(outcomes, i), "end"));
    return g_string_free(shape, FALSE);
}

bool is_same_bug_across_builds(const Finding *wanted, const Finding *found) {
    if (!g_str_equal(wanted->kind, found->kind)) return false;
    if (g_str_equal(wanted->id, found->id) || g_str_equal(wanted->title, found->title)) return true;
    if (g_str_equal(wanted->kind, "crash"))
        return crashes_alike(&wanted->evidence, &found->evidence);
    g_autofree char *one = shape_of(wanted), *other = shape_of(found);
    return g_str_equal(one, other);
}
