/* A target may be a script around the real shell. One that reads the case file, to log, rewrite or
 * judge it, would see nothing of the cases that a persistent driver takes from a pipe. */
#pragma once

#include "target/process.h"
#include "target/target.h"

/* Whether the target is a script that opens the file which it hands to its shell. */
bool wrapper_reads_cases(const Implementation *implementation, const Limits *limits);
