#include "campaign/breeder.h"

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

struct Breeder {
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

void specimen_clear(Specimen *specimen) {
    tree_clear(&specimen->tree);
}

Breeder *breeder_new(const Panel *panel, Corpus *corpus, Rng rng) {
    Breeder *breeder = g_new0(Breeder, 1);
    breeder->panel = panel;
    breeder->corpus = corpus;
    breeder->choices = choices_new(rng_new(rng_next(&rng), 0));
    breeder->rng = rng;
    return breeder;
}

void breeder_free(Breeder *breeder) {
    choices_free(breeder->choices);
    tree_clear(&breeder->parent);
    tree_clear(&breeder->donor);
    tree_clear(&breeder->mutant);
    g_free(breeder);
}

Steering *breeder_steering(Breeder *breeder) {
    return choices_steering(breeder->choices);
}

static Rendering generate(Breeder *breeder, Case *test) {
    case_reset(test);
    breeder->panel->language->generate(breeder->panel, breeder->choices, test);
    choices_end(breeder->choices);
    uint64_t settings = XXH3_64bits(test->settings->str, test->settings->len);
    return (Rendering){test->text->len + test->settings->len,
                       XXH3_64bits(test->text->str, test->text->len) ^ rng_mix(settings)};
}

Rendering breeder_replay(Breeder *breeder, const Tree *source, Case *test, Tree *record) {
    choices_begin(breeder->choices, source, record);
    return generate(breeder, test);
}

/* Each origin gets cases in proportion to its recent yield, and neither is starved. */
static bool prefers_mutant(Breeder *breeder) {
    float rates[ORIGINS];
    for (Origin origin = 0; origin < ORIGINS; origin++)
        rates[origin] = (breeder->yields[origin].gains + 1) / (breeder->yields[origin].spent + 1);
    float share = rates[ORIGIN_MUTANT] / (rates[ORIGIN_MUTANT] + rates[ORIGIN_FRESH]);
    float most = breeder->panel->language->mutants_most;
    /* A mutant repeats most of its parent, so while fresh cases still pay it adds little variety.
     */
    const Yield *fresh = &breeder->yields[ORIGIN_FRESH];
    if (fresh->rewards * SATURATED_RARITY > fresh->spent) share = 0;
    return rng_below(&breeder->rng, 1000) < 1000 * CLAMP(share, 0.15F, most ? most : 0.85F);
}

/* A parent has several mutants, since fetching it takes a lock and a read. */
static bool has_parent(Breeder *breeder) {
    if (!breeder->litter_left &&
        corpus_pick(breeder->corpus, &breeder->rng, &breeder->parent, &breeder->donor))
        breeder->litter_left = LITTER;
    return breeder->litter_left;
}

static void begin(Breeder *breeder, Specimen *specimen) {
    if (breeder->corpus && prefers_mutant(breeder) && has_parent(breeder)) {
        breeder->litter_left--;
        specimen->origin = ORIGIN_MUTANT;
        tree_copy(&breeder->mutant, &breeder->parent);
        tree_mutate(&breeder->mutant, &breeder->donor, &breeder->rng);
        choices_begin_mutant(breeder->choices, &breeder->mutant, &specimen->tree);
    } else {
        specimen->origin = ORIGIN_FRESH;
        choices_begin(breeder->choices, NULL, &specimen->tree);
    }
}

static bool is_repeat(Breeder *breeder, uint64_t hash) {
    uint32_t *slot = &breeder->recent[hash % RECENT_CASES], before = *slot;
    *slot = hash >> 32;
    return *slot == before;
}

void breeder_next(Breeder *breeder, Case *test, Specimen *specimen) {
    if (++breeder->made % SWARM_CASES == 0)
        steering_new_swarm(breeder_steering(breeder), &breeder->rng);
    for (int attempt = 0; attempt < REPEATS_MAX; attempt++) {
        begin(breeder, specimen);
        if (!is_repeat(breeder, generate(breeder, test).hash)) return;
    }
}

void breeder_learn(Breeder *breeder, const Specimen *specimen, float cost, unsigned novelty) {
    Yield *yield = &breeder->yields[specimen->origin];
    *yield = (Yield){yield->spent + cost, yield->rewards + (novelty > 0), yield->gains + novelty};
    if (yield->rewards > MEMORY_REWARDS || yield->spent > 0x1p20F)
        *yield = (Yield){yield->spent / 2, yield->rewards / 2, yield->gains / 2};

    Steering *steering = breeder_steering(breeder);
    if (cost != 1) steering_charge(steering, &specimen->tree, cost - 1);
    if (novelty) steering_reward(steering, &specimen->tree);
}
