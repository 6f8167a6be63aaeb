/* Most failures turn out to be known bugs, so the quick persistent channel is tried first, and
 * fresh processes are spent only on what is new. When the two channels disagree, as when a loop
 * was cut to the last turn that a warm process needs, the reduction is redone in fresh ones. */
#include "triage/repro.h"

#include "base/machine.h"
#include "base/stop.h"
#include "base/text.h"
#include "triage/earlier.h"

/* For each stage of a reduction. A crash is named by its stack however large its case, so on a slow
 * target its last few cuts are not worth minutes. */
enum { BUDGET = 4000, CRASH_BUDGET_TIME = 10 * G_USEC_PER_SEC };

enum { VARIANTS = 32 };

void repro_init(Repro *repro, Failure *failure, Trial *trial, unsigned lanes) {
    *repro = (Repro){failure, .shrunk = case_blank()};
    oracle_init(&repro->oracle, trial, &failure->test, &failure->verdict, lanes);
}

void repro_clear(Repro *repro) {
    oracle_clear(&repro->oracle);
    case_clear(&repro->shrunk);
    g_clear_pointer(&repro->normal, normal_form_free);
}

static const Language *language_of(const Repro *repro) {
    return trial_panel(repro->oracle.trial)->language;
}

static void start_stage(Repro *repro) {
    Oracle *oracle = &repro->oracle;
    oracle->budget = repro->hooks.reduce ? 0 : oracle->spent + BUDGET;
    bool is_timed =
        repro->heeds_time && oracle->verdict.kind != VERDICT_MISMATCH && !oracle->verdict.runaway;
    oracle->cpu_limit = is_timed ? oracle->cpu_time + CRASH_BUDGET_TIME : 0;
}

static void end_stage(Repro *repro) {
    repro->oracle.budget = repro->oracle.cpu_limit = 0;
}

static bool shrink(Repro *repro) {
    start_stage(repro);
    repro->dismissed =
        repro->hooks.shrink && !repro->hooks.shrink(repro->hooks.context, &repro->oracle);
    case_copy(&repro->shrunk, &repro->oracle.test);
    return !repro->dismissed;
}

/* The finding that fresh processes show, if it is the one sought. */
static Finding *confirm(Repro *repro, Trial *trial) {
    Oracle *oracle = &repro->oracle;
    g_auto(Verdict) verdict = verdict_blank();
    Reproduction rate;
    if (!oracle_reproduce(oracle, trial, &verdict, &rate)) return NULL;
    g_autoptr(Finding) finding = trial_finding(trial, &oracle->test, &verdict, rate);
    return repro->crash_id && !g_str_equal(finding->id, repro->crash_id)
               ? NULL
               : g_steal_pointer(&finding);
}

static Interest test_text(void *context, unsigned lane, const GString *candidate) {
    Repro *repro = context;
    Oracle *oracle = &repro->oracle;
    Interest interest = oracle_test_text(oracle, lane, candidate);
    if (interest != INTEREST_YES || !repro->careful) return interest;
    GString *best = oracle->test.text;
    oracle->test.text = (GString *)candidate;
    g_autoptr(Finding) finding = confirm(repro, oracle->trial);
    oracle->test.text = best;
    return finding ? INTEREST_YES : INTEREST_NO;
}

static void reduce_text_and_settings(Repro *repro) {
    Oracle *oracle = &repro->oracle;
    const ReproHooks *hooks = &repro->hooks;
    start_stage(repro);
    g_clear_pointer(&repro->normal, normal_form_free);
    /* What one candidate leaves in a shared process could stand in for what the next has lost. */
    if (!hooks->reduce) oracle_drop_settings(oracle, true);
    Reducer reducer = {.syntax = language_of(repro)->syntax,
                       .lanes = repro->careful ? 1 : 1 + oracle->lanes->len,
                       .quick = true,
                       .test = test_text,
                       .context = repro};
    g_autoptr(GString) text = g_string_new_len(oracle->test.text->str, oracle->test.text->len);
    bool reached_the_end =
        hooks->reduce ? hooks->reduce(hooks->context, &reducer, text) : reduce_text(&reducer, text);
    repro->finished = reached_the_end || !oracle_is_closing(oracle);
    text_assign(oracle->test.text, text);
    end_stage(repro);
    if (!hooks->reduce) oracle_drop_settings(oracle, false);
    repro->stalled = oracle_test_text(oracle, 0, text) == INTEREST_NO;
}

