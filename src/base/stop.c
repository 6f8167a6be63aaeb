#include "base/stop.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

static _Atomic gint64 requested_at;
static atomic_bool signalled;

void stop_request(void) {
    gint64 never = 0;
    atomic_compare_exchange_strong(&requested_at, &never, g_get_monotonic_time());
}

static void note_signal(G_GNUC_UNUSED int number) {
    signalled = true;
    stop_request();
}

void stop_on_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, before;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, NULL, &before);
    if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, NULL); /* respects nohup */
}

bool stop_requested(void) {
    return requested_at != 0;
}

bool stop_overdue(void) {
    gint64 since = requested_at;
    return since && g_get_monotonic_time() - since > G_USEC_PER_SEC;
}

void stop_withdraw(void) {
    requested_at = 0;
    if (signalled) stop_request();
}
