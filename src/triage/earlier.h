/* A crash that its own case does not show alone: the cause is in what the process ran before. */
#pragma once

#include "triage/failure.h"
#include "triage/oracle.h"

/* Looks in the failure's history for a case, or a stretch of cases joined into one, that shows the
 * crash in a fresh process. If there is one, it becomes the oracle's case. */
bool earlier_cases_show(const Failure *failure, Oracle *oracle);

/* All of the history as one case. */
void earlier_cases_join(const Failure *failure, const Panel *panel, Case *joined);