/* This thread's, and that of the oracle's targets. */
static gint64 cpu_time_of(const Oracle *oracle) {
    return oracle->cpu_time + machine_thread_time();
}

/* Every candidate that keeps a hang takes its time limit, so that case is taken as it is. */
static void complete_key(Repro *repro, Finding *finding, bool is_confirmed) {
    Oracle *oracle = &repro->oracle;
    const Syntax *syntax = language_of(repro)->syntax;
    if (!generalize_applies(finding, syntax) || repro->hooks.reduce) return;
    gint64 started = cpu_time_of(oracle);
    if (!repro->normal && oracle->verdict.kind != VERDICT_HANG && !oracle->verdict.runaway) {
        start_stage(repro);
        repro->normal = generalize_case(oracle);
        end_stage(repro);
        repro->finished &= !oracle_is_closing(oracle);
    }
    if (repro->normal && is_confirmed) generalize_verify(oracle, repro->normal);
    generalize_finding(finding, syntax, repro->normal ? repro->normal->text : oracle->test.text);
    if (is_confirmed) generalize_find_remedies(oracle, finding);
    repro->identity_time += cpu_time_of(oracle) - started;
}

/* The finding, if the persistent channel names a bug that needs no confirming. */
static Finding *recognize(Repro *repro, Trial *trial) {
    Oracle *oracle = &repro->oracle;
    if (!repro->hooks.is_known || oracle->mode != EXEC_PERSISTENT ||
        oracle->verdict.kind == VERDICT_CRASH)
        return NULL;
    g_auto(Verdict) verdict = verdict_blank();
    if (!oracle_explain(oracle, trial, &verdict)) return NULL;
    g_autoptr(Finding) finding =
        trial_finding(trial, &oracle->test, &verdict, (Reproduction){1, 1});
    complete_key(repro, finding, false);
    return repro->hooks.is_known(repro->hooks.context, finding) ? g_steal_pointer(&finding) : NULL;
}

Finding *repro_recognize(Repro *repro) {
    repro->finished = repro->dismissed = true;
    return oracle_in_persistent(&repro->oracle) ? recognize(repro, repro->oracle.trial) : NULL;
}

static Finding *name_on(Repro *repro, Trial *trial) {
    Finding *finding = recognize(repro, trial);
    if (finding || repro->oracle.error || !(finding = confirm(repro, trial))) return finding;
    complete_key(repro, finding, true);
    return finding;
}

static Finding *reduce_and_name(Repro *repro) {
    reduce_text_and_settings(repro);
    /* Flags are tried in fresh processes, where all tries would fail if the case does. */
    Oracle *oracle = &repro->oracle;
    bool is_crash = oracle->verdict.kind == VERDICT_CRASH && oracle->mode == EXEC_PERSISTENT;
    if (repro->hooks.reduce || (is_crash && !oracle_glimpse(oracle)))
        return name_on(repro, oracle->trial);
    g_autoptr(GPtrArray) fewer_flags = oracle_drop_flags(oracle);
    if (fewer_flags) {
        g_autoptr(Trial) trial = trial_vary(oracle->trial, fewer_flags);
        g_autoptr(Finding) finding = name_on(repro, trial);
        if (oracle->error || (finding && !finding->flaky)) return g_steal_pointer(&finding);
    }
    return name_on(repro, oracle->trial);
}

static void start_over(Repro *repro) {
    case_copy(&repro->oracle.test, &repro->failure->test);
    verdict_copy(&repro->oracle.verdict, &repro->failure->verdict);
}

