/* Most suspects turn out to be known causes, so the quick persistent channel is tried first, and
 * fresh processes are spent only on what is new. When the two channels disagree, the whole
 * reduction is done in fresh processes. */
#include "campaign/inquiry.h"

#include "base/stop.h"
#include "base/text.h"
#include "campaign/earlier.h"
#include "reduce/reduce.h"

/* For each stage of a reduction. A crash is named by its stack however large its case, so on a slow
 * target its last few cuts are not worth minutes. */
enum { BUDGET = 4000, CRASH_BUDGET_TIME = 10 * G_USEC_PER_SEC };

typedef struct {
    Suspect *suspect;
    Ledger *ledger;
    Breeder *breeder;
    Hold hold;
    Tree tree;
    Case rendered;
    Case shrunk; /* before its text was cut */
    bool heeds_time, finished, dismissed;
    bool stalled; /* the case stopped showing where it was being reduced, so every cut failed */
    GError *error;
} Inquiry;

static Rendering render(void *context, const Tree *source, Tree *record) {
    Inquiry *inquiry = context;
    Rendering rendering = breeder_replay(inquiry->breeder, source, &inquiry->rendered, record);
    inquiry->rendered.tree = record;
    return rendering;
}

static Interest test_rendered(void *context) {
    Inquiry *inquiry = context;
    return hold_offer_generated(&inquiry->hold, &inquiry->rendered);
}

static void start_stage(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    hold->budget = hold->spent + BUDGET;
    bool is_timed = inquiry->heeds_time && hold->verdict.kind == VERDICT_CRASH;
    hold->cpu_limit = is_timed ? hold->cpu_time + CRASH_BUDGET_TIME : 0;
}

static void shrink_tree(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    start_stage(inquiry);
    if (inquiry->tree.count)
        tree_shrink(&inquiry->tree, &(Shrinker){render, test_rendered, inquiry});
    case_copy(&inquiry->shrunk, &hold->test);
}

static void reduce_text_and_settings(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    start_stage(inquiry);
    /* What one candidate leaves in a shared process could stand in for what the next has lost. */
    hold_drop_settings(hold, SETTING_ALONE);
    Reducer reducer = {.syntax = trial_panel(hold->trial)->language->syntax,
                       .quick = true,
                       .test = hold_test_text,
                       .context = hold};
    g_autoptr(GString) text = g_string_new_len(hold->test.text->str, hold->test.text->len);
    inquiry->finished = reduce_text(&reducer, text) || !hold_is_closing(hold);
    g_string_append_len(g_string_truncate(hold->test.text, 0), text->str, text->len);
    hold->budget = hold->cpu_limit = 0;
    hold_drop_settings(hold, NULL);
    inquiry->stalled = hold_test_text(hold, 0, text) == INTEREST_NO;
}

/* The finding, if the persistent channel names a cause that needs no confirming. */
static Finding *recognise(Inquiry *inquiry, Trial *trial) {
    Hold *hold = &inquiry->hold;
    if (hold->venue != VENUE_PERSISTENT || hold->verdict.kind == VERDICT_CRASH) return NULL;
    g_auto(Verdict) verdict = verdict_blank();
    if (!trial_explain(trial, &hold->test, hold->verdict.sides, &verdict, &inquiry->error) ||
        !verdict_is_like(&verdict, &hold->verdict))
        return NULL;
    g_autoptr(Finding) finding = trial_finding(trial, &hold->test, &verdict, (Reproduction){1, 1});
    return ledger_lacks(inquiry->ledger, finding) ? NULL : g_steal_pointer(&finding);
}

static Finding *name_on(Inquiry *inquiry, Trial *trial) {
    Finding *known = recognise(inquiry, trial);
    if (known || inquiry->error) return known;
    Hold *hold = &inquiry->hold;
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate;
    return hold_reproduce(hold, trial, &verdict, &rate)
               ? trial_finding(trial, &hold->test, &verdict, rate)
               : NULL;
}

