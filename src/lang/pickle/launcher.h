/* How a target's program is started, for both languages that run in Python. */
#pragma once

#include "target/outcome.h"
#include "target/target.h"

void launcher_set(Implementation *implementation, const Target *target);

/* Runs a built-in script unconfined, and returns the lines that it prints. */
GStrv launcher_ask(const Implementation *implementation, const Target *target, const char *script,
                   Outcome *outcome, GError **error);

/* Puts the real interpreter in the place of a shim or a wrapper, which would not work confined. */
bool launcher_unwrap_python(Implementation *implementation, const Target *target, GError **error);
