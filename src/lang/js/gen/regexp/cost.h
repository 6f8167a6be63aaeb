/* An upper bound on what a backtracking matcher can spend on a pattern.
 *
 * Suppose that every character matches. The paths through a pattern, counted by how many
 * characters they consume, then form a polynomial: sequence multiplies, alternation adds, and
 * repetition is a geometric series. From that follows the longest subject that is safe. */
#pragma once

#include <stdint.h>

enum { COST_HORIZON = 24 }; /* the longest subject that is looked at */

#define COST_UNBOUNDED UINT64_MAX

typedef struct {
    float ways[COST_HORIZON + 1];  /* to match, consuming so many characters */
    float steps[COST_HORIZON + 1]; /* taken within the pattern, with so many consumed */
} Cost;

Cost cost_of_characters(unsigned count);
Cost cost_of_sequence(const Cost *first, const Cost *second);
Cost cost_of_choice(const Cost *first, const Cost *second);
Cost cost_of_repetition(const Cost *body, uint64_t least, uint64_t most);
Cost cost_of_lookaround(const Cost *body);

/* The longest subject on which one attempt takes at most `budget` steps; -1 if there is none. */
int cost_reach(const Cost *cost, float budget);
