#include <string.h>

#include "base/stop.h"
#include "base/text.h"
#include "base/words.h"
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

static Panel *panel_new(const Language *language, const Limits *limits) {
    Panel *panel = g_new0(Panel, 1);
    panel->language = language;
    panel->implementations = g_ptr_array_new_with_free_func((GDestroyNotify)implementation_unref);
    panel->limits = *limits;
    panel->warnings = g_ptr_array_new();
    panel->timeout_given = limits->timeout;
    if (!limits->timeout) panel->limits.timeout = language->timeout;
    return panel;
}

static bool probe_targets(Panel *panel, GError **error) {
    if (panel->limits.confined && !process_can_confine(error)) return false;
    if (!panel->language->open(panel, error)) {
        if (!stop_overdue()) return false;
        g_clear_error(error); /* it blames a target that was not given its time */
        return error_set(error, "interrupted while trying the targets");
    }
    return panel->implementations->len <= SIDES_MAX ||
           error_set(error, "these targets make more than %d configurations; name fewer",
                     SIDES_MAX);
}

Panel *panel_open(const Language *language, char *const *targets, const Limits *limits,
                  GError **error) {
    g_autoptr(Panel) panel = panel_new(language, limits);
    return find_targets(panel, targets, error) && probe_targets(panel, error)
               ? g_steal_pointer(&panel)
               : NULL;
}

void panel_add_names(const Implementation *implementation, GStrv *names) {
    g_autofree char *target = g_strndup(implementation->name, strcspn(implementation->name, " "));
    g_autofree char *program = g_path_get_basename(implementation->launcher[0]);
    const char *all[] = {target, program,
                         implementation->profile ? implementation->profile->name : target};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (!words_contain(*names, all[i])) words_add(names, all[i]);
}

bool panel_set_blame(Panel *panel, const char *name, GError **error) {
    if (!name) return true;
    g_auto(GStrv) names = g_strdupv((GStrv)panel->language->readers);
    for (guint i = 0; i < panel->implementations->len; i++)
        panel_add_names(panel->implementations->pdata[i], &names);
    panel->blame = g_strdup(name);
    g_autofree char *choices = g_strjoinv(", ", names);
    return blame_falls_on(names, name) ||
           error_set(error, "--blame %s names nothing that is run here; choose from %s", name,
                     choices);
}

/* By its file name, or by any other that --blame takes for it. */
static bool goes_by(const Panel *panel, const Target *target, const char *name) {
    g_auto(GStrv) all = NULL;
    words_add(&all, target->name);
    for (guint i = 0; i < panel->implementations->len; i++) {
        g_auto(GStrv) names = NULL;
        panel_add_names(panel->implementations->pdata[i], &names);
        if (words_contain(names, target->name)) words_append(&all, names);
    }
    return blame_falls_on(all, name);
}

/* A bit for each target that goes by `name`, which may be NULL. */
static guint32 targets_called(const Panel *panel, const char *name) {
    guint32 places = 0;
    for (guint i = 0; name && i < MIN(panel->targets->len, SIDES_MAX); i++)
        places |= (guint32)goes_by(panel, panel->targets->pdata[i], name) << i;
    return places;
}

/* Only a probe tells what a renamed shell is. If that fails, so will the baseline's own. */
static guint32 targets_with_profile_of(const Panel *panel, const Target *target) {
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Panel) alone =
        panel_open(panel->language, (char *[]){target->text, NULL}, &panel->limits, &trouble);
    const Implementation *side = alone ? alone->implementations->pdata[0] : NULL;
    return side && side->profile ? targets_called(panel, side->profile->name) : 0;
}

/* All that the other targets show is set aside, so a guess gets a warning. */
static guint place_of_baseline(Panel *panel, const Target *baseline) {
    if (panel->targets->len == 1) return 0;
    guint32 places = targets_called(panel, baseline->name);
    if (!places) places = targets_called(panel, panel->blame);
    if (!places) places = targets_with_profile_of(panel, baseline);
    guint place = MAX(g_bit_nth_lsf(places, -1), 0);
    if (places == 1U << place) return place;
    g_autofree char *warning =
        g_strdup_printf("the baseline is taken for an older %s; if it is another, put that first",
                        ((Target *)panel->targets->pdata[place])->text);
    g_ptr_array_add(panel->warnings, (char *)text_intern(warning));
    return place;
}

/* It takes the other's name too, so that the same failure has the same verdict on both. */
static bool replace_target(Panel *panel, Panel *newer, const char *text, GError **error) {
    Target *baseline = target_parse(text, error);
    if (!baseline) return false;
    Target **place = (Target **)&panel->targets->pdata[place_of_baseline(newer, baseline)];
    g_free(baseline->name);
    baseline->name = g_strdup((*place)->name);
    target_free(*place);
    *place = baseline;
    return true;
}

bool panel_set_baseline(Panel *panel, const char *target, GError **error) {
    if (!target) return true;
    g_auto(GStrv) texts = NULL;
    for (guint i = 0; i < panel->targets->len; i++)
        words_add(&texts, ((Target *)panel->targets->pdata[i])->text);
    Panel *baseline = panel->baseline = panel_new(panel->language, &panel->limits);
    bool opened = find_targets(baseline, texts, error) &&
                  replace_target(baseline, panel, target, error) && probe_targets(baseline, error);
    if (!opened) g_prefix_error(error, "cannot use the baseline: ");
    return opened;
}

bool panel_prepare(Panel *panel, GError **error) {
    if (panel->language->prepare && !panel->language->prepare(panel, error)) return false;
    if (!panel->timeout_given) panel->limits.timeout *= MAX(panel->slowdown, 1);
    if (!panel->baseline) return true;
    panel->baseline->limits = panel->limits;
    panel->baseline->timeout_given = true;
    return panel_prepare(panel->baseline, error);
}

void panel_close(Panel *panel) {
    g_clear_pointer(&panel->baseline, panel_close);
    g_free(panel->blame);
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
    test->comparable = !finding->evidence.only_run;
}

GPtrArray *panel_with_flags(const Panel *panel, const GPtrArray *flags) {
    if (!flags || !flags->len || flags->len > panel->implementations->len)
        return g_ptr_array_ref(panel->implementations);
    GPtrArray *sides = g_ptr_array_new_with_free_func((GDestroyNotify)implementation_unref);
    for (guint i = 0; i < panel->implementations->len; i++) {
        Implementation *side = implementation_copy(panel->implementations->pdata[i]);
        g_ptr_array_add(sides, side);
        if (i >= flags->len) continue; /* a side that is newer than the finding */
        g_strfreev(side->flags);
        side->flags = g_strdupv(flags->pdata[i]);
    }
    return sides;
}
