/* Most suspects turn out to be known causes, so the quick persistent channel is tried first, and
 * fresh processes are spent only on what is new. When the two channels disagree, the whole
 * reduction is done in fresh processes. */
#include "campaign/inquiry.h"

#include "base/stop.h"
#include "campaign/hold.h"
#include "reduce/reduce.h"

enum { BUDGET = 4000, FIRST_HISTORY = 2, HISTORY_GROWTH = 8 };

typedef struct {
    Suspect *suspect;
    Ledger *ledger;
    Breeder *breeder;
    Hold hold;
    Tree tree;
    Case rendered;
    Case shrunk; /* before its text was cut */
    bool finished, dismissed;
    bool stalled; /* the case stopped showing where it was being reduced, so every cut failed */
    GError *error;
} Inquiry;

static Rendering render(void *context, const Tree *source, Tree *record) {
    Inquiry *inquiry = context;
    return breeder_replay(inquiry->breeder, source, &inquiry->rendered, record);
}

static Interest test_rendered(void *context) {
    Inquiry *inquiry = context;
    return hold_offer_generated(&inquiry->hold, &inquiry->rendered);
}

static void shrink_tree(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    hold->budget = hold->spent + BUDGET;
    if (inquiry->tree.count)
        tree_shrink(&inquiry->tree, &(Shrinker){render, test_rendered, inquiry});
    case_copy(&inquiry->shrunk, &hold->test);
}

static void reduce_text_and_settings(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    hold->budget = hold->spent + BUDGET;
    hold_drop_settings(hold);
    Reducer reducer = {.syntax = trial_panel(hold->trial)->language->syntax,
                       .quick = true,
                       .test = hold_test_text,
                       .context = hold};
    g_autoptr(GString) text = g_string_new_len(hold->test.text->str, hold->test.text->len);
    inquiry->finished = reduce_text(&reducer, text) || !stop_requested();
    g_string_append_len(g_string_truncate(hold->test.text, 0), text->str, text->len);
    hold_drop_settings(hold);
    hold->budget = 0;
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
    if (!trial_reproduce(trial, &hold->test, &hold->verdict, &verdict, &rate, &inquiry->error))
        return NULL;
    hold->runs += rate.runs;
    return verdict_is_finding(&verdict) ? trial_finding(trial, &hold->test, &verdict, rate) : NULL;
}

static Finding *reduce_and_name(Inquiry *inquiry) {
    reduce_text_and_settings(inquiry);
    g_autoptr(GPtrArray) fewer_flags = hold_drop_flags(&inquiry->hold);
    if (fewer_flags) {
        g_autoptr(Trial) trial = trial_new(trial_panel(inquiry->hold.trial), fewer_flags);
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

/* If the case fails after a stretch of what ran before it, the two together become the case. */
static bool shows_after_history(Inquiry *inquiry) {
    const GPtrArray *history = inquiry->suspect->history;
    const Panel *panel = trial_panel(inquiry->hold.trial);
    for (guint count = FIRST_HISTORY; history && !stop_requested(); count *= HISTORY_GROWTH) {
        count = MIN(count, history->len);
        const Case *const *latest = (const Case *const *)history->pdata + history->len - count;
        case_reset(&inquiry->hold.test);
        panel->language->join(panel, latest, count, &inquiry->hold.test);
        if (hold_in_fresh(&inquiry->hold)) {
            case_copy(&inquiry->suspect->test, &inquiry->hold.test);
            inquiry->tree.count = 0;
            return true;
        }
        if (count == history->len) break;
    }
    return false;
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

static Finding *examine(Inquiry *inquiry) {
    Hold *hold = &inquiry->hold;
    g_autoptr(Finding) quick = NULL;
    start_over(inquiry);
    if (inquiry->suspect->is_sample) {
        inquiry->finished = inquiry->dismissed = true;
        inquiry->tree.count = 0;
        return hold_in_persistent(hold) ? recognise(inquiry, hold->trial) : NULL;
    }
    if (hold->verdict.kind != VERDICT_HANG && hold_in_persistent(hold)) {
        shrink_tree(inquiry);
        inquiry->dismissed = ledger_dismiss(inquiry->ledger, inquiry->suspect, &inquiry->tree);
        if (inquiry->dismissed) return NULL;
        quick = reduce_and_name(inquiry);
        if (inquiry->error || stop_requested() || (quick && !quick->flaky && !inquiry->stalled))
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

static Finding *conclude(Inquiry *inquiry, InquiryResult *result) {
    Finding *finding = examine(inquiry);
    if (finding) {
        finding->unfinished = !inquiry->finished || stop_overdue(); /* as was its naming, then */
        set_original(finding, inquiry->suspect);
        return finding;
    }
    /* A crash that will not repeat did happen all the same. */
    inquiry->tree.count = 0;
    finding = g_steal_pointer(&inquiry->suspect->as_found);
    if (finding) finding->unfinished = stop_requested();
    result->unconfirmed = !finding && !inquiry->dismissed && !stop_requested();
    return finding;
}

bool inquiry_run(Suspect *suspect, Ledger *ledger, Trial *trial, Breeder *breeder,
                 InquiryResult *result, GError **error) {
    g_autoptr(Trial) own = NULL;
    if (suspect->implementations != trial_implementations(trial))
        trial = own = trial_new(trial_panel(trial), suspect->implementations);
    Inquiry inquiry = {suspect, ledger, breeder, .rendered = case_blank(), .shrunk = case_blank()};
    hold_init(&inquiry.hold, trial, &suspect->test, &suspect->verdict, 1);

    *result = (InquiryResult){0};
    Finding *finding = conclude(&inquiry, result);
    Fingerprint fingerprint = steering_fingerprint(breeder_steering(breeder), &inquiry.tree);
    result->is_new = ledger_close(ledger, suspect, finding, fingerprint);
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
