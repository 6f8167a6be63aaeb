/* From outcomes to a verdict. Crashes are judged here, and all else by the language. */
#include "trial/internal.h"

#include "base/stop.h"

void crash_key(const Crash *crash, const Implementation *implementation, GString *key) {
    g_string_assign(key, crash->signature);
    if (crash->vague && implementation->profile)
        g_string_append_printf(key, " in %s", implementation->profile->name);
}

/* An abort for want of memory is no crash, and is marked as what it is. */
static bool crashed(const Trial *trial, size_t side, Outcome *outcome, Verdict *verdict) {
    if (outcome->end != END_DIED && !outcome->log->len) return false;
    const Implementation *implementation = trial_side(trial, side);
    g_auto(Crash) crash = {0};
    crash_read(&crash, outcome, implementation->profile);
    if (crash.kind == CRASH_RESOURCE) outcome->end = END_OUT_OF_MEMORY;
    if (crash.kind != CRASH_FAULT) return false;
    verdict->kind = VERDICT_CRASH;
    crash_key(&crash, implementation, verdict->key);
    verdict->sides = 1U << side;
    g_string_assign(verdict->detail, crash.facts.what);
    verdict->earlier = outcome->earlier;
    verdict->leaks = crash_is_leak(&crash);
    verdict->at_exit = outcome->at_exit || (outcome->earlier && verdict->leaks);
    return true;
}

static void note_outcome(const Outcome *outcome, size_t side, Verdict *verdict) {
    if (outcome->edges->len && !verdict->features->len) {
        g_array_append_vals(verdict->features, outcome->edges->data, outcome->edges->len);
        verdict->feature_sides = 1U << side;
    }
    if (outcome->end == END_OUT_OF_MEMORY) verdict->kind = VERDICT_MEMORY;
    if (outcome->end == END_HUNG && verdict->kind == VERDICT_OK) verdict->kind = VERDICT_HANG;
}

void trial_judge(Trial *trial, const Case *cases, size_t index, Verdict *verdict) {
    verdict_reset(verdict);
    Outcome *outcomes = trial->outcomes + index * trial->sides, *first = NULL;
    bool incomplete = false;
    for (size_t side = 0; side < trial->sides; side++) {
        Outcome *outcome = &outcomes[side];
        if (outcome->end == END_SKIPPED) {
            incomplete = true;
            continue;
        }
        if (!first) {
            first = outcome;
            verdict->compiled = outcome->end != END_SYNTAX_ERROR;
            verdict->clean = outcome->end == END_CLEAN;
        }
        verdict->microseconds += outcome->microseconds;
        verdict->cpu_time += outcome->cpu_time;
        if (crashed(trial, side, outcome, verdict)) return;
        note_outcome(outcome, side, verdict);
    }
    if (!first || (incomplete && stop_overdue())) {
        verdict_give_up(verdict, stop_overdue() ? "it was not run to the end"
                                                : "no target can run such a file");
        return;
    }
    Results results = trial_results(trial, cases, index);
    const Language *language = trial->panel->language;
    language->compare(trial->panel, &results, verdict);
    if (results.fresh && language->verify) language->verify(trial->panel, &results, verdict);
}

static void tell_observer(Trial *trial, const Case *cases, size_t index, const Verdict *verdict) {
    const TrialObserver *observer = &trial->observer;
    if (observer->found && verdict_is_finding(verdict))
        observer->found(observer->context, trial, cases, index, verdict);
}

bool trial_tell(Trial *trial, const Execution *execution, size_t index, Verdict *verdict,
                GError **error) {
    if (!verdict_is_finding(verdict))
        return trial_check_concern(trial, execution, index, verdict, error);
    g_auto(Verdict) first = verdict_blank(), other = verdict_blank();
    verdict_copy(&first, verdict);
    if (!trial_check_concern(trial, execution, index, verdict, error)) return false;
    tell_observer(trial, execution->cases, index, verdict);
    if (first.kind != VERDICT_CRASH) return true;
    for (size_t side = g_bit_nth_lsf(first.sides, -1) + 1; side < trial->sides; side++) {
        verdict_reset(&other);
        if (!crashed(trial, side, &trial->outcomes[index * trial->sides + side], &other) ||
            (verdict_is_like(&other, &first) &&
             g_str_equal(crashed_program(trial, &other), crashed_program(trial, &first))))
            continue;
        if (!trial_check_concern(trial, execution, index, &other, error)) return false;
        tell_observer(trial, execution->cases, index, &other);
        if (verdict->set_aside && !other.set_aside) verdict_copy(verdict, &other);
    }
    return true;
}
