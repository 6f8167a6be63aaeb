#include "base/stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool requested, signalled;

static void note_signal(int number) {
    (void)number;
    signalled = true;
}

void stop_on_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, before;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, NULL, &before);
    if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, NULL); /* respects nohup */
}

void stop_request(void) {
    requested = true;
}

bool stop_requested(void) {
    return requested || signalled;
}

void stop_withdraw(void) {
    requested = false;
}

bool stop_signalled(void) {
    return signalled;
}
