/* The one signal to wind down, raised by Ctrl-C or by a campaign's end. Every long wait and
 * every long loop looks at it. */
#pragma once

#include <stdbool.h>

/* Makes SIGINT, SIGTERM and SIGHUP request a stop. */
void stop_on_signals(void);

void stop_request(void);
bool stop_requested(void);

/* Takes back stop_request(), for the next round of work. A signal is never taken back. */
void stop_withdraw(void);
bool stop_signalled(void);
