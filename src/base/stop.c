#include "base/stop.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

enum { STUCK_AFTER = 5 * G_USEC_PER_SEC };

static _Atomic gint64 requested_at;
static atomic_bool for_good;

void stop_request(void) {
    gint64 never = 0;
    atomic_compare_exchange_strong(&requested_at, &never, g_get_monotonic_time());
}

void stop_for_good(void) {
    for_good = true;
    stop_request();
}

static void note_signal(int number) {
    gint64 since = requested_at;
    if (for_good && since && g_get_monotonic_time() - since > STUCK_AFTER) {
        signal(number, SIG_DFL);
        raise(number);
    }
    stop_for_good();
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
    if (for_good) stop_request();
}
