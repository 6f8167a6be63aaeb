/* Reruns a crash under gdb, which needs no core file and so no setting of the machine. */
#include "target/crash/debugger.h"

#include "target/crash.h"
#include "target/crash/frame.h"
#include "target/crash/pattern.h"
#include "target/scratch.h"

enum {
    ATTEMPTS = 3,
    LOADING_TIME = 60 * G_USEC_PER_SEC, /* for the symbols of a large debug build */
    TRANSCRIPT_LIMIT = 32 << 20,
    COMPLAINT_LIMIT = 400,
};

/* A shell stands between, so that scripts run too and the target cannot write into
 * the transcript. */
static GStrv debugger_line(const char *script, char *const *words, const char *input) {
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_add_many(line, "gdb", "-nx", "-batch", "-iex", "set auto-load off", "-iex",
                            "set debuginfod enabled off", "-x", script, "--args", "/bin/sh", "-c",
                            "exec \"$@\" <\"$0\" >/dev/null 2>&1", input ? input : "/dev/null",
                            NULL);
    g_strv_builder_addv(line, (const char **)words);
    return g_strv_builder_end(line);
}

static GStrv debugger_environment(char *const *environment) {
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    if (environment) g_strv_builder_addv(all, (const char **)environment);
    g_strv_builder_add_many(all, "SHELL=/bin/sh", "DEBUGINFOD_URLS=", "LC_MESSAGES=C", NULL);
    return g_strv_builder_end(all);
}

static bool run_debugger(char *const *words, char *const *environment, const char *input,
                         const Limits *limits, Outcome *outcome, GError **error) {
    const char *script = scratch_asset("data/crash/backtrace.gdb", error);
    if (!script) return false;
    g_auto(GStrv) line = debugger_line(script, words, input);
    g_auto(GStrv) variables = debugger_environment(environment);
    Limits roomy = {.timeout = limits->timeout + LOADING_TIME,
                    .output = TRANSCRIPT_LIMIT,
                    .confined = limits->confined};
    return process_run(&(Launch){.words = line, .environment = variables}, &roomy, outcome, error);
}

void crash_debug(Crash *crash, char *const *words, char *const *environment, const char *input,
                 const Limits *limits) {
    if (crash->kind != CRASH_FAULT || (crash->frames->len && !crash->vague)) return;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_auto(Outcome) outcome = outcome_blank();
        if (!run_debugger(words, environment, input, limits, &outcome, NULL)) return;
        if (outcome.end != END_CLEAN && outcome.end != END_THREW) return;
        if (crash_read_debugger(crash, outcome.output)) return;
    }
}

bool debugger_check(const Limits *limits, GError **error) {
    char *words[] = {"/bin/sh", "-c", "kill -SEGV $$", NULL};
    g_auto(Outcome) outcome = outcome_blank();
    if (!run_debugger(words, NULL, NULL, limits, &outcome, error)) return false;
    g_autofree char *transcript = pattern_subject(outcome.output);
    g_autoptr(GArray) stack = frame_read_stack(transcript);
    if (stack->len) return true;
    const char *complaint = g_strstrip(g_strdelimit(outcome.log->str, "\n", ' '));
    return error_set(error, "gdb gives no stack%s: %.*s", limits->confined ? " when confined" : "",
                     COMPLAINT_LIMIT, *complaint ? complaint : "it does not say why");
}
