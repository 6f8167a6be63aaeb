/* The schedule. Passes run from the largest steps to the smallest, and a pass that makes progress
 * sends the reduction back to the first, so the fine passes meet only what the others have left.
 * Going back is cheap, because proposals that failed are passed over until nothing else helps. */
#include "reduce/reduce.h"

#include "reduce/generic.h"
#include "reduce/sweep.h"

#include <string.h>

typedef struct {
    const Pass *pass;
    bool generic;
    unsigned sweeps;
} Step;

static void add_steps(GArray *steps, const Pass *passes, bool quick) {
    for (const Pass *pass = passes; pass->name; pass++)
        if (!quick || !pass->thorough)
            g_array_append_vals(steps, &(Step){pass, passes == generic_passes}, 1);
}

/* Runs passes until one makes progress. */
static bool advance(Reduction *reduction, GArray *steps) {
    bool parses = judge_admit(reduction->judge, reduction->text);
    for (guint i = 0; i < steps->len && !reduction->gave_up; i++) {
        Step *step = &g_array_index(steps, Step, i);
        if (step->generic && parses && reduction->reducer->quick) break;
        if (sweep_run(reduction, step->pass, step->sweeps++ ? 0 : SWEEP_BOLD)) return true;
    }
    return false;
}

static void format(Reduction *reduction) {
    const Reducer *reducer = reduction->reducer;
    GString *text = reduction->text;
    size_t size = text->len - reduction->head - reduction->tail;
    g_autoptr(GString) region = g_string_new_len(text->str + reduction->head, size);
    g_autoptr(GString) formatted = g_string_new(NULL);
    reducer->syntax->format(region, formatted);
    g_string_prepend_len(formatted, text->str, reduction->head);
    g_string_append_len(formatted, text->str + text->len - reduction->tail, reduction->tail);
    judge_offer(reduction->judge, formatted);
    judge_run(reduction->judge);
    if (judge_offer(reduction->judge, formatted) != INTEREST_YES) return;
    g_string_append_len(g_string_truncate(text, 0), formatted->str, formatted->len);
    if (reducer->improved) reducer->improved(reducer->context, text);
}

bool reduce_text(const Reducer *reducer, GString *text) {
    g_autoptr(Judge) judge = judge_new(reducer);
    g_autoptr(GHashTable) doubts = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    Reduction reduction = {reducer, judge, text, .doubts = doubts};
    if (reducer->syntax) add_steps(steps, reducer->syntax->passes, reducer->quick);
    add_steps(steps, generic_passes, reducer->quick);

    for (bool improved = true; improved && !reduction.gave_up;) {
        g_hash_table_remove_all(doubts);
        improved = false;
        while (advance(&reduction, steps)) improved = true;
    }
    if (!reduction.gave_up && reducer->syntax && reducer->syntax->format) format(&reduction);
    return !reduction.gave_up;
}
