/* The natives of compared cases: see observing.rules and hot.rules in data/js. */
#pragma once

#include "lang/js/gen/generator.h"

Native js_helpers, js_exhaustion, js_exhausted, js_see_variables;

/* Each focus is a kind of value, with five menus of its own. js_focus() picks one, and the next
 * five write a row of its menu of that name. js_probe_again() repeats the latest probe's text. */
Native js_focus, js_setup, js_warm, js_late, js_change, js_probe, js_probe_again;
