#include "triage/oracle.h"

#include <xxhash.h>

#include "base/stop.h"
#include "base/words.h"

enum { COST_NEW_PROCESS = 10, COST_KILLED = 50, REPEATS_MAX = 20 };

/* A cut often makes an endless loop; there is no need to wait long for one. */
enum { SLOWDOWN_MAX = 10, TIMEOUT_LEAST = 40 * 1000 };

/* A runaway gets this part of the time limit, since every good candidate takes all of it. */
enum { RUNAWAY_DIVISOR = 8 };

void oracle_init(Oracle *oracle, Trial *trial, const Case *test, const Verdict *verdict,
                 unsigned lanes) {
    *oracle = (Oracle){.trial = trial,
                       .test = case_blank(),
                       .verdict = verdict_blank(),
                       .latest = verdict_blank(),
                       .repeats = 1};
    case_copy(&oracle->test, test);
    verdict_copy(&oracle->verdict, verdict);
    oracle->passed = lanes > 1 ? NULL : g_hash_table_new(NULL, NULL);
    oracle->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    for (unsigned lane = 1; lane < lanes; lane++)
        g_ptr_array_add(oracle->lanes, trial_vary(trial, trial_implementations(trial)));
}

void oracle_clear(Oracle *oracle) {
    if (!oracle->lanes) return;
    case_clear(&oracle->test);
    verdict_clear(&oracle->verdict);
    verdict_clear(&oracle->latest);
    g_clear_pointer(&oracle->passed, g_hash_table_unref);
    g_clear_pointer(&oracle->lanes, g_ptr_array_unref);
    if (oracle->error) g_error_free(oracle->error);
}

static void note_error(Oracle *oracle, GError *error) {
    GError *none = NULL;
    if (!atomic_compare_exchange_strong(&oracle->error, &none, error)) g_error_free(error);
}

bool oracle_succeeded(Oracle *oracle, GError **error) {
    GError *trouble = atomic_exchange(&oracle->error, NULL);
    if (trouble) g_propagate_error(error, trouble);
    return !trouble;
}

static unsigned cost_of(const Oracle *oracle, Results results, ExecMode mode) {
    unsigned cost = mode == EXEC_FRESH ? COST_NEW_PROCESS : 1;
    for (size_t side = 0; side < results.count; side++) {
        End end = results.outcomes[side].end;
        if (end == END_HUNG || end == END_OUT_OF_MEMORY)
            return oracle->verdict.runaway ? COST_NEW_PROCESS : COST_KILLED;
        if (end == END_DIED) cost = COST_NEW_PROCESS;
    }
    return cost;
}

static bool shows_once(Oracle *oracle, Trial *trial, const Case *test, ExecMode mode,
                       Verdict *verdict) {
    GError *error = NULL;
    trial_set_timeout(trial, oracle->timeout);
    bool ran = trial_seek(trial, test, mode, &oracle->verdict, verdict, &error);
    trial_set_timeout(trial, 0);
    if (!ran) note_error(oracle, error);
    oracle->runs++;
    oracle->cpu_time += verdict->cpu_time;
    oracle->spent += ran ? cost_of(oracle, trial_results(trial, test, 0), mode) : 0;
    return ran && verdict_is_like(verdict, &oracle->verdict);
}

bool oracle_is_closing(const Oracle *oracle) {
    return stop_requested() || (oracle->closing && *oracle->closing);
}

static bool must_give_up(const Oracle *oracle) {
    return oracle->error || oracle_is_closing(oracle) ||
           (oracle->budget && oracle->spent >= oracle->budget) ||
           (oracle->cpu_limit && oracle->cpu_time >= oracle->cpu_limit);
}

static void allow_for(Oracle *oracle, const Verdict *verdict) {
    gint64 limit = trial_panel(oracle->trial)->limits.timeout;
    gint64 enough =
        verdict->runaway ? limit / RUNAWAY_DIVISOR : SLOWDOWN_MAX * verdict->microseconds;
    oracle->timeout = MIN(MAX(enough, TIMEOUT_LEAST), limit);
}

static void *digest_of(const Case *test) {
    g_autofree char *settings = case_settings_to_words(&test->settings);
    XXH64_hash_t seed = XXH3_64bits_withSeed(settings, strlen(settings), test->comparable);
    return GSIZE_TO_POINTER(XXH3_64bits_withSeed(test->text->str, test->text->len, seed));
}