static Finding *reduce_and_name(Inquiry *inquiry) {
    reduce_text_and_settings(inquiry);
    /* Flags are tried in fresh processes, where all tries would fail if the case does. */
    Hold *hold = &inquiry->hold;
    bool is_crash = hold->verdict.kind == VERDICT_CRASH && hold->venue == VENUE_PERSISTENT;
    if (is_crash && !hold_glimpse(hold)) return name_on(inquiry, hold->trial);
    g_autoptr(GPtrArray) fewer_flags = hold_drop_flags(&inquiry->hold);
    if (fewer_flags) {
        g_autoptr(Trial) trial = trial_vary(inquiry->hold.trial, fewer_flags);
        g_autoptr(Finding) finding = name_on(inquiry, trial);
        if (inquiry->error || (finding && !finding->flaky)) return g_steal_pointer(&finding);
    }
    return name_on(inquiry, inquiry->hold.trial);
}

static void start_over(Inquiry *inquiry) {
    case_copy(&inquiry->hold.test, &inquiry->suspect->test);
    verdict_copy(&inquiry->hold.verdict, &inquiry->suspect->verdict);
    tree_copy(&inquiry->tree, &inquiry->suspect->tree);
}

/* If earlier cases are the cause, or part of it, they become the case. */
static bool shows_after_history(Inquiry *inquiry) {
    if (!earlier_cases_show(inquiry->suspect, &inquiry->hold) || !hold_in_fresh(&inquiry->hold))
        return false;
    case_copy(&inquiry->suspect->test, &inquiry->hold.test);
    inquiry->tree.count = 0;
    return true;
}

/* Takes up the shrunk case if that shows in fresh processes, else the suspect as it came. */
static bool prepare_in_fresh(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    if (inquiry->shrunk.text->len) {
        case_copy(&hold->test, &inquiry->shrunk);
        if (hold_in_fresh(hold)) return true;
        start_over(inquiry);
    }
    if (!hold_in_fresh(hold) && !shows_after_history(inquiry)) return false;
    shrink_tree(inquiry);
    return true;
}

/* Most cases that meet a limit are only large or long, which one run of a bounded copy shows. */
static bool runs_away_when_bounded(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    g_autoptr(GString) bounded = trial_panel(hold->trial)->language->bound(hold->test.text);
    g_string_append_len(g_string_truncate(hold->test.text, 0), bounded->str, (gssize)bounded->len);
    bool runs_away = hold_in_persistent(hold);
    case_copy(&hold->test, &inquiry->suspect->test);
    return runs_away;
}

/* Its proof needs a small case, so it is not looked for in fresh processes until it has one. */
static Finding *examine_runaway(Inquiry *inquiry) {
    if (!runs_away_when_bounded(inquiry)) return NULL;
    shrink_tree(inquiry);
    return reduce_and_name(inquiry);
}

static Finding *examine(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    g_autoptr(Finding) quick = NULL;
    start_over(inquiry);
    if (inquiry->suspect->is_sample) {
        inquiry->finished = inquiry->dismissed = true;
        inquiry->tree.count = 0;
        return hold_in_persistent(hold) ? recognise(inquiry, hold->trial) : NULL;
    }
    if (hold->verdict.runaway) return examine_runaway(inquiry);
    if (hold->verdict.left && !hold_glimpse(hold)) return NULL;
    if (hold->verdict.kind != VERDICT_HANG && !hold->verdict.at_exit && hold_in_persistent(hold)) {
        shrink_tree(inquiry);
        inquiry->dismissed = ledger_dismiss(inquiry->ledger, inquiry->suspect, &inquiry->tree);
        if (inquiry->dismissed) return NULL;
        quick = reduce_and_name(inquiry);
        if (inquiry->error || stop_requested() ||
            (quick && (hold_is_closing(hold) || (!quick->flaky && !inquiry->stalled))))
            return g_steal_pointer(&quick);
    }
    Finding *slow = prepare_in_fresh(inquiry) ? reduce_and_name(inquiry) : NULL;
    return slow ? slow : g_steal_pointer(&quick);
}

