/* The weights that fresh picks use, and what each menu row has yielded so far.
 *
 * Every row of every menu has a slot, a small number that holds for this process. A row's weight
 * is its table weight, times a swarm factor that is redrawn now and then, times what was learned.
 */
#pragma once

#include "choice/tree.h"

Steering *steering_new(void);
void steering_free(Steering *steering);

uint32_t steering_slot(Menu *menu, size_t row);
size_t steering_pick(Steering *steering, Menu *menu, uint64_t allowed, Rng *rng);

static inline const Option *menu_option(const Menu *menu, size_t row) {
    return (const Option *)((const char *)menu->rows + row * menu->row_size);
}

/* Mutes some rows and boosts others, so that rare combinations come up (swarm testing). */
void steering_new_swarm(Steering *steering, Rng *rng);

/* Counts a case for each row that it used. */
void steering_count(Steering *steering, const Tree *tree, bool failed);

/* The case reached something new: favour its rows. */
void steering_reward(Steering *steering, const Tree *tree);

/* This reduced case shows a known cause once more: shun its most telling row. */
void steering_avoid(Steering *steering, const Tree *tree);

typedef struct {
    const char *menu, *row;
    uint64_t chosen, failed; /* cases that used the row; those of them that ended in an error */
} RuleCount;

/* Adds the counts since the last call to `counts`, an array of RuleCount indexed by slot. */
void steering_collect(Steering *steering, GArray *counts);
