/* report.md: one finding, ready to paste into a bug tracker. */
#pragma once

#include "store/finding.h"

/* A StoreReporter. */
char *report_markdown(const Finding *finding);
