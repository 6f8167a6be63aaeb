#include "campaign/hold.h"

#include "base/stop.h"
#include "base/words.h"

enum { COST_NEW_PROCESS = 10, COST_KILLED = 50, REPEATS_MAX = 20 };

/* A cut often makes an endless loop; there is no need to wait long for one. */
enum { SLOWDOWN_MAX = 10, TIMEOUT_LEAST = 40 * 1000 };

/* A runaway gets this part of the time limit, since every good candidate takes all of it. */
enum { RUNAWAY_DIVISOR = 8 };

void hold_init(Hold *hold, Trial *trial, const Case *test, const Verdict *verdict, unsigned lanes) {
    *hold = (Hold){.trial = trial,
                   .test = case_blank(),
                   .verdict = verdict_blank(),
                   .latest = verdict_blank(),
                   .repeats = 1};
    case_copy(&hold->test, test);
    verdict_copy(&hold->verdict, verdict);
    hold->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    for (unsigned lane = 1; lane < lanes; lane++)
        g_ptr_array_add(hold->lanes, trial_vary(trial, trial_implementations(trial)));
}

void hold_clear(Hold *hold) {
    if (!hold->lanes) return;
    case_clear(&hold->test);
    verdict_clear(&hold->verdict);
    verdict_clear(&hold->latest);
    g_clear_pointer(&hold->lanes, g_ptr_array_unref);
    if (hold->error) g_error_free(hold->error);
}

static void note_error(Hold *hold, GError *error) {
    GError *none = NULL;
    if (!atomic_compare_exchange_strong(&hold->error, &none, error)) g_error_free(error);
}

bool hold_succeeded(Hold *hold, GError **error) {
    GError *trouble = atomic_exchange(&hold->error, NULL);
    if (trouble) g_propagate_error(error, trouble);
    return !trouble;
}

static unsigned cost_of(const Hold *hold, Hearing hearing, Venue venue) {
    unsigned cost = venue == VENUE_FRESH ? COST_NEW_PROCESS : 1;
    for (size_t side = 0; side < hearing.count; side++) {
        End end = hearing.outcomes[side].end;
        if (end == END_HUNG || end == END_OUT_OF_MEMORY)
            return hold->verdict.runaway ? COST_NEW_PROCESS : COST_KILLED;
        if (end == END_DIED) cost = COST_NEW_PROCESS;
    }
    return cost;
}

static bool shows_once(Hold *hold, Trial *trial, const Case *test, Venue venue, Verdict *verdict) {
    GError *error = NULL;
    trial_set_timeout(trial, hold->timeout);
    bool ran = trial_seek(trial, test, venue, &hold->verdict, verdict, &error);
    trial_set_timeout(trial, 0);
    if (!ran) note_error(hold, error);
    hold->runs++;
    hold->cpu_time += verdict->cpu_time;
    hold->spent += ran ? cost_of(hold, trial_hearing(trial, test, 0), venue) : 0;
    return ran && verdict_is_like(verdict, &hold->verdict);
}

bool hold_is_closing(const Hold *hold) {
    return stop_requested() || (hold->closing && *hold->closing);
}

static bool must_give_up(const Hold *hold) {
    return hold->error || hold_is_closing(hold) || (hold->budget && hold->spent >= hold->budget) ||
           (hold->cpu_limit && hold->cpu_time >= hold->cpu_limit);
}

static void allow_for(Hold *hold, const Verdict *verdict) {
    gint64 limit = trial_panel(hold->trial)->limits.timeout;
    gint64 enough =
        verdict->runaway ? limit / RUNAWAY_DIVISOR : SLOWDOWN_MAX * verdict->microseconds;
    hold->timeout = MIN(MAX(enough, TIMEOUT_LEAST), limit);
}

static Interest judge(Hold *hold, Trial *trial, const Case *test, Verdict *verdict) {
    for (unsigned run = 0; run < hold->repeats; run++) {
        if (must_give_up(hold)) return INTEREST_GIVE_UP;
        if (!shows_once(hold, trial, test, hold->venue, verdict)) continue;
        /* As the case gets quicker, so does the wait for an endless loop. */
        if (2 * SLOWDOWN_MAX * verdict->microseconds < hold->timeout) allow_for(hold, verdict);
        return INTEREST_YES;
    }
    return INTEREST_NO;
}

static void settle_in(Hold *hold, Venue venue, const Verdict *verdict) {
    hold->venue = venue;
    verdict_copy(&hold->verdict, verdict);
    allow_for(hold, verdict);
}

bool hold_in_persistent(Hold *hold) {
    g_auto(Verdict) verdict = verdict_blank();
    hold->timeout = 0;
    hold->repeats = 1;
    if (!shows_once(hold, hold->trial, &hold->test, VENUE_PERSISTENT, &verdict)) return false;
    settle_in(hold, VENUE_PERSISTENT, &verdict);
    return true;
}

bool hold_glimpse(Hold *hold) {
    hold->timeout = 0;
    return shows_once(hold, hold->trial, &hold->test, VENUE_FRESH, &hold->latest);
}

