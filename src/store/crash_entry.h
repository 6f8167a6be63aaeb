/* A finding as an entry on a FuzzManager server. The server parses an entry's logs and refuses
 * the whole entry if it cannot, and its signatures describe what it read there. */
#pragma once

#include "store/finding.h"

bool crash_entry_is_crash(const Finding *finding);

/* rawStderr. For a finding that is no crash, the line from which the server makes a signature. */
char *crash_entry_stderr(const Finding *finding);

/* rawCrashData: the crash report, without the lines that the server cannot parse. */
char *crash_entry_data(const Finding *finding);

/* The frames that the server reads in that, under its names for them, or NULL if it reads none. It
 * runs a report's stacks together: an access, then the block's release, then its allocation. */
GStrv crash_entry_backtrace(const Finding *finding);

/* The address that the server reads there, which it does for an assertion too; NULL if none. */
char *crash_entry_address(const Finding *finding);
