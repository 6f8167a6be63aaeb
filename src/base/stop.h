/* The one signal to wind down, raised by Ctrl-C or by a campaign's end. Long loops end when it is
 * requested. Running targets get one more second, in which work under way can be saved. */
#pragma once

#include <stdbool.h>

/* Makes SIGINT, SIGTERM and SIGHUP stop for good. If that is stuck for some seconds, as on a pipe
 * that nobody reads, another signal kills. */
void stop_on_signals(void);

void stop_request(void);
void stop_for_good(void);
bool stop_requested(void);

/* The second is up: every wait for a process ends. */
bool stop_overdue(void);

/* Takes back stop_request(), for the next round of work. stop_for_good() stands. */
void stop_withdraw(void);
