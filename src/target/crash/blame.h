/* Names a crash: what happened, and in which function. One function is enough, since a bug has
 * many callers; but it must be the function at fault, not one that every bug passes through. */
#pragma once

#include "target/crash.h"

/* Sets the title, the signature and `vague` from the facts and a stack of Frames. */
void blame(Crash *crash, const GArray *stack);

/* Sets `frames`. */
void blame_keep_stack(Crash *crash, const GArray *stack);
