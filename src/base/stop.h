/* The one signal to wind down, raised by Ctrl-C or by a campaign's end. Long loops end when it is
 * requested. Running targets get one more second, in which work under way can be saved. */
#pragma once

#include <stdbool.h>

/* Makes SIGINT, SIGTERM and SIGHUP request a stop. */
void stop_on_signals(void);

void stop_request(void);
bool stop_requested(void);

/* The second is up: every wait for a process ends. */
bool stop_overdue(void);

/* Takes back stop_request(), for the next round of work. A signal is never taken back. */
void stop_withdraw(void);
