/* A crash that its own case does not show alone: the cause is in what the process ran before. */
#pragma once

#include "campaign/hold.h"
#include "campaign/suspect.h"

/* Looks in the suspect's history for a case, or a stretch of cases joined into one, that shows the
 * crash in a fresh process. If there is one, it becomes the hold's case. */
bool earlier_cases_show(const Suspect *suspect, Hold *hold);

/* All of the history as one case. */
void earlier_cases_join(const Suspect *suspect, const Panel *panel, Case *joined);
