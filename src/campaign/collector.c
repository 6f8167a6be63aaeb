#include "campaign/collector.h"

/* A reduction's candidates may do whatever is allowed to differ, or to go on for ever, and have
 * little time. So of what they show, only another crash means anything. Until the failure has
 * repeated, that may be the same crash under a key that changes on every run, and taking each would
 * never end. */
static bool counts(Collector *collector, const Verdict *verdict) {
    if (!collector->examined) return true;
    if (verdict_is_like(verdict, &collector->examined->verdict)) {
        collector->has_repeated = true;
        return false;
    }
    if (verdict->kind != VERDICT_CRASH || verdict->left) return false;
    return collector->has_repeated ||
           (!collector->examined->is_incidental && !collector->strangers++);
}

void collector_examine(Collector *collector, const Failure *failure) {
    *collector = (Collector){collector->buckets, collector->steering, failure};
}

static void take_finding(void *context, Trial *trial, const Case *cases, size_t index,
                         const Verdict *verdict) {
    Collector *collector = context;
    const Case *test = &cases[index];
    const Tree *tree = test->tree ? test->tree : &(const Tree){0};
    if (!counts(collector, verdict)) return;
    Notice notice = buckets_note(collector->buckets, test, tree, verdict);
    bool familiar = notice.resembles.slots[0];
    if (familiar && !collector->examined) steering_avoid(collector->steering, notice.resembles);
    if (!notice.wanted) return;

    Failure *failure = failure_new(test, verdict, trial_implementations(trial));
    if (test->tree) tree_copy(&failure->tree, test->tree);
    failure->familiar = familiar;
    failure->is_incidental = collector->examined != NULL;
    if (verdict->kind == VERDICT_CRASH && !verdict->left) {
        failure->as_found = trial_finding_in_batch(trial, cases, index, verdict);
        failure->history = trial_history(trial, index, verdict);
    }
    buckets_offer(collector->buckets, failure);
}

TrialObserver collector_observer(Collector *collector) {
    return (TrialObserver){take_finding, collector, .wants_history = true};
}
