/* A finding as an entry on a FuzzManager server. The server parses an entry's logs and refuses
 * the whole entry if it cannot, and its signatures describe what it read there. */
#pragma once

#include "store/finding.h"

bool crash_entry_is_crash(const Finding *finding);

/* rawStderr. For a finding that is no crash, the line from which the server makes a signature. */
char *crash_entry_stderr(const Finding *finding);

/* rawCrashData: the crash report, without the lines that the server cannot parse. */
char *crash_entry_data(const Finding *finding);