/* The stages of an examination come to many of the same candidates. */
static Interest judge(Oracle *oracle, Trial *trial, const Case *test, Verdict *verdict) {
    void *digest = oracle->passed ? digest_of(test) : NULL;
    if (digest && g_hash_table_contains(oracle->passed, digest)) return INTEREST_NO;
    for (unsigned run = 0; run < oracle->repeats; run++) {
        if (must_give_up(oracle)) return INTEREST_GIVE_UP;
        if (oracle->screens && !shows_once(oracle, trial, test, EXEC_PERSISTENT, verdict)) continue;
        if (!shows_once(oracle, trial, test, oracle->mode, verdict)) continue;
        /* As the case gets quicker, so does the wait for an endless loop. */
        if (2 * SLOWDOWN_MAX * verdict->microseconds < oracle->timeout) allow_for(oracle, verdict);
        return INTEREST_YES;
    }
    if (digest && verdict->kind == VERDICT_OK) g_hash_table_add(oracle->passed, digest);
    return INTEREST_NO;
}

static void settle_in(Oracle *oracle, ExecMode mode, const Verdict *verdict) {
    oracle->mode = mode;
    oracle->screens = false;
    if (oracle->passed) g_hash_table_remove_all(oracle->passed);
    verdict_copy(&oracle->verdict, verdict);
    allow_for(oracle, verdict);
}

bool oracle_in_persistent(Oracle *oracle) {
    g_auto(Verdict) verdict = verdict_blank();
    oracle->timeout = 0;
    oracle->repeats = 1;
    if (!shows_once(oracle, oracle->trial, &oracle->test, EXEC_PERSISTENT, &verdict)) return false;
    settle_in(oracle, EXEC_PERSISTENT, &verdict);
    return true;
}

void oracle_screen(Oracle *oracle) {
    g_auto(Verdict) verdict = verdict_blank();
    oracle->screens = oracle->repeats == 1 && !case_runs_alone(&oracle->test) &&
                      shows_once(oracle, oracle->trial, &oracle->test, EXEC_PERSISTENT, &verdict);
}

bool oracle_glimpse(Oracle *oracle) {
    oracle->timeout = 0;
    return shows_once(oracle, oracle->trial, &oracle->test, EXEC_FRESH, &oracle->latest);
}

bool oracle_reproduce(Oracle *oracle, Trial *trial, Verdict *verdict, Reproduction *rate) {
    GError *error = NULL;
    bool ran = trial_reproduce(trial, &oracle->test, &oracle->verdict, verdict, rate, &error);
    if (!ran) note_error(oracle, error);
    oracle->runs += rate->runs;
    oracle->cpu_time += rate->cpu_time;
    oracle->spent += rate->runs * (verdict->kind == VERDICT_HANG ? COST_KILLED : COST_NEW_PROCESS);
    if (ran && verdict_is_like(verdict, &oracle->verdict)) return true;
    verdict_copy(&oracle->latest, verdict);
    return false;
}

bool oracle_explain(Oracle *oracle, Trial *trial, Verdict *verdict) {
    GError *error = NULL;
    bool ran = trial_explain(trial, &oracle->test, oracle->verdict.sides, verdict, &error);
    if (!ran) note_error(oracle, error);
    return ran && verdict_is_like(verdict, &oracle->verdict);
}

bool oracle_in_fresh(Oracle *oracle) {
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate;
    if (!oracle_reproduce(oracle, oracle->trial, &verdict, &rate)) return false;
    /* Enough for a candidate as flaky as this one to show 19 times in 20. */
    oracle->repeats = rate.hits == rate.runs ? 1 : MIN(3 * rate.runs / rate.hits, REPEATS_MAX);
    settle_in(oracle, EXEC_FRESH, &verdict);
    return true;
}

static Interest judge_in_detail(Oracle *oracle, unsigned lane, const Case *candidate) {
    g_auto(Verdict) verdict = verdict_blank();
    Trial *trial = lane ? oracle->lanes->pdata[lane - 1] : oracle->trial;
    Interest interest = judge(oracle, trial, candidate, &verdict);
    bool slid = interest == INTEREST_YES && !g_string_equal(verdict.detail, oracle->verdict.detail);
    return slid ? INTEREST_NO : interest;
}

Interest oracle_test_text(void *context, unsigned lane, const GString *text) {
    Oracle *oracle = context;
    Case candidate = oracle->test;
    candidate.text = (GString *)text;
    return judge_in_detail(oracle, lane, &candidate);
}

