/* Runs a finding's case in another way, and tells whether that changes anything. */
#include "lang/js/compare/describe.h"

bool js_rerun(const Panel *panel, const Results *results, Implementation *implementation,
              Outcome *outcome) {
    g_autoptr(Runner) runner = runner_new(implementation, &panel->limits, ".js");
    return runner_run_file(runner, case_file(results->test), outcome, NULL);
}

/* NULL if it is no crash. */
static char *signature_of(const Engine *engine, const Outcome *outcome) {
    g_auto(Crash) crash = {0};
    crash_read(&crash, outcome, engine->profile);
    return crash.kind == CRASH_FAULT ? g_strdup(crash.signature) : NULL;
}

/* "TypeError"; "" if what was thrown is no error, and NULL if nothing was. */
static char *error_type(const Engine *engine, const Outcome *outcome) {
    char *error = js_uncaught_error(engine, outcome);
    if (error) error[strcspn(error, ": ")] = '\0';
    if (error && !g_str_has_suffix(error, "Error")) *error = '\0';
    return error;
}

bool js_is_same_outcome(const Panel *panel, const Results *results, size_t side,
                        const Engine *engine, const Outcome *outcome) {
    const Engine *own_engine = js_side(panel, side)->engine;
    const Outcome *own = &results->outcomes[side];
    g_autofree char *crash = signature_of(engine, outcome);
    g_autofree char *own_crash = signature_of(own_engine, own);
    if (crash || own_crash) return g_strcmp0(crash, own_crash) == 0;
    g_autofree char *type = error_type(engine, outcome), *own_type = error_type(own_engine, own);
    Difference difference;
    return outcome->end != END_SKIPPED && outcome->end <= END_SYNTAX_ERROR &&
           g_strcmp0(type, own_type) == 0 &&
           !js_difference_find(&difference, js_printed(engine, outcome),
                               js_printed(own_engine, own), engine != own_engine);
}
