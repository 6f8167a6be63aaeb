#include "campaign/triage.h"

/* A reduction's candidates may do whatever is allowed to differ, or to go on for ever, and have
 * little time. So of what they show, only another crash means anything. Until the suspect has
 * repeated, that may be the same crash under a key that changes on every run, and taking each would
 * never end. */
static bool counts(Triage *triage, const Verdict *verdict) {
    if (!triage->examined) return true;
    if (verdict_is_like(verdict, &triage->examined->verdict)) {
        triage->has_repeated = true;
        return false;
    }
    if (verdict->kind != VERDICT_CRASH || verdict->left) return false;
    return triage->has_repeated || (!triage->examined->is_incidental && !triage->strangers++);
}

void triage_examine(Triage *triage, const Suspect *suspect) {
    *triage = (Triage){triage->ledger, triage->steering, suspect};
}

static void take_finding(void *context, Trial *trial, const Case *cases, size_t index,
                         const Verdict *verdict) {
    Triage *triage = context;
    const Case *test = &cases[index];
    const Tree *tree = test->tree ? test->tree : &(const Tree){0};
    if (!counts(triage, verdict)) return;
    Notice notice = ledger_note(triage->ledger, test, tree, verdict);
    bool familiar = notice.resembles.slots[0];
    if (familiar && !triage->examined) steering_avoid(triage->steering, notice.resembles);
    if (!notice.wanted) return;

    Suspect *suspect = suspect_new(test, verdict, trial_implementations(trial));
    if (test->tree) tree_copy(&suspect->tree, test->tree);
    suspect->familiar = familiar;
    suspect->is_incidental = triage->examined != NULL;
    if (verdict->kind == VERDICT_CRASH && !verdict->left) {
        suspect->as_found = trial_finding_in_batch(trial, cases, index, verdict);
        suspect->history = trial_history(trial, index, verdict);
    }
    ledger_offer(triage->ledger, suspect);
}

TrialObserver triage_observer(Triage *triage) {
    return (TrialObserver){take_finding, triage, .wants_history = true};
}
