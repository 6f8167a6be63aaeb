/* Shows a running campaign: a block redrawn in place on a terminal, else a plain line now
 * and then. */
#pragma once

#include "campaign/campaign.h"

typedef struct {
    const CampaignOptions *options;
    bool on_terminal;
    unsigned lines_drawn;
    gint64 next_line; /* when piped */
    Progress earlier; /* a few seconds ago, for the current rate */
    double rate;
} Status;

Status status_new(const CampaignOptions *options);
void status_show(Status *status, const Progress *progress);

/* Makes way for other output. */
void status_erase(Status *status);

/* "1,204,113 cases in 45s (26,758 a second), 81% clean, 3 findings". */
char *status_line(const Progress *progress);

/* status_line(), and then whatever was not judged, if that is more than a trace. */
char *status_last_line(const Progress *progress, const Language *language);
