/* From outcomes to a verdict. Crashes are judged here, and all else by the language. */
#include "trial/court.h"

#include "base/stop.h"

void crash_key(const Crash *crash, const Implementation *implementation, GString *key) {
    g_string_assign(key, crash->signature);
    if (!crash->vague) return;
    g_autofree char *program = g_path_get_basename(implementation->launcher[0]);
    g_string_append_printf(key, " in %s", program);
}

/* An abort for want of memory is no crash, and is marked as what it is. */
static bool crashed(const Implementation *implementation, Outcome *outcome, Verdict *verdict) {
    if (outcome->end != END_DIED && !outcome->log->len) return false;
    g_auto(Crash) crash = {0};
    crash_read(&crash, outcome, implementation->profile);
    if (crash.kind == CRASH_RESOURCE) outcome->end = END_OUT_OF_MEMORY;
    if (crash.kind != CRASH_FAULT) return false;
    verdict->kind = VERDICT_CRASH;
    crash_key(&crash, implementation, verdict->key);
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
        if (crashed(trial_side(trial, side), outcome, verdict)) {
            verdict->sides = 1U << side;
            verdict->earlier = outcome->earlier;
            return;
        }
        note_outcome(outcome, side, verdict);
    }
    if (!first || (incomplete && stop_overdue())) {
        verdict->kind = VERDICT_INCONCLUSIVE;
        g_string_assign(verdict->detail, "it was not run to the end");
        return;
    }
    Hearing hearing = trial_hearing(trial, cases, index);
    trial->panel->language->compare(trial->panel, &hearing, verdict);
}
