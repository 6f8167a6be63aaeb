#include "campaign/resume.h"

#include "base/stop.h"
#include "campaign/scheduler.h"

bool resume_findings(Shared *shared, Store *store, GError **error) {
    g_autoptr(GPtrArray) headlines = store_headlines(store, error);
    for (guint i = headlines ? headlines->len : 0; i-- > 0;) {
        const Finding *headline = headlines->pdata[i];
        if (!g_str_equal(headline->language, shared->panel->language->name)) continue;
        if (json_object_get(headline->marks, "fixed")) continue; /* so that a return is examined */
        g_autoptr(Finding) finding = store_finding(store, headline->id, error);
        if (!finding) return false;
        buckets_recall(shared->buckets, finding);
        if (!finding->unfinished) continue;
        g_autoptr(GPtrArray) sides = panel_with_flags(shared->panel, finding->evidence.flags);
        buckets_offer(shared->buckets, failure_of_unfinished(g_steal_pointer(&finding), sides));
    }
    return headlines != NULL;
}

typedef struct {
    Shared *shared;
    Scheduler *scheduler;
    Tree tree, record;
    Case test;
    GPtrArray *stale; /* GBytes: texts */
} Sorting;

/* Before version 0.3.0, a tree knew its rows only by their places. Such a one is never pruned. */
static bool names_rows(const Tree *tree) {
    for (uint32_t at = 0; at < tree->count; at++)
        if (tree->items[at].type == ITEM_STORED_PICK) return true;
    return false;
}

static bool is_usable(Sorting *sorting, GBytes *tree, GBytes *text) {
    if (!tree || !tree_unpack(&sorting->tree, g_bytes_get_data(tree, NULL), g_bytes_get_size(tree)))
        return false;
    if (names_rows(&sorting->tree)) return true;
    scheduler_replay(sorting->scheduler, &sorting->tree, &sorting->test, &sorting->record);
    g_autoptr(GBytes) rendered =
        g_bytes_new_static(sorting->test.text->str, sorting->test.text->len);
    return g_bytes_equal(rendered, text);
}

static void sort_entry(void *context, GBytes *tree, GBytes *text) {
    Sorting *sorting = context;
    if (stop_requested()) return;
    size_t size;
    const void *bytes = g_bytes_get_data(text, &size);
    if (is_usable(sorting, tree, text))
        corpus_defer(sorting->shared->corpus, &sorting->tree,
                     names_rows(&sorting->tree) ? store_corpus_digest(bytes, size) : 0);
    else
        g_ptr_array_add(sorting->stale, g_bytes_new(bytes, size));
}

bool resume_corpus(Shared *shared, Panel *panel, Store *store, GError **error) {
    g_autoptr(Scheduler) scheduler = scheduler_new(panel, rng_new(0, 0));
    g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    Sorting sorting = {shared, scheduler, .test = case_blank(), .stale = stale};
    bool read = store_each_corpus(store, panel->language->name, sort_entry, &sorting, error);
    for (guint i = 0; i < stale->len && panel->language->add_seed; i++)
        panel->language->add_seed(panel, NULL, stale->pdata[i]);
    case_clear(&sorting.test);
    tree_clear(&sorting.tree);
    tree_clear(&sorting.record);
    return read;
}
