/* Carrying a finding over to another build, in which functions may have been renamed, messages
 * reworded and the program itself called something else. */
#pragma once

#include "lang/language.h"

/* Whether two failures of one reduced case are best taken for the same bug. */
bool is_same_bug_across_builds(const Finding *wanted, const Finding *found);
