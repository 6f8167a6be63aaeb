#include "campaign/feedback.h"

#include <math.h>

#include "base/stop.h"

enum { LITTER = 10, WHOLE_LITTER = 4, TRIM_RUNS_MAX = 48, HANG_COST = 200 };

void feedback_init(Feedback *feedback, Shared *shared, Scheduler *scheduler, const Budget *budget,
                   Progress *progress, Rng rng) {
    *feedback = (Feedback){shared,
                           scheduler,
                           budget,
                           progress,
                           rng,
                           g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           .test = case_blank(),
                           .derivation.origin = ORIGIN_TRIM,
                           .verdict = verdict_blank(),
                           .kept = verdict_blank()};
}

void feedback_clear(Feedback *feedback) {
    g_array_unref(feedback->novel);
    parent_clear(&feedback->parent);
    case_clear(&feedback->test);
    derivation_clear(&feedback->derivation);
    verdict_clear(&feedback->verdict);
    verdict_clear(&feedback->kept);
}

/* In average cases. A run with --cases keeps no time, and features that are no edges do not grow
 * with it. There only a case that was killed in vain costs more. */
static float cost_of(const Feedback *feedback, const Verdict *verdict) {
    double mean_time = budget_mean_time(feedback->budget);
    bool is_blind = !verdict->features->len && !corpus_features(feedback->shared->corpus);
    if (mean_time && (trial_edge_count(feedback->trial) || is_blind))
        return (float)((double)verdict->cpu_time / mean_time);
    bool was_killed = verdict->kind == VERDICT_HANG || verdict->kind == VERDICT_MEMORY;
    return was_killed && (verdict->runaway || !verdict_is_finding(verdict)) ? HANG_COST : 1;
}

/* Mutants of a case that kills its target would mostly do the same. */
static bool is_sound(const Verdict *verdict) {
    return verdict->kind != VERDICT_CRASH && verdict->kind != VERDICT_HANG &&
           verdict->kind != VERDICT_MEMORY;
}

/* How many features it was first to reach. An unsound case leaves them to one that can be kept. */
static unsigned observe(Feedback *feedback, const Verdict *verdict) {
    if (!is_sound(verdict)) return 0;
    corpus_observe(feedback->shared->corpus, verdict->features, feedback->novel);
    return feedback->novel->len;
}

static void store(Feedback *feedback, CorpusChange change) {
    g_async_queue_push(feedback->shared->corpus_changes, g_memdup2(&change, sizeof change));
}

static void store_case(Feedback *feedback, const Case *test, bool is_own) {
    GBytes *text = g_bytes_new(test->text->str, test->text->len);
    store(feedback, (CorpusChange){tree_pack(test->tree), text, .is_own = is_own});
}

static bool learn(Feedback *feedback, const Case *test, const Derivation *derivation,
                  const Verdict *verdict) {
    unsigned novelty = observe(feedback, verdict);
    if (feedback->shared->options->no_feedback) return false;
    float cost = cost_of(feedback, verdict);
    /* Features that are no edges are too unlike for their number to say much. */
    bool has_edges = trial_edge_count(feedback->trial) > 0;
    scheduler_learn(feedback->scheduler, derivation, cost, has_edges ? novelty : novelty > 0);
    if (verdict->features->len || derivation->origin != ORIGIN_FRESH)
        progress_count_origin(feedback->progress, derivation->origin, verdict, novelty);
    if (!novelty) return false;
    corpus_add(feedback->shared->corpus, test->tree, feedback->novel,
               (Pedigree){cost, derivation->generation});
    store_case(feedback, test, true);
    return true;
}

bool feedback_review(Feedback *feedback, Trial *trial, const Case *test,
                     const Derivation *derivation, const Verdict *verdict) {
    feedback->trial = trial;
    return learn(feedback, test, derivation, verdict);
}

static Rendering render(void *context, const Tree *source, Tree *record) {
    Feedback *feedback = context;
    Rendering rendering = scheduler_replay(feedback->scheduler, source, &feedback->test, record);
    feedback->test.tree = record;
    return rendering;
}

static bool reaches(const Verdict *verdict, uint32_t feature) {
    for (guint i = 0; i < verdict->features->len; i++)
        if (g_array_index(verdict->features, uint32_t, i) == feature) return true;
    return false;
}

