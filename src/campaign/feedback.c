#include "campaign/feedback.h"

#include "base/stop.h"

enum {
    TRIM_RUNS_MAX = 12, /* for one case */
    CASES_A_RERUN = 24, /* on a large target most early cases are novel, and not worth a rerun */
    HANG_COST = 200,
};

void feedback_init(Feedback *feedback, Shared *shared, Scheduler *scheduler) {
    *feedback = (Feedback){shared, scheduler, g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           .test = case_blank(), .verdict = verdict_blank()};
}

void feedback_clear(Feedback *feedback) {
    g_array_unref(feedback->novel);
    case_clear(&feedback->test);
    verdict_clear(&feedback->verdict);
}

/* Time decides only where edges or nothing is the guide, and the run need not be repeatable. */
static float cost_of(const Feedback *feedback, const Verdict *verdict) {
    if (feedback->mean_time) return verdict->cpu_time / feedback->mean_time;
    bool was_killed = verdict->kind == VERDICT_HANG || verdict->kind == VERDICT_MEMORY;
    return was_killed && (verdict->runaway || !verdict_is_finding(verdict)) ? HANG_COST : 1;
}

/* Mutants of a case that kills its target would mostly do the same. */
static bool is_sound(const Verdict *verdict) {
    return verdict->kind != VERDICT_CRASH && verdict->kind != VERDICT_HANG &&
           verdict->kind != VERDICT_MEMORY;
}

static bool reaches(const Verdict *verdict, uint32_t feature) {
    for (guint i = 0; i < verdict->features->len; i++)
        if (g_array_index(verdict->features, uint32_t, i) == feature) return true;
    return false;
}

/* On the side that gave the coverage alone. If it cannot start, the next batch will say so. */
static bool rerun(Feedback *feedback, const Case *test) {
    feedback->reruns++;
    feedback->all_reruns++;
    return trial_run(feedback->trial, test, EXEC_PERSISTENT, feedback->sides, &feedback->verdict,
                     NULL) &&
           is_sound(&feedback->verdict);
}

/* An edge that does not repeat stays marked as reached, but earns no place in the corpus. */
static void set_aside_unstable(Feedback *feedback, const Case *test) {
    bool ran = rerun(feedback, test);
    for (guint i = feedback->novel->len; i-- > 0;)
        if (!ran || !reaches(&feedback->verdict, g_array_index(feedback->novel, uint32_t, i)))
            g_array_remove_index_fast(feedback->novel, i);
}

static Rendering render(void *context, const Tree *source, Tree *record) {
    Feedback *feedback = context;
    Rendering rendering = scheduler_replay(feedback->scheduler, source, &feedback->test, record);
    feedback->test.tree = record;
    return rendering;
}

static Interest keeps_novelty(void *context) {
    Feedback *feedback = context;
    if (!feedback->runs_left || stop_requested()) return INTEREST_GIVE_UP;
    feedback->runs_left--;
    if (!rerun(feedback, &feedback->test)) return INTEREST_NO;
    for (guint i = 0; i < feedback->novel->len; i++)
        if (!reaches(&feedback->verdict, g_array_index(feedback->novel, uint32_t, i)))
            return INTEREST_NO;
    return INTEREST_YES;
}

/* Returns the case that the tree now stands for. */
static const Case *trim(Feedback *feedback, Tree *tree) {
    feedback->runs_left = TRIM_RUNS_MAX;
    tree_shrink(tree, &(Shrinker){render, keeps_novelty, feedback, .only_deletes = true});
    g_auto(Tree) record = {0};
    scheduler_replay(feedback->scheduler, tree, &feedback->test, &record);
    return &feedback->test;
}

static void keep(Feedback *feedback, const Case *test, const Tree *tree, float cost) {
    corpus_add(feedback->shared->corpus, tree, feedback->novel, cost);
    Discovery discovery = {tree_pack(tree), g_bytes_new(test->text->str, test->text->len)};
    g_async_queue_push(feedback->shared->discoveries, g_memdup2(&discovery, sizeof discovery));
}

bool feedback_review(Feedback *feedback, Trial *trial, const Case *test, Derivation *derivation,
                     const Verdict *verdict) {
    bool has_edges = trial_edge_count(trial) > 0;
    feedback->trial = trial;
    feedback->cases++;
    corpus_observe(feedback->shared->corpus, verdict->features, feedback->novel);
    bool is_blind = !corpus_features(feedback->shared->corpus);
    if ((has_edges || is_blind) && !feedback->shared->options->cases)
        feedback->mean_time +=
            (verdict->cpu_time - feedback->mean_time) / MIN(feedback->cases, 1000);

    if (feedback->shared->options->no_feedback) return false;
    feedback->sides = verdict->feature_sides;
    bool reruns = has_edges && feedback->all_reruns * CASES_A_RERUN <= feedback->cases;
    if (reruns && feedback->novel->len && is_sound(verdict)) set_aside_unstable(feedback, test);
    bool novel = feedback->novel->len && is_sound(verdict);
    if (novel && reruns) test = trim(feedback, &derivation->tree);
    scheduler_learn(feedback->scheduler, derivation, cost_of(feedback, verdict),
                    novel && has_edges ? feedback->novel->len : novel);
    if (novel) keep(feedback, test, &derivation->tree, cost_of(feedback, verdict));
    return novel;
}

void feedback_readmit(Feedback *feedback, const Tree *tree, const Verdict *verdict) {
    corpus_observe(feedback->shared->corpus, verdict->features, feedback->novel);
    if (feedback->novel->len) corpus_add(feedback->shared->corpus, tree, feedback->novel, 1);
}