static void set_original(Finding *finding, const Suspect *suspect) {
    const Finding *earlier = suspect->unfinished;
    g_bytes_unref(finding->original);
    g_free(finding->original_settings);
    finding->original = earlier ? g_bytes_ref(earlier->original)
                                : g_bytes_new(suspect->test.text->str, suspect->test.text->len);
    finding->original_settings =
        g_strdup(earlier ? earlier->original_settings : suspect->test.settings->str);
}

/* A crash that will not repeat did happen all the same. One at an exit may be the doing of the
 * driver, unless it is a leak, and then all that is known is that some case made it. */
static Finding *take_as_found(Inquiry *inquiry) {
    Suspect *suspect = inquiry->suspect;
    Finding *finding = suspect->as_found;
    if (!finding || (suspect->verdict.at_exit && !g_str_has_prefix(finding->title, "memory leak")))
        return NULL;
    if (suspect->verdict.at_exit && suspect->history) {
        earlier_cases_join(suspect, trial_panel(inquiry->hold.trial), &suspect->test);
        set_original(finding, suspect);
        g_bytes_unref(finding->reduced);
        finding->reduced = g_bytes_ref(finding->original);
    }
    finding->unfinished = stop_requested();
    return g_steal_pointer(&suspect->as_found);
}

static const char *reason_for_dropping(const Inquiry *inquiry) {
    const Verdict *latest = &inquiry->hold.latest;
    if (stop_overdue()) return text_intern(DROPPED_AT_THE_END);
    return text_intern(verdict_is_excused(latest) ? latest->detail->str
                                                  : "it did not repeat in a fresh process");
}

static Finding *conclude(Inquiry *inquiry, InquiryResult *result) {
    Finding *finding = examine(inquiry);
    if (finding) {
        finding->unfinished = !inquiry->finished || stop_overdue(); /* as was its naming, then */
        set_original(finding, inquiry->suspect);
        return finding;
    }
    inquiry->tree.count = 0;
    if ((finding = take_as_found(inquiry))) return finding;
    /* A runaway has been counted as a timeout. */
    if (inquiry->dismissed || inquiry->suspect->verdict.runaway) return NULL;
    result->dropped = reason_for_dropping(inquiry);
    result->unconfirmed = !stop_requested();
    return NULL;
}

bool inquiry_run(Suspect *suspect, Shared *shared, Trial *trial, Breeder *breeder,
                 InquiryResult *result, GError **error) {
    Ledger *ledger = shared->ledger;
    g_autoptr(Trial) own = NULL;
    if (suspect->implementations != trial_implementations(trial))
        trial = own = trial_vary(trial, suspect->implementations);
    Inquiry inquiry = {suspect, ledger, breeder, .rendered = case_blank(), .shrunk = case_blank()};
    hold_init(&inquiry.hold, trial, &suspect->test, &suspect->verdict, 1);
    inquiry.heeds_time = !shared->options->cases;
    inquiry.hold.closing = &shared->closing;

    *result = (InquiryResult){0};
    Finding *finding = conclude(&inquiry, result);
    Fingerprint fingerprint = steering_fingerprint(breeder_steering(breeder), &inquiry.tree);
    result->is_new = ledger_close(ledger, suspect, finding, fingerprint);
    if (result->is_new) steering_credit(breeder_steering(breeder), &suspect->tree);
    result->runs = inquiry.hold.runs;
    result->cost = inquiry.hold.spent;
    result->cpu_time = inquiry.hold.cpu_time;
    if (case_runs_alone(&suspect->test)) trial_restart(trial, suspect->verdict.sides);

    if (inquiry.error) g_propagate_error(error, inquiry.error);
    bool succeeded = !inquiry.error && hold_succeeded(&inquiry.hold, error);
    hold_clear(&inquiry.hold);
    case_clear(&inquiry.rendered);
    case_clear(&inquiry.shrunk);
    tree_clear(&inquiry.tree);
    return succeeded;
}
