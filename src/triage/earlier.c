#include "triage/earlier.h"

#include "base/stop.h"

enum { FIRST_STRETCH = 2, STRETCH_GROWTH = 8, SCANNED_STRETCH = 32 };

static void join(const Failure *failure, const Panel *panel, guint first, guint end, Case *joined) {
    const Case *const *cases = (const Case *const *)failure->history->pdata;
    size_t side = g_bit_nth_lsf(failure->verdict.sides, -1);
    case_reset(joined);
    panel->language->join(panel, failure->implementations->pdata[side], cases + first, end - first,
                          joined);
}

void earlier_cases_join(const Failure *failure, const Panel *panel, Case *joined) {
    join(failure, panel, 0, failure->history->len, joined);
}

static bool stretch_shows(const Failure *failure, Oracle *oracle, guint first, guint end) {
    join(failure, trial_panel(oracle->trial), first, end, &oracle->test);
    return !stop_overdue() && oracle_glimpse(oracle);
}

/* Halves a stretch that shows. One case that shows by itself is better than the same in a string.
 */
static void narrow(const Failure *failure, Oracle *oracle, guint first, guint end) {
    while (end - first > 1) {
        guint middle = (first + end) / 2;
        if (stretch_shows(failure, oracle, middle, end))
            first = middle;
        else if (stretch_shows(failure, oracle, first, middle))
            end = middle;
        else
            break;
    }
    case_copy(&oracle->test, failure->history->pdata[first]);
    if (end - first > 1 || !oracle_glimpse(oracle))
        join(failure, trial_panel(oracle->trial), first, end, &oracle->test);
}

/* What shows at an exit needs no case in particular to come last. */
static bool scan(const Failure *failure, Oracle *oracle) {
    for (guint end = failure->history->len, first; end && !stop_overdue(); end = first) {
        first = end - MIN(end, SCANNED_STRETCH);
        if (!stretch_shows(failure, oracle, first, end)) continue;
        narrow(failure, oracle, first, end);
        return true;
    }
    return false;
}

static bool reach_back(const Failure *failure, Oracle *oracle) {
    guint end = failure->history->len;
    for (guint count = FIRST_STRETCH;; count *= STRETCH_GROWTH) {
        if (stretch_shows(failure, oracle, end - MIN(count, end), end)) return true;
        if (count >= end || oracle->latest.kind == VERDICT_HANG) return false;
    }
}

bool earlier_cases_show(const Failure *failure, Oracle *oracle) {
    if (!failure->history) return false;
    return (failure->verdict.at_exit && scan(failure, oracle)) || reach_back(failure, oracle);
}
