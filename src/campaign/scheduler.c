#include "campaign/scheduler.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "choice/mutate.h"

enum {
    SWARM_CASES = 64,
    RECENT_CASES = 1 << 16,
    REPEATS_MAX = 8,
    MEMORY_REWARDS = 200,
    SATURATED_RARITY = 20, /* fresh cases pay as long as one in so many is novel */
    LITTER = 4
};

typedef struct {
    float spent, rewards; /* cases, and those of them that were novel */
    float gains;          /* the same, with each weighed by how novel it was */
} Yield;

struct Scheduler {
    const Panel *panel;
    Corpus *corpus;
    Choices *choices;
    Rng rng;
    guint64 made;
    Tree parent, donor, mutant;
    unsigned litter_left; /* mutants still to come from this parent */
    Yield yields[ORIGINS];
    uint32_t recent[RECENT_CASES]; /* hashes */
};

void derivation_clear(Derivation *derivation) {
    tree_clear(&derivation->tree);
}

Scheduler *scheduler_new(const Panel *panel, Corpus *corpus, Rng rng) {
    Scheduler *scheduler = g_new0(Scheduler, 1);
    scheduler->panel = panel;
    scheduler->corpus = corpus;
    scheduler->choices = choices_new(rng_new(rng_next(&rng), 0));
    scheduler->rng = rng;
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    choices_free(scheduler->choices);
    tree_clear(&scheduler->parent);
    tree_clear(&scheduler->donor);
    tree_clear(&scheduler->mutant);
    g_free(scheduler);
}

Steering *scheduler_steering(Scheduler *scheduler) {
    return choices_steering(scheduler->choices);
}

static Rendering generate(Scheduler *scheduler, Case *test) {
    case_reset(test);
    scheduler->panel->language->generate(scheduler->panel, scheduler->choices, test);
    choices_end(scheduler->choices);
    size_t size = test->text->len; /* the settings are measured behind the text, to save a buffer */
    case_settings_append(&test->settings, test->text);
    Rendering rendering = {test->text->len, XXH3_64bits(test->text->str, test->text->len)};
    g_string_truncate(test->text, size);
    return rendering;
}

Rendering scheduler_replay(Scheduler *scheduler, const Tree *source, Case *test, Tree *record) {
    choices_begin(scheduler->choices, source, record);
    return generate(scheduler, test);
}

/* Each origin gets cases in proportion to its recent yield, and neither is starved. */
static bool prefers_mutant(Scheduler *scheduler) {
    float rates[ORIGINS];
    for (Origin origin = 0; origin < ORIGINS; origin++)
        rates[origin] =
            (scheduler->yields[origin].gains + 1) / (scheduler->yields[origin].spent + 1);
    float share = rates[ORIGIN_MUTANT] / (rates[ORIGIN_MUTANT] + rates[ORIGIN_FRESH]);
    float most = scheduler->panel->language->mutants_most;
    /* A mutant repeats most of its parent, so while fresh cases still pay it adds little variety.
     */
    const Yield *fresh = &scheduler->yields[ORIGIN_FRESH];
    if (fresh->rewards * SATURATED_RARITY > fresh->spent) share = 0;
    return rng_below(&scheduler->rng, 1000) < 1000 * CLAMP(share, 0.15F, most ? most : 0.85F);
}

/* A parent has several mutants, since fetching it takes a lock and a read. */
static bool has_parent(Scheduler *scheduler) {
    if (!scheduler->litter_left &&
        corpus_pick(scheduler->corpus, &scheduler->rng, &scheduler->parent, &scheduler->donor))
        scheduler->litter_left = LITTER;
    return scheduler->litter_left;
}

static void begin_mutant(Scheduler *scheduler, const Tree *parent, const Tree *donor,
                         Derivation *derivation) {
    derivation->origin = ORIGIN_MUTANT;
    tree_copy(&scheduler->mutant, parent);
    tree_mutate(&scheduler->mutant, donor, &scheduler->rng);
    choices_begin_mutant(scheduler->choices, &scheduler->mutant, &derivation->tree);
}

static void begin(Scheduler *scheduler, Derivation *derivation) {
    if (scheduler->corpus && prefers_mutant(scheduler) && has_parent(scheduler)) {
        scheduler->litter_left--;
        begin_mutant(scheduler, &scheduler->parent, &scheduler->donor, derivation);
    } else {
        derivation->origin = ORIGIN_FRESH;
        choices_begin(scheduler->choices, NULL, &derivation->tree);
    }
}

static bool is_repeat(Scheduler *scheduler, uint64_t hash) {
    uint32_t *slot = &scheduler->recent[hash % RECENT_CASES], before = *slot;
    *slot = hash >> 32;
    return *slot == before;
}

void scheduler_next(Scheduler *scheduler, Case *test, Derivation *derivation) {
    if (++scheduler->made % SWARM_CASES == 0)
        steering_new_swarm(scheduler_steering(scheduler), &scheduler->rng);
    for (int attempt = 0; attempt < REPEATS_MAX; attempt++) {
        begin(scheduler, derivation);
        if (!is_repeat(scheduler, generate(scheduler, test).hash)) return;
    }
}

bool scheduler_mutate(Scheduler *scheduler, const Tree *parent, const Tree *donor, Case *test,
                      Derivation *derivation) {
    begin_mutant(scheduler, parent, donor, derivation);
    return !is_repeat(scheduler, generate(scheduler, test).hash);
}

void scheduler_learn(Scheduler *scheduler, const Derivation *derivation, float cost,
                     unsigned novelty) {
    Yield *yield = &scheduler->yields[derivation->origin];
    *yield = (Yield){yield->spent + cost, yield->rewards + (novelty > 0), yield->gains + novelty};
    if (yield->rewards > MEMORY_REWARDS || yield->spent > 0x1p20F)
        *yield = (Yield){yield->spent / 2, yield->rewards / 2, yield->gains / 2};

    Steering *steering = scheduler_steering(scheduler);
    if (cost != 1) steering_charge(steering, &derivation->tree, cost - 1);
    if (novelty) steering_reward(steering, &derivation->tree);
}
