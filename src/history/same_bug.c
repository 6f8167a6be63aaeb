#include "history/same_bug.h"

#include <string.h>

/* "heap-use-after-free (read)", of a title that goes on "in some_function". */
static char *fault_of(const Finding *finding) {
    const char *place = g_strrstr(finding->title, " in ");
    return g_strndup(finding->title,
                     place ? (size_t)(place - finding->title) : strlen(finding->title));
}

static const char *top_frame(const Finding *finding) {
    return json_string_value(json_array_get(json_object_get(finding->details, "stack"), 0));
}

static bool crashes_alike(const Finding *wanted, const Finding *found) {
    g_autofree char *one = fault_of(wanted), *other = fault_of(found);
    return g_str_equal(one, other) ||
           (top_frame(wanted) && g_strcmp0(top_frame(wanted), top_frame(found)) == 0);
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
    if (g_str_equal(wanted->kind, "crash")) return crashes_alike(wanted, found);
    g_autofree char *one = shape_of(wanted), *other = shape_of(found);
    return g_str_equal(one, other);
}