Interest oracle_follow(Oracle *oracle, const GString *text, Latitude latitude) {
    if (latitude == LATITUDE_NONE) return oracle_test_text(oracle, 0, text);
    Case candidate = oracle->test;
    candidate.text = (GString *)text;
    g_auto(Verdict) verdict = verdict_blank();
    Interest interest = judge(oracle, oracle->trial, &candidate, &verdict);
    if (interest == INTEREST_NO && latitude == LATITUDE_ANY_WAY && verdict_is_finding(&verdict) &&
        verdict.family && verdict.family == oracle->verdict.family)
        interest = INTEREST_YES;
    if (interest == INTEREST_YES) verdict_copy(&oracle->verdict, &verdict);
    return interest;
}

bool oracle_passes(Oracle *oracle, const char *text) {
    g_autoptr(GString) copy = g_string_new(text);
    Case control = oracle->test;
    control.text = copy;
    g_auto(Verdict) verdict = verdict_blank();
    return judge(oracle, oracle->trial, &control, &verdict) == INTEREST_NO &&
           verdict.kind == VERDICT_OK;
}

bool oracle_is_cured_on(Oracle *oracle, Trial *trial) {
    g_auto(Verdict) verdict = verdict_blank();
    return !shows_once(oracle, trial, &oracle->test, EXEC_FRESH, &verdict) &&
           verdict.kind == VERDICT_OK && !oracle->error;
}

Interest oracle_offer_generated(Oracle *oracle, const Case *candidate) {
    g_auto(Verdict) verdict = verdict_blank();
    Interest interest = judge(oracle, oracle->trial, candidate, &verdict);
    if (interest == INTEREST_YES) {
        case_copy(&oracle->test, candidate);
        verdict_copy(&oracle->verdict, &verdict);
    }
    return interest;
}

void oracle_drop_settings(Oracle *oracle, bool stays_alone) {
    g_autofree char *all = case_settings_to_words(&oracle->test.settings);
    g_auto(GStrv) words = g_strsplit(all, " ", 0);
    g_auto(Case) candidate = case_blank();
    case_copy(&candidate, &oracle->test);
    for (size_t i = g_strv_length(words); i-- > 0;) {
        g_auto(GStrv) fewer = words_without(words, i);
        g_autofree char *joined = g_strjoinv(" ", fewer);
        case_settings_parse(&candidate.settings, joined);
        if (stays_alone && candidate.settings.alone != oracle->test.settings.alone) continue;
        if (judge_in_detail(oracle, 0, &candidate) != INTEREST_YES) continue;
        case_settings_copy(&oracle->test.settings, &candidate.settings);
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
static bool shows_on(Oracle *oracle, GPtrArray *implementations) {
    g_autoptr(Trial) trial = trial_vary(oracle->trial, implementations);
    g_auto(Verdict) verdict = verdict_blank();
    for (int run = 0; run < 2; run++)
        if (!shows_once(oracle, trial, &oracle->test, EXEC_FRESH, &verdict)) return false;
    return true;
}

/* Most findings need few of the flags, so these go by halves. */
static void drop_flags(Oracle *oracle, GPtrArray **best, size_t side, size_t first, size_t end) {
    if (first == end || oracle_is_closing(oracle)) return;
    g_autoptr(GPtrArray) fewer = without_flags(*best, side, first, end);
    if (shows_on(oracle, fewer)) {
        g_ptr_array_unref(*best);
        *best = g_steal_pointer(&fewer);
    } else if (end - first > 1) {
        drop_flags(oracle, best, side, (first + end) / 2, end);
        drop_flags(oracle, best, side, first, (first + end) / 2);
    }
}

GPtrArray *oracle_drop_flags(Oracle *oracle) {
    GPtrArray *all = trial_implementations(oracle->trial);
    if (oracle->verdict.runaway) return NULL; /* each try would take the patience of a proof */
    g_autoptr(GPtrArray) best = g_ptr_array_ref(all);
    for (size_t side = 0; side < all->len && oracle->repeats == 1; side++) {
        const Implementation *implementation = all->pdata[side];
        if (implementation->command && sides_include(oracle->verdict.sides, side))
            drop_flags(oracle, &best, side, 0, g_strv_length(implementation->flags));
    }
    return best == all ? NULL : g_steal_pointer(&best);
}
