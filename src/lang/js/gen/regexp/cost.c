/* Arithmetic on the polynomials that bound backtracking. */
#include "lang/js/gen/regexp/cost.h"

#include <glib.h>

/* Far beyond any budget, and far from overflow when squared. */
static const float ceiling = 1e12F;

static void add_product(float *sum, const float *left, const float *right) {
    for (int i = 0; i <= COST_HORIZON; i++) {
        if (left[i] == 0) continue;
        for (int j = 0; i + j <= COST_HORIZON; j++) sum[i + j] += left[i] * right[j];
    }
    for (int i = 0; i <= COST_HORIZON; i++) sum[i] = MIN(sum[i], ceiling);
}

Cost cost_of_characters(unsigned count) {
    Cost cost = {.steps = {1}};
    cost.ways[MIN(count, COST_HORIZON)] = 1;
    return cost;
}

Cost cost_of_sequence(const Cost *first, const Cost *second) {
    Cost cost = {0};
    memcpy(cost.steps, first->steps, sizeof cost.steps);
    add_product(cost.steps, first->ways, second->steps);
    add_product(cost.ways, first->ways, second->ways);
    return cost;
}

Cost cost_of_choice(const Cost *first, const Cost *second) {
    Cost cost;
    for (int i = 0; i <= COST_HORIZON; i++) {
        cost.ways[i] = first->ways[i] + second->ways[i];
        cost.steps[i] = first->steps[i] + second->steps[i];
    }
    return cost;
}

static Cost power(Cost base, uint64_t exponent) {
    Cost cost = {.ways = {1}};
    for (; exponent; exponent >>= 1) {
        if (exponent & 1) cost = cost_of_sequence(&cost, &base);
        if (exponent > 1) base = cost_of_sequence(&base, &base);
    }
    return cost;
}

Cost cost_of_repetition(const Cost *body, uint64_t least, uint64_t most) {
    Cost cost = power(*body, least), turns = cost, turn = *body;
    turn.ways[0] = 0; /* an optional turn must consume something */
    for (uint64_t i = 0; i < MIN(most - least, COST_HORIZON); i++) {
        turns = cost_of_sequence(&turns, &turn);
        for (int n = 0; n <= COST_HORIZON; n++) cost.ways[n] += turns.ways[n];
    }
    memcpy(cost.steps, turns.steps, sizeof cost.steps);
    return cost;
}

/* A lookbehind has the subject before it to spend, so all its steps count as taken at once. */
Cost cost_of_lookaround(const Cost *body) {
    Cost cost = {.ways = {1}};
    for (int i = 0; i <= COST_HORIZON; i++) cost.steps[0] += body->steps[i] + body->ways[i];
    return cost;
}

int cost_reach(const Cost *cost, float budget) {
    int length = 0;
    while (length <= COST_HORIZON && (budget -= cost->steps[length] + cost->ways[length]) >= 0)
        length++;
    return length - 1;
}
