#include "campaign/earlier.h"

#include "base/stop.h"

enum { FIRST_STRETCH = 2, STRETCH_GROWTH = 8, SCANNED_STRETCH = 32 };

static void join(const Suspect *suspect, const Panel *panel, guint first, guint end, Case *joined) {
    const Case *const *cases = (const Case *const *)suspect->history->pdata;
    size_t side = g_bit_nth_lsf(suspect->verdict.sides, -1);
    case_reset(joined);
    panel->language->join(panel, suspect->implementations->pdata[side], cases + first, end - first,
                          joined);
}

void earlier_cases_join(const Suspect *suspect, const Panel *panel, Case *joined) {
    join(suspect, panel, 0, suspect->history->len, joined);
}

static bool stretch_shows(const Suspect *suspect, Hold *hold, guint first, guint end) {
    join(suspect, trial_panel(hold->trial), first, end, &hold->test);
    return !stop_overdue() && hold_glimpse(hold);
}

/* Halves a stretch that shows. One case that shows by itself is better than the same in a string.
 */
static void narrow(const Suspect *suspect, Hold *hold, guint first, guint end) {
    while (end - first > 1) {
        guint middle = (first + end) / 2;
        if (stretch_shows(suspect, hold, middle, end))
            first = middle;
        else if (stretch_shows(suspect, hold, first, middle))
            end = middle;
        else
            break;
    }
    case_copy(&hold->test, suspect->history->pdata[first]);
    if (end - first > 1 || !hold_glimpse(hold))
        join(suspect, trial_panel(hold->trial), first, end, &hold->test);
}

/* What shows at an exit needs no case in particular to come last. */
static bool scan(const Suspect *suspect, Hold *hold) {
    for (guint end = suspect->history->len, first; end && !stop_overdue(); end = first) {
        first = end - MIN(end, SCANNED_STRETCH);
        if (!stretch_shows(suspect, hold, first, end)) continue;
        narrow(suspect, hold, first, end);
        return true;
    }
    return false;
}

static bool reach_back(const Suspect *suspect, Hold *hold) {
    guint end = suspect->history->len;
    for (guint count = FIRST_STRETCH;; count *= STRETCH_GROWTH) {
        if (stretch_shows(suspect, hold, end - MIN(count, end), end)) return true;
        if (count >= end || hold->latest.kind == VERDICT_HANG) return false;
    }
}

bool earlier_cases_show(const Suspect *suspect, Hold *hold) {
    if (!suspect->history) return false;
    return (suspect->verdict.at_exit && scan(suspect, hold)) || reach_back(suspect, hold);
}
