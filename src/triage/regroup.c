#include "triage/regroup.h"

#include "base/stop.h"
#include "base/words.h"
#include "triage/identify.h"

enum { FLAKY_LOOKS = 10 };

/* Other targets may well fail on the same case, for reasons of their own. */
static bool is_same_failure(const Finding *stored, const Finding *found) {
    const Evidence *then = &stored->evidence, *now = &found->evidence;
    return g_str_equal(stored->kind, found->kind) &&
           (g_strcmp0(then->symptom, now->symptom) == 0 ||
            (then->fault ? g_strcmp0(then->fault, now->fault) == 0
                         : then->targets && g_strv_equal((const char *const *)then->targets,
                                                         (const char *const *)now->targets)));
}

static Finding *find_again(const Panel *panel, const Finding *sample, GError **error) {
    g_auto(Case) test = case_blank();
    case_as_found(&test, sample);
    g_autoptr(GPtrArray) sides = panel_with_flags(panel, sample->evidence.flags);
    g_autoptr(Trial) trial = trial_new(panel, sides);
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate;
    if (!trial_confirm(trial, &test, sample->flaky ? FLAKY_LOOKS : 1, &verdict, &rate, error) ||
        !verdict_is_finding(&verdict))
        return NULL;
    g_autoptr(Finding) finding = trial_finding(trial, &test, &verdict, rate);
    if (!is_same_failure(sample, finding) ||
        !identify_finding(trial, &test, &verdict, finding, error))
        return NULL;
    json_object_del(finding->details, "reduced");
    g_bytes_unref(finding->original);
    finding->original = g_bytes_ref(sample->original);
    g_free(finding->original_settings);
    finding->original_settings = g_strdup(sample->original_settings);
    return g_steal_pointer(&finding);
}

/* A crash's key was always evidence, so it can have today's id without another run. */
static Finding *with_longer_id(const Finding *sample) {
    if (!finding_id_is_old(sample->id) || !sample->evidence.fault) return NULL;
    g_autoptr(json_t) object = finding_to_json(sample);
    Finding *finding = finding_from_json(object);
    finding_rename(finding, g_strdup(sample->key), NULL);
    finding->reduced = g_bytes_ref(sample->reduced);
    finding->original = g_bytes_ref(sample->original);
    return finding;
}

/* The ids that the cases have now, each once. `refiled` has NULL for a case that stays. */
static GStrv list_ids(const char *id, const GPtrArray *refiled) {
    GStrv ids = NULL;
    for (guint i = 0; i < refiled->len; i++) {
        const Finding *finding = refiled->pdata[i];
        const char *now = finding ? finding->id : id;
        if (!words_contain(ids, now)) words_add(&ids, now);
    }
    return ids;
}

/* The count and the marks stay with the id. If no case keeps that, it becomes an alias of the best
 * case's new one. Any other finding that splits off has been met once. */
static GStrv refile_all(Store *store, const GPtrArray *samples, const GPtrArray *refiled,
                        GError **error) {
    const char *id = ((Finding *)samples->pdata[0])->id;
    g_auto(GStrv) ids = list_ids(id, refiled), counted = NULL;
    bool is_kept = words_contain(ids, id);
    words_add(&counted, is_kept ? id : *ids);
    if (!store_begin(store, error)) return NULL;
    for (guint i = 0; i < refiled->len; i++) {
        const Finding *sample = samples->pdata[i];
        Finding *finding = refiled->pdata[i];
        if (!finding) continue;
        finding->count = !words_contain(counted, finding->id);
        finding->first_seen = sample->first_seen;
        words_add(&counted, finding->id);
        if (!store_refile(store, sample, finding, error)) return NULL;
    }
    return (is_kept || store_alias_finding(store, id, *ids, error)) && store_commit(store, error)
               ? g_steal_pointer(&ids)
               : NULL;
}

/* Half-reduced cases come last, and follow the others. If there are no others, the finding waits
 * for the next campaign to finish it. */
GStrv regroup_finding(const Panel *panel, Store *store, const char *id, GError **error) {
    g_autoptr(GPtrArray) samples = store_samples(store, id, error);
    if (!samples) return NULL;
    g_autoptr(GPtrArray) refiled = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    for (guint i = 0; i < samples->len; i++) {
        const Finding *sample = samples->pdata[i];
        if (sample->unfinished) break;
        Finding *finding = find_again(panel, sample, error);
        g_ptr_array_add(refiled, finding ? finding : with_longer_id(sample));
        if (*error || (stop_requested() && !error_set(error, "interrupted"))) return NULL;
    }
    if (!refiled->len) g_ptr_array_add(refiled, NULL);
    return refile_all(store, samples, refiled, error);
}
