/* Whether gdb works here. crash_debug itself is declared in target/crash.h. */
#pragma once

#include "target/process.h"

/* Crashes a shell under gdb, and says why if that gives no stack. */
bool debugger_check(const Limits *limits, GError **error);
