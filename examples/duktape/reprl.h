/* The engine's side of REPRL, with edge coverage. Nothing here is particular to one engine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Runs one script in a fresh realm. False if it threw. */
typedef bool (*ScriptRunner)(const char *source, size_t size);

/* Runs scripts for the fuzzer until it hangs up. Returns an exit status. */
int reprl_serve(ScriptRunner run);

/* What the script function fuzzilli(action, argument) does. */
void reprl_action(const char *action, const char *argument);
