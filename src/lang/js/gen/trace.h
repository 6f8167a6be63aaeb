/* Two builds of an engine without tiers must agree on nearly anything. So a case that was written
 * only to be run is compared between them too, once it is made to show all that it does: the value
 * of each statement, each call of its own functions, and each error that it catches. */
#pragma once

#include "lang/js/gen/generator.h"

/* Takes a finished case. It is left as it is if its results may vary from run to run. */
void js_trace(Generator *g);
