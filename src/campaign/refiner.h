/* On a debug build a case takes a thousand times longer to run than to make. So before a case
 * runs, parts of it are drawn again, and each new part stays if the forecast likes it better. The
 * theme stays too, which keeps themes in the proportions that the grammar and findings give them.
 */
#pragma once

#include "campaign/budget.h"
#include "campaign/scheduler.h"

typedef struct Refiner Refiner;

Refiner *refiner_new(Scheduler *scheduler, const Budget *budget);
void refiner_free(Refiner *refiner);

/* Does nothing unless the budget says that cases are slow. */
void refiner_improve(Refiner *refiner, Case *test, Tree *tree);

void refiner_learn(Refiner *refiner, const Tree *tree, gint64 cpu_time);
