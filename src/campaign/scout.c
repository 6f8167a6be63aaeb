#include "campaign/scout.h"

#include "base/stop.h"

enum {
    TRIM_RUNS_MAX = 12, /* for one case */
    CASES_A_RERUN = 24, /* on a large target most early cases are novel, and not worth a rerun */
    HANG_COST = 200,
};

void scout_init(Scout *scout, Shared *shared, Breeder *breeder) {
    *scout = (Scout){shared, breeder, g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     .test = case_blank(), .verdict = verdict_blank()};
}

void scout_clear(Scout *scout) {
    g_array_unref(scout->novel);
    case_clear(&scout->test);
    verdict_clear(&scout->verdict);
}

/* Time decides only where edges or nothing is the guide, and the run need not be repeatable. */
static float cost_of(const Scout *scout, const Verdict *verdict) {
    if (scout->mean_time) return verdict->cpu_time / scout->mean_time;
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
static bool rerun(Scout *scout, const Case *test) {
    scout->reruns++;
    scout->all_reruns++;
    return trial_run(scout->trial, test, VENUE_PERSISTENT, scout->sides, &scout->verdict, NULL) &&
           is_sound(&scout->verdict);
}

/* An edge that does not repeat stays marked as reached, but earns no place in the corpus. */
static void set_aside_unstable(Scout *scout, const Case *test) {
    bool ran = rerun(scout, test);
    for (guint i = scout->novel->len; i-- > 0;)
        if (!ran || !reaches(&scout->verdict, g_array_index(scout->novel, uint32_t, i)))
            g_array_remove_index_fast(scout->novel, i);
}

static Rendering render(void *context, const Tree *source, Tree *record) {
    Scout *scout = context;
    Rendering rendering = breeder_replay(scout->breeder, source, &scout->test, record);
    scout->test.tree = record;
    return rendering;
}

static Interest keeps_novelty(void *context) {
    Scout *scout = context;
    if (!scout->runs_left || stop_requested()) return INTEREST_GIVE_UP;
    scout->runs_left--;
    if (!rerun(scout, &scout->test)) return INTEREST_NO;
    for (guint i = 0; i < scout->novel->len; i++)
        if (!reaches(&scout->verdict, g_array_index(scout->novel, uint32_t, i))) return INTEREST_NO;
    return INTEREST_YES;
}

/* Returns the case that the tree now stands for. */
static const Case *trim(Scout *scout, Tree *tree) {
    scout->runs_left = TRIM_RUNS_MAX;
    tree_shrink(tree, &(Shrinker){render, keeps_novelty, scout, .only_deletes = true});
    g_auto(Tree) record = {0};
    breeder_replay(scout->breeder, tree, &scout->test, &record);
    return &scout->test;
}

static void keep(Scout *scout, const Case *test, const Tree *tree, float cost) {
    corpus_add(scout->shared->corpus, tree, scout->novel, cost);
    Discovery discovery = {tree_pack(tree), g_bytes_new(test->text->str, test->text->len)};
    g_async_queue_push(scout->shared->discoveries, g_memdup2(&discovery, sizeof discovery));
}

bool scout_review(Scout *scout, Trial *trial, const Case *test, Specimen *specimen,
                  const Verdict *verdict) {
    bool has_edges = trial_edge_count(trial) > 0;
    scout->trial = trial;
    scout->cases++;
    corpus_observe(scout->shared->corpus, verdict->features, scout->novel);
    bool is_blind = !corpus_features(scout->shared->corpus);
    if ((has_edges || is_blind) && !scout->shared->options->cases)
        scout->mean_time += (verdict->cpu_time - scout->mean_time) / MIN(scout->cases, 1000);

    if (scout->shared->options->no_feedback) return false;
    scout->sides = verdict->feature_sides;
    bool reruns = has_edges && scout->all_reruns * CASES_A_RERUN <= scout->cases;
    if (reruns && scout->novel->len && is_sound(verdict)) set_aside_unstable(scout, test);
    bool novel = scout->novel->len && is_sound(verdict);
    if (novel && reruns) test = trim(scout, &specimen->tree);
    breeder_learn(scout->breeder, specimen, cost_of(scout, verdict),
                  novel && has_edges ? scout->novel->len : novel);
    if (novel) keep(scout, test, &specimen->tree, cost_of(scout, verdict));
    return novel;
}

void scout_readmit(Scout *scout, const Tree *tree, const Verdict *verdict) {
    corpus_observe(scout->shared->corpus, verdict->features, scout->novel);
    if (scout->novel->len) corpus_add(scout->shared->corpus, tree, scout->novel, 1);
}