/* If the target cannot start, the next batch will say so. */
static Interest keeps_feature(void *context) {
    Feedback *feedback = context;
    Verdict *verdict = &feedback->verdict;
    if (!feedback->runs_left || feedback->shared->closing || stop_requested() ||
        !trial_run(feedback->trial, &feedback->test, EXEC_PERSISTENT, feedback->sides, verdict,
                   NULL))
        return INTEREST_GIVE_UP;
    feedback->runs_left--;
    feedback->progress->reruns++;
    progress_count_time(feedback->progress, verdict);
    learn(feedback, &feedback->test, &feedback->derivation, verdict);
    if (!is_sound(verdict) || !reaches(verdict, feedback->parent.feature)) return INTEREST_NO;
    verdict_copy(&feedback->kept, verdict);
    return INTEREST_YES;
}

/* Leaves only what the parent's feature needs, so that mutations fall on that. False if the feature
 * does not repeat. */
static bool trim(Feedback *feedback) {
    Corpus *corpus = feedback->shared->corpus;
    Parent *parent = &feedback->parent;
    feedback->runs_left = TRIM_RUNS_MAX;
    feedback->sides = 0;
    feedback->derivation.generation = parent->pedigree.generation;
    render(feedback, &parent->tree, &feedback->derivation.tree);
    Interest interest = keeps_feature(feedback);
    if (interest != INTEREST_GIVE_UP) corpus_confirm(corpus, parent, feedback->verdict.features);
    if (interest != INTEREST_YES) return false;
    feedback->sides = feedback->verdict.feature_sides;
    tree_shrink(&parent->tree, &(Shrinker){render, keeps_feature, feedback, SHRINK_NODES});
    parent->pedigree.cost = cost_of(feedback, &feedback->kept);
    corpus_hand_over(corpus, parent, feedback->kept.features);
    return true;
}

/* On a slow target a trimmed case costs hardly less, and trimming would take half of the time. */
static Breeding breeding_of(const Feedback *feedback) {
    if (!trial_edge_count(feedback->trial)) return BREED_FOR_FEATURE;
    return budget_is_slow(feedback->budget) ? BREED_WHOLE : BREED_FOR_EDGE;
}

/* A parent has several mutants, unless it is slow, since fetching it takes a lock and a read. */
static bool has_parent(Feedback *feedback) {
    if (feedback->litter_left > 0) return true;
    Parent *parent = &feedback->parent;
    Breeding breeding = breeding_of(feedback);
    if (!corpus_pick(feedback->shared->corpus, breeding, &feedback->rng, parent)) return false;
    if (breeding == BREED_FOR_EDGE && !parent->is_trimmed && !trim(feedback)) return false;
    float litter = breeding == BREED_WHOLE ? WHOLE_LITTER : LITTER;
    feedback->litter_left = (int)ceilf(litter / MAX(parent->pedigree.cost, 1));
    return true;
}

bool feedback_next(Feedback *feedback, Trial *trial, Case *test, Derivation *derivation) {
    feedback->trial = trial;
    if (!corpus_size(feedback->shared->corpus) || !scheduler_prefers_mutant(feedback->scheduler) ||
        !has_parent(feedback))
        return false;
    const Parent *parent = &feedback->parent;
    bool is_made =
        scheduler_mutate(feedback->scheduler, &parent->tree, &parent->donor, test, derivation);
    feedback->litter_left -=
        is_made ? (int)mutator_at(derivation->origin - ORIGIN_MUTANT)->effort : 1;
    derivation->generation += parent->pedigree.generation;
    return is_made;
}

/* After a change of the grammar, a tree gives another text, which takes the old one's place. */
void feedback_readmit(Feedback *feedback, const Case *test, Provenance provenance,
                      const Verdict *verdict) {
    bool is_novel = observe(feedback, verdict);
    bool is_stored = provenance.digest == store_corpus_digest(test->text->str, test->text->len);
    if (is_novel) corpus_add(feedback->shared->corpus, test->tree, feedback->novel, (Pedigree){1});
    bool is_measured = is_sound(verdict) && verdict->features->len && !provenance.is_partial;
    if (provenance.digest && is_measured && !(is_novel && is_stored))
        store(feedback, (CorpusChange){.pruned = provenance.digest});
    if (is_novel && !is_stored) store_case(feedback, test, false);
}