/* If earlier cases are the cause, or part of it, they become the case. */
static bool shows_after_history(Repro *repro) {
    if (!earlier_cases_show(repro->failure, &repro->oracle) || !oracle_in_fresh(&repro->oracle))
        return false;
    case_copy(&repro->failure->test, &repro->oracle.test);
    repro->failure->tree.count = 0;
    return true;
}

/* A crash may hang on the exact state of the heap, as when the nth allocation is to fail. In a
 * fresh process that is another, and a case that differs a little may meet it there. */
static bool shows_when_varied(Repro *repro) {
    Oracle *oracle = &repro->oracle;
    const ReproHooks *hooks = &repro->hooks;
    if (!hooks->vary || oracle->verdict.kind != VERDICT_CRASH ||
        verdict_needs_proof(&oracle->verdict) || oracle->latest.set_aside)
        return false;
    for (int i = 0; i < VARIANTS && !oracle_is_closing(oracle) && !oracle->error; i++)
        if (hooks->vary(hooks->context, &oracle->test) && oracle_glimpse(oracle) &&
            oracle_in_fresh(oracle)) {
            case_copy(&repro->failure->test, &oracle->test);
            return repro->is_varied = true;
        }
    start_over(repro);
    return false;
}

/* Takes up the shrunk case if that shows in fresh processes, else the failure as it came. */
static bool prepare_in_fresh(Repro *repro) {
    Oracle *oracle = &repro->oracle;
    repro->careful = repro->crash_id;
    if (repro->shrunk.text->len) {
        case_copy(&oracle->test, &repro->shrunk);
        if (oracle_in_fresh(oracle)) return true;
        start_over(repro);
    }
    return (oracle_in_fresh(oracle) || shows_when_varied(repro) || shows_after_history(repro)) &&
           shrink(repro);
}

/* Most cases that meet a limit are only large or long, which one run of a bounded copy shows. */
static bool runs_away_when_bounded(Repro *repro) {
    Oracle *oracle = &repro->oracle;
    g_autoptr(GString) bounded = language_of(repro)->bound(oracle->test.text);
    text_assign(oracle->test.text, bounded);
    bool runs_away = oracle_in_persistent(oracle);
    case_copy(&oracle->test, &repro->failure->test);
    return runs_away;
}

/* On a slow build a mismatch takes a minute to reduce, so the controls see it first. */
static bool is_excused_as_it_is(Oracle *oracle) {
    return oracle->verdict.kind == VERDICT_MISMATCH && trial_panel(oracle->trial)->slowdown > 1 &&
           !oracle_glimpse(oracle) && verdict_is_excused(&oracle->latest);
}

Finding *repro_run(Repro *repro) {
    Oracle *oracle = &repro->oracle;
    const Verdict *verdict = &oracle->verdict;
    g_autoptr(Finding) quick = NULL;
    /* Its proof needs a small case, so it is not looked for in fresh processes until it has one. */
    if (verdict->runaway && !oracle->test.foreign)
        return runs_away_when_bounded(repro) && shrink(repro) ? reduce_and_name(repro) : NULL;
    if ((verdict->left && !oracle_glimpse(oracle)) || is_excused_as_it_is(oracle)) return NULL;
    if ((verdict->kind != VERDICT_HANG || verdict->runaway) && !verdict->at_exit &&
        !repro->failure->is_flaky && oracle_in_persistent(oracle)) {
        if (!shrink(repro)) return NULL;
        quick = reduce_and_name(repro);
        if (oracle->error || stop_requested() ||
            (quick && (oracle_is_closing(oracle) || (!quick->flaky && !repro->stalled))))
            return g_steal_pointer(&quick);
    }
    bool went_too_far = verdict->kind == VERDICT_MISMATCH && oracle->mode == EXEC_PERSISTENT &&
                        repro->shrunk.text->len && !repro->stalled;
    if (!prepare_in_fresh(repro)) return g_steal_pointer(&quick);
    if (went_too_far) oracle_screen(oracle);
    Finding *slow = reduce_and_name(repro);
    return slow ? slow : g_steal_pointer(&quick);
}
