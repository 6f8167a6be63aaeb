/* What each side's process has run, for a crash that needs earlier cases. Sides take different
 * shares of a batch, so each has a list of its own. */
#include "trial/internal.h"

static void release(void *test) {
    if (test) g_rc_box_release_full(test, (GDestroyNotify)case_clear);
}

void history_begin_batch(Trial *trial, size_t count) {
    if (!history_is_kept(trial)) return;
    if (!trial->remembered) trial->remembered = g_ptr_array_new_with_free_func(release);
    g_ptr_array_set_size(trial->remembered, 0);
    g_ptr_array_set_size(trial->remembered, (int)count);
    for (size_t side = 0; side < trial->sides; side++)
        while (trial->histories[side].length > RUNNER_HISTORY)
            release(g_queue_pop_head(&trial->histories[side]));
}

void history_note(Trial *trial, size_t side, const Case *cases, size_t index) {
    if (!history_is_kept(trial)) return;
    Case **copy = (Case **)&trial->remembered->pdata[index];
    if (!*copy) {
        *copy = g_rc_box_new(Case);
        **copy = case_blank();
        case_copy(*copy, &cases[index]);
    }
    g_queue_push_tail(&trial->histories[side], g_rc_box_acquire(*copy));
}

void history_clear(Trial *trial) {
    for (size_t side = 0; side < trial->sides; side++)
        g_queue_clear_full(&trial->histories[side], release);
    g_clear_pointer(&trial->remembered, g_ptr_array_unref);
}

GPtrArray *trial_history(const Trial *trial, size_t index, const Verdict *verdict) {
    if (!history_is_kept(trial) || !verdict->earlier) return NULL;
    GList *last = trial->histories[g_bit_nth_lsf(verdict->sides, -1)].tail;
    while (last && last->data != trial->remembered->pdata[index]) last = last->prev;
    if (!last) return NULL;
    GList *link = last;
    for (unsigned left = verdict->earlier; left && link->prev; left--) link = link->prev;
    GPtrArray *history = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    for (; link != last->next; link = link->next) g_ptr_array_add(history, case_dup(link->data));
    return history;
}

void trial_finish(Trial *trial) {
    g_auto(Verdict) verdict = verdict_blank();
    trial->mode = EXEC_PERSISTENT;
    for (size_t side = 0; side < trial->sides; side++) {
        Case *last = g_queue_peek_tail(&trial->histories[side]);
        if (!last) continue;
        for (size_t each = 0; each < trial->sides; each++) outcome_reset(&trial->outcomes[each]);
        if (!runner_retire(trial->runners[side], &trial->outcomes[side])) continue;
        history_begin_batch(trial, 1);
        trial->remembered->pdata[0] = g_rc_box_acquire(last);
        trial_judge(trial, last, 0, &verdict);
        trial_tell(trial, &(Execution){last, 1, REQUEST_EXPLAIN, EXEC_FRESH}, 0, &verdict, NULL);
    }
}
