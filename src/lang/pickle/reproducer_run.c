/* Runs a reproducer, confined, and reads its lines: "NAME returns VALUE" or "NAME raises ERROR",
 * and then "NAME asks for CALLS". */
#include "base/words.h"
#include "lang/pickle/reproducer.h"
#include "target/crash/pattern.h"

enum { PATIENCE = 10 * G_USEC_PER_SEC, OUTPUT_SHOWN = 2000 };

static bool run(const Panel *panel, const Implementation *python, const GString *program,
                gint64 timeout, Outcome *outcome) {
    g_autoptr(Implementation) alone = implementation_copy(python);
    alone->channel = CHANNEL_PROCESS;
    alone->command = profile_words(python->profile, "driver", "flags");
    words_add(&alone->command, "@@");
    g_autoptr(Runner) runner = runner_new(alone, &panel->limits, ".py");
    runner_set_timeout(runner, timeout);
    return runner_run_file(runner, (CaseFile){program}, outcome, NULL);
}

/* The rest of the reader's line with this verb, without addresses; NULL if there is none. */
static char *said(const Outcome *outcome, const Reading *reader, const char *verb) {
    PATTERN(address, " at 0x[0-9a-f]+");
    g_autofree char *start = g_strdup_printf("%.*s %s ", SLICE_FORMAT(reader->name), verb);
    g_auto(GStrv) lines = g_strsplit(outcome->output->str, "\n", 0);
    for (GStrv line = lines; *line; line++)
        if (g_str_has_prefix(*line, start))
            return pattern_replace(&address, *line + strlen(start), "");
    return NULL;
}

static bool shows_discrepancy(const Discrepancy *discrepancy, const Outcome *first,
                              const Outcome *second) {
    static const char *const verbs[][2] = {
        [DISCREPANCY_VALUE] = {"returns", "returns"},
        [DISCREPANCY_CALLS] = {"asks for", "asks for"},
        [DISCREPANCY_ACCEPTANCE] = {"returns", "raises"},
        [DISCREPANCY_MEMORY] = {"raises"},
        [DISCREPANCY_INTERNAL] = {"raises"},
    };
    DiscrepancyKind kind = discrepancy->kind;
    g_autofree char *one = said(first, discrepancy->first, verbs[kind][0]);
    if (!one) return false;
    if (!discrepancy->second)
        return g_str_has_prefix(one, kind == DISCREPANCY_MEMORY ? "MemoryError" : "SystemError");
    g_autofree char *other = said(second, discrepancy->second, verbs[kind][1]);
    return other && !g_str_equal(one, other);
}

static void add_output(Finding *finding, const Implementation *python, const Outcome *outcome) {
    g_autofree char *heading = g_strconcat("Its output on ", python->name, NULL);
    g_autofree char *text = g_strndup(outcome->output->str, OUTPUT_SHOWN);
    finding_add_section(finding, heading, "text", text);
}

/* The program cannot call an adapter's reader, so there it gives only Python's side. */
static bool add_for_discrepancy(const Panel *panel, const Discrepancy *discrepancy,
                                const GString *program, Finding *finding) {
    const Reading *first = discrepancy->first;
    const Reading *second = discrepancy->second ? discrepancy->second : first;
    if (reading_is_adapted(first) && reading_is_adapted(second)) return false;
    bool has_adapter = reading_is_adapted(first) || reading_is_adapted(second);
    if (reading_is_adapted(first)) first = second;
    const Implementation *one = first->implementation;
    const Implementation *other = has_adapter ? one : second->implementation;
    g_auto(Outcome) outcome = outcome_blank(), other_outcome = outcome_blank();
    if (!run(panel, one, program, PATIENCE, &outcome) || outcome.end != END_CLEAN ||
        (other != one && !run(panel, other, program, PATIENCE, &other_outcome)) ||
        !(has_adapter ||
          shows_discrepancy(discrepancy, &outcome, other == one ? &outcome : &other_outcome)))
        return false;
    finding_add_section(finding, has_adapter ? "Python's side" : "Reproducer", "python",
                        program->str);
    add_output(finding, one, &outcome);
    if (other != one) add_output(finding, other, &other_outcome);
    return true;
}

static bool ends_alike(const Outcome *outcome, const Outcome *expected, const Profile *profile) {
    if (expected->end == END_HUNG || expected->end == END_OUT_OF_MEMORY)
        return outcome->end == expected->end;
    g_auto(Crash) crash = {0};
    crash_read(&crash, outcome, profile);
    return crash.kind == CRASH_FAULT;
}

static bool add_for_death(const Panel *panel, const Results *results, const GString *program,
                          Finding *finding) {
    for (size_t side = 0; side < results->count; side++) {
        const Implementation *python = results->implementations[side];
        const Outcome *expected = &results->outcomes[side];
        if (python->role == DRIVER_ADAPTER || expected->end <= END_CLEAN) continue;
        g_auto(Outcome) outcome = outcome_blank();
        if (!run(panel, python, program, MAX(PATIENCE, results->patience), &outcome) ||
            !ends_alike(&outcome, expected, python->profile))
            continue;
        finding_add_section(finding, "Reproducer", "python", program->str);
        return true;
    }
    return false;
}

bool reproducer_add(const Panel *panel, const Results *results, const ReproducerPlan *plan,
                    Finding *finding) {
    g_autoptr(GString) program = reproducer_write(plan);
    if (!program) return false;
    return plan->discrepancy ? add_for_discrepancy(panel, plan->discrepancy, program, finding)
                             : add_for_death(panel, results, program, finding);
}
