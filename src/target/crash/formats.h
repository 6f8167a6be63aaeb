/* Recognises a log by its content, from the table in data/crash/formats.ini and from the [crash]
 * group of a profile. */
#pragma once

#include "target/crash.h"

/* Fills `facts`, and points `report` at where the log starts to describe the death. A log in no
 * known format is a fault with no facts, and `report` is left alone. */
CrashKind formats_read(const char *log, const Profile *profile, CrashFacts *facts,
                       const char **report);

/* Takes a signal's short name, "SEGV", for what happened. */
void formats_set_signal(CrashFacts *facts, const char *name);
