/* Random edits of a choice tree, to be replayed with choices_begin_mutant(). */
#pragma once

#include "choice/tree.h"

/* Makes one or a few edits; some splice in nodes of `donor`, which is another tree. */
void tree_mutate(Tree *tree, const Tree *donor, Rng *rng);
