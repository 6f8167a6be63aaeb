#include "target/process.h"

#include "target/child.h"

bool process_run(const Launch *launch, const Limits *limits, Outcome *outcome, GError **error) {
    outcome_reset(outcome);
    gint64 started = g_get_monotonic_time();
    Child child;
    if (!child_start(&child, launch, &(Wiring){0}, limits, error)) return false;
    End end = END_CLEAN;
    while (end == END_CLEAN) end = child_wait(&child, NULL, limits->timeout);
    child_end(&child, end, outcome);
    if (end == END_DIED && !outcome->signal)
        outcome->end = outcome->exit_status ? END_THREW : END_CLEAN;
    outcome->microseconds = g_get_monotonic_time() - started;
    return true;
}
