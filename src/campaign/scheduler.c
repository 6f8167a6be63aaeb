#include "campaign/scheduler.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SWARM_CASES = 64, RECENT_CASES = 1 << 16, REPEATS_MAX = 8, DRAWS_MAX = 24 };

static const float mutants_most = 0.85F; /* of the time, unless the language says less */

struct Scheduler {
    const Panel *panel;
    Choices *choices;
    Rng rng;
    guint64 made;
    Tree mutant;
    Yields yields;
    uint32_t recent[RECENT_CASES]; /* hashes */
};

void derivation_clear(Derivation *derivation) {
    tree_clear(&derivation->tree);
}

Scheduler *scheduler_new(const Panel *panel, Rng rng) {
    Scheduler *scheduler = g_new0(Scheduler, 1);
    scheduler->panel = panel;
    scheduler->choices = choices_new(rng_new(rng_next(&rng), 0));
    scheduler->rng = rng;
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    choices_free(scheduler->choices);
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

bool scheduler_redraw(Scheduler *scheduler, const Tree *source, Case *test, Tree *record) {
    tree_copy(&scheduler->mutant, source);
    if (!tree_open_part(&scheduler->mutant, &scheduler->rng)) return false;
    choices_begin_mutant(scheduler->choices, &scheduler->mutant, record);
    generate(scheduler, test);
    return !choices_regretted(scheduler->choices);
}

bool scheduler_refused(const Scheduler *scheduler) {
    return choices_refused(scheduler->choices);
}

bool scheduler_prefers_mutant(Scheduler *scheduler) {
    float most = scheduler->panel->language->mutants_most;
    return rng_fraction(&scheduler->rng) <
           yields_mutant_share(&scheduler->yields, most ? most : mutants_most);
}

/* False if it was made lately. */
static bool generate_new(Scheduler *scheduler, Case *test) {
    if (++scheduler->made % SWARM_CASES == 0)
        steering_new_swarm(scheduler_steering(scheduler), &scheduler->rng);
    uint64_t hash = generate(scheduler, test).hash;
    uint32_t *slot = &scheduler->recent[hash % RECENT_CASES], before = *slot;
    *slot = hash >> 32;
    return *slot != before;
}

void scheduler_next(Scheduler *scheduler, Case *test, Derivation *derivation) {
    derivation->origin = ORIGIN_FRESH;
    derivation->generation = 0;
    for (int attempt = 0; attempt < DRAWS_MAX; attempt++) {
        choices_begin(scheduler->choices, NULL, &derivation->tree);
        if (generate_new(scheduler, test) && !choices_regretted(scheduler->choices)) return;
    }
}

bool scheduler_mutate(Scheduler *scheduler, const Tree *parent, const Tree *donor, Case *test,
                      Derivation *derivation) {
    derivation->generation = 1;
    for (int attempt = 0; attempt < REPEATS_MAX; attempt++) {
        size_t mutator = yields_pick_mutator(&scheduler->yields, &scheduler->rng);
        derivation->origin = ORIGIN_MUTANT + mutator;
        tree_copy(&scheduler->mutant, parent);
        if (!tree_mutate(&scheduler->mutant, donor, mutator, &scheduler->rng)) continue;
        choices_begin_mutant(scheduler->choices, &scheduler->mutant, &derivation->tree);
        if (generate_new(scheduler, test)) return true;
    }
    return false;
}

void scheduler_learn(Scheduler *scheduler, const Derivation *derivation, float cost,
                     unsigned novelty) {
    float worth = yields_count(&scheduler->yields, derivation->origin, cost, novelty);
    if (derivation->origin == ORIGIN_TRIM) return;
    Steering *steering = scheduler_steering(scheduler);
    if (cost != 1) steering_charge(steering, &derivation->tree, cost - 1);
    if (novelty) steering_reward(steering, &derivation->tree, worth);
}
