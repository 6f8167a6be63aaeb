/* `fuzz --diff`: from what the user typed to a ChangedCode, and from that to the closing list. */
#pragma once

#include "cli/cli.h"
#include "coverage/changed_code.h"

/* Finds a patch file's or a revision's change in the panel's instrumented build, and gives the
 * panel the changed functions' names. */
ChangedCode *diff_open(Panel *panel, const char *diff, GError **error);

void diff_introduce(const ChangedCode *change, const Panel *panel);

/* Lists the changed lines that were and were not reached. */
void diff_sum_up(const ChangedCode *change, const Progress *progress);