bool hold_reproduce(Hold *hold, Trial *trial, Verdict *verdict, Reproduction *rate) {
    GError *error = NULL;
    bool ran = trial_reproduce(trial, &hold->test, &hold->verdict, verdict, rate, &error);
    if (!ran) note_error(hold, error);
    hold->runs += rate->runs;
    hold->cpu_time += rate->cpu_time;
    hold->spent += rate->runs * (verdict->kind == VERDICT_HANG ? COST_KILLED : COST_NEW_PROCESS);
    if (ran && verdict_is_like(verdict, &hold->verdict)) return true;
    verdict_copy(&hold->latest, verdict);
    return false;
}

bool hold_in_fresh(Hold *hold) {
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate;
    if (!hold_reproduce(hold, hold->trial, &verdict, &rate)) return false;
    /* Enough for a candidate as flaky as this one to show 19 times in 20. */
    hold->repeats = rate.hits == rate.runs ? 1 : MIN(3 * rate.runs / rate.hits, REPEATS_MAX);
    settle_in(hold, VENUE_FRESH, &verdict);
    return true;
}

static Interest judge_in_detail(Hold *hold, unsigned lane, const Case *candidate) {
    g_auto(Verdict) verdict = verdict_blank();
    Trial *trial = lane ? hold->lanes->pdata[lane - 1] : hold->trial;
    Interest interest = judge(hold, trial, candidate, &verdict);
    bool slid = interest == INTEREST_YES && !g_string_equal(verdict.detail, hold->verdict.detail);
    return slid ? INTEREST_NO : interest;
}

Interest hold_test_text(void *context, unsigned lane, const GString *text) {
    Hold *hold = context;
    Case candidate = hold->test;
    candidate.text = (GString *)text;
    return judge_in_detail(hold, lane, &candidate);
}

Interest hold_offer_generated(Hold *hold, const Case *candidate) {
    g_auto(Verdict) verdict = verdict_blank();
    Interest interest = judge(hold, hold->trial, candidate, &verdict);
    if (interest == INTEREST_YES) {
        case_copy(&hold->test, candidate);
        verdict_copy(&hold->verdict, &verdict);
    }
    return interest;
}

void hold_drop_settings(Hold *hold, const char *kept) {
    g_auto(GStrv) words = g_strsplit(hold->test.settings->str, " ", 0);
    for (size_t i = g_strv_length(words); i-- > 0;) {
        if (g_strcmp0(words[i], kept) == 0) continue;
        g_auto(GStrv) fewer = words_without(words, i);
        g_autofree char *joined = g_strjoinv(" ", fewer);
        g_autoptr(GString) settings = g_string_new(joined);
        Case candidate = hold->test;
        candidate.settings = settings;
        if (judge_in_detail(hold, 0, &candidate) != INTEREST_YES) continue;
        g_string_assign(hold->test.settings, joined);
        g_strfreev(words);
        words = g_steal_pointer(&fewer);
    }
}

static GPtrArray *without_flags(const GPtrArray *implementations, size_t side, size_t first,
                                size_t end) {
    GPtrArray *fewer = g_ptr_array_new_with_free_func((GDestroyNotify)implementation_unref);
    for (size_t i = 0; i < implementations->len; i++) {
        Implementation *its = implementations->pdata[i];
        g_ptr_array_add(fewer, i == side ? implementation_copy(its) : implementation_ref(its));
    }
    Implementation *changed = fewer->pdata[side];
    while (end-- > first) {
        g_auto(GStrv) more = changed->flags;
        changed->flags = words_without(more, end);
    }
    return fewer;
}

/* Twice, since a flag may only make the finding reliable. */
static bool shows_on(Hold *hold, GPtrArray *implementations) {
    g_autoptr(Trial) trial = trial_vary(hold->trial, implementations);
    g_auto(Verdict) verdict = verdict_blank();
    for (int run = 0; run < 2; run++)
        if (!shows_once(hold, trial, &hold->test, VENUE_FRESH, &verdict)) return false;
    return true;
}

/* Most findings need few of the flags, so these go by halves. */
static void drop_flags(Hold *hold, GPtrArray **best, size_t side, size_t first, size_t end) {
    if (first == end || hold_is_closing(hold)) return;
    g_autoptr(GPtrArray) fewer = without_flags(*best, side, first, end);
    if (shows_on(hold, fewer)) {
        g_ptr_array_unref(*best);
        *best = g_steal_pointer(&fewer);
    } else if (end - first > 1) {
        drop_flags(hold, best, side, (first + end) / 2, end);
        drop_flags(hold, best, side, first, (first + end) / 2);
    }
}

GPtrArray *hold_drop_flags(Hold *hold) {
    GPtrArray *all = trial_implementations(hold->trial);
    if (hold->verdict.runaway) return NULL; /* each try would take the patience of a proof */
    g_autoptr(GPtrArray) best = g_ptr_array_ref(all);
    for (size_t side = 0; side < all->len && hold->repeats == 1; side++) {
        const Implementation *implementation = all->pdata[side];
        if (implementation->command && sides_include(hold->verdict.sides, side))
            drop_flags(hold, &best, side, 0, g_strv_length(implementation->flags));
    }
    return best == all ? NULL : g_steal_pointer(&best);
}
