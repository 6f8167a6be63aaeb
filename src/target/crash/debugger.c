/* Reruns a crash under gdb, which needs no core file and so no setting of the machine. */
#include "target/crash.h"
#include "target/scratch.h"

enum {
    ATTEMPTS = 3,
    LOADING_TIME = 60 * G_USEC_PER_SEC, /* for the symbols of a large debug build */
    TRANSCRIPT_LIMIT = 32 << 20,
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

void crash_debug(Crash *crash, char *const *words, char *const *environment, const char *input,
                 const Limits *limits) {
    if (crash->kind != CRASH_FAULT || (crash->frames->len && !crash->vague)) return;
    const char *script = scratch_asset("data/crash/backtrace.gdb", NULL);
    if (!script) return;
    g_auto(GStrv) line = debugger_line(script, words, input);
    g_auto(GStrv) variables = debugger_environment(environment);
    Launch launch = {.words = line, .environment = variables};
    Limits roomy = {.timeout = limits->timeout + LOADING_TIME,
                    .output = TRANSCRIPT_LIMIT,
                    .confined = limits->confined};

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_auto(Outcome) outcome = outcome_blank();
        if (!process_run(&launch, &roomy, &outcome, NULL)) return;
        if (outcome.end != END_CLEAN && outcome.end != END_THREW) return;
        if (crash_read_debugger(crash, outcome.output)) return;
    }
}
