#include "base/stop.h"
#include "lang/language.h"

static bool find_targets(Panel *panel, char *const *texts, GError **error) {
    panel->targets_named = texts && *texts;
    if (!panel->targets_named) {
        panel->targets = target_search(panel->language->name);
        return panel->targets->len ||
               error_set(error, "found nothing on PATH that runs %s; name a program with -t",
                         panel->language->name);
    }
    panel->targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    for (; *texts; texts++) {
        Target *target = target_parse(*texts, error);
        if (!target) return false;
        g_ptr_array_add(panel->targets, target);
    }
    return true;
}

Panel *panel_open(const Language *language, char *const *targets, const Limits *limits,
                  GError **error) {
    g_autoptr(Panel) panel = g_new0(Panel, 1);
    panel->language = language;
    panel->implementations = g_ptr_array_new_with_free_func((GDestroyNotify)implementation_unref);
    panel->limits = *limits;
    panel->warnings = g_ptr_array_new();
    panel->timeout_given = limits->timeout;
    if (!limits->timeout) panel->limits.timeout = language->timeout;
    if (!find_targets(panel, targets, error)) return NULL;
    if (limits->confined && !process_can_confine(error)) return NULL;
    if (!language->open(panel, error)) {
        if (!stop_overdue()) return NULL;
        g_clear_error(error); /* it blames a target that was not given its time */
        error_set(error, "interrupted while trying the targets");
        return NULL;
    }
    if (panel->implementations->len <= SIDES_MAX) return g_steal_pointer(&panel);
    error_set(error, "these targets make more than %d configurations; name fewer", SIDES_MAX);
    return NULL;
}

bool panel_prepare(Panel *panel, GError **error) {
    if (panel->language->prepare && !panel->language->prepare(panel, error)) return false;
    if (!panel->timeout_given) panel->limits.timeout *= MAX(panel->slowdown, 1);
    return true;
}

void panel_close(Panel *panel) {
    g_ptr_array_unref(panel->warnings);
    g_ptr_array_set_size(panel->implementations, 0);
    if (panel->state) panel->language->close(panel);
    g_ptr_array_unref(panel->implementations);
    g_ptr_array_unref(panel->targets);
    g_strfreev(panel->changed_functions);
    g_strfreev(panel->hints);
    g_free(panel);
}

void case_as_found(Case *test, const Finding *finding) {
    gsize size;
    const char *bytes = g_bytes_get_data(finding->reduced, &size);
    g_string_append_len(test->text, bytes, (gssize)size);
    case_settings_parse(&test->settings, finding->settings);
    test->comparable = !json_is_false(json_object_get(finding->details, "compared"));
}

GPtrArray *panel_as_found(const Panel *panel, const Finding *finding) {
    const json_t *flags = finding ? json_object_get(finding->details, "flags") : NULL;
    if (!json_array_size(flags) || json_array_size(flags) > panel->implementations->len)
        return g_ptr_array_ref(panel->implementations);
    GPtrArray *sides = g_ptr_array_new_with_free_func((GDestroyNotify)implementation_unref);
    for (guint i = 0; i < panel->implementations->len; i++) {
        Implementation *side = implementation_copy(panel->implementations->pdata[i]);
        g_ptr_array_add(sides, side);
        if (i >= json_array_size(flags)) continue; /* a side that is newer than the finding */
        g_strfreev(side->flags);
        side->flags = json_to_words(json_array_get(flags, i));
    }
    return sides;
}
