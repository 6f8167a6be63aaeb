/* Reruns a crash under gdb, which needs no core file and so no setting of the machine. */
#include <string.h>

#include "target/crash.h"
#include "target/crash/blame.h"
#include "target/crash/frame.h"
#include "target/crash/pattern.h"
#include "target/scratch.h"

enum {
    ATTEMPTS = 3,
    LOADING_TIME = 60 * G_USEC_PER_SEC, /* for the symbols of a large debug build */
    TRANSCRIPT_LIMIT = 32 << 20,
    STACK_REACH = 64 << 10,      /* how far from the stack pointer an overflow strikes */
    FIXED_ADDRESS_END = 1 << 28, /* a program mapped below this was not relocated */
};

PATTERN(stop_heading, "^(?:Program|Thread .+) received signal SIG(?<signal>\\w+)");

static guint64 stopped_at(const char *stop) {
    g_autoptr(GArray) stack = frame_read_stack(stop);
    return stack->len ? g_array_index(stack, Frame, 0).pc : 0;
}

/* The last stop, or the one before it if a handler only raised that fault again. */
static char *fatal_stop(char *transcript) {
    g_autofree char *stop = NULL;
    for (;;) {
        g_autoptr(GMatchInfo) match = pattern_find_last(pattern_regex(&stop_heading), transcript);
        if (!match) break;
        char *earlier = transcript + pattern_start(match);
        bool in_handler = stop && strstr(stop, "<signal handler called>");
        if (stop && !in_handler && stopped_at(stop) != stopped_at(earlier)) break;
        bool is_repeat = stop && !in_handler;
        g_free(stop);
        stop = g_strdup(earlier);
        *earlier = '\0';
        if (is_repeat) break;
    }
    return g_steal_pointer(&stop);
}

/* gdb gives addresses; the memory map turns them into places in files. */
static void find_modules(GArray *stack, const char *stop) {
    PATTERN(mapping, "^ *0x(?<start>\\w+) +0x(?<end>\\w+) +0x\\w+ +0x(?<offset>\\w+) +"
                     "(?:[-rwxps]{4} +)?(?<path>/(?!memfd:|dev/).*?|\\[vdso\\]) *$");
    g_autoptr(GMatchInfo) match = pattern_find(&mapping, stop);
    g_autofree char *module = NULL;
    guint64 base = 0;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        guint64 start = pattern_hex_group(match, "start"), end = pattern_hex_group(match, "end");
        g_autofree char *path = pattern_group(match, "path");
        if (g_strcmp0(path, module) != 0) base = start < FIXED_ADDRESS_END ? 0 : start;
        g_free(module);
        module = g_steal_pointer(&path);
        for (guint i = 0; i < stack->len; i++) {
            Frame *frame = &g_array_index(stack, Frame, i);
            if (frame->module || frame->pc < start || frame->pc >= end) continue;
            frame->module = g_strdup(module);
            frame->offset = frame->pc - base;
        }
    }
}

static void take_facts(CrashFacts *facts, const char *stop) {
    PATTERN(access, "received signal SIG(?:SEGV|BUS)(?s:.*?)^Crash Address: (?<address>0x\\w+)\\n"
                    "Stack Pointer: (?<stack>0x\\w+)");
    PATTERN(instruction, "^=> 0x\\w+(?: <.+>)?:\\s+(?<text>.+?)\\s*$");
    g_autoptr(GMatchInfo) code = pattern_find(&instruction, stop);
    g_free(facts->instruction);
    facts->instruction = code ? pattern_group(code, "text") : NULL;

    g_autoptr(GMatchInfo) match = pattern_find(&access, stop);
    if (!match) return;
    g_free(facts->address);
    facts->address = pattern_group(match, "address");
    guint64 address = pattern_hex_group(match, "address");
    guint64 pointer = pattern_hex_group(match, "stack");
    if (g_str_equal(facts->what, "SIGSEGV") &&
        MAX(address, pointer) - MIN(address, pointer) < STACK_REACH) {
        g_free(facts->what);
        facts->what = g_strdup("stack-overflow");
    }
}

/* Only for a bad access is the address that gdb prints an address at all. */
static void add_to_report(Crash *crash, const char *stop) {
    PATTERN(surplus, "^(?!.* received signal |Crash Address: |=> |#\\d).*\\n?");
    PATTERN(address, "^Crash Address: .*\\n");
    g_autofree char *lines = pattern_replace(&surplus, stop, "");
    g_autofree char *text = pattern_replace(&address, lines, crash->facts.address ? "\\0" : "");
    g_autofree char *earlier = crash->report;
    crash->report = g_strstrip(g_strconcat(earlier, "\n\n", text, NULL));
}

bool crash_read_debugger(Crash *crash, const GString *transcript) {
    g_autofree char *text = pattern_subject(transcript);
    if (!strstr(text, "\nProgram terminated with signal SIG")) return false;
    g_autofree char *stop = fatal_stop(text);
    if (!stop) return false;
    g_autoptr(GArray) stack = frame_read_stack(stop);
    find_modules(stack, stop);
    take_facts(&crash->facts, stop);
    add_to_report(crash, stop);
    blame_keep_stack(crash, stack);
    if (crash->vague) blame(crash, stack);
    return true;
}

/* A shell stands between, so that scripts run too and the target cannot write into the transcript.
 */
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
    Launch launch = {.words = line, .environment = variables, .may_trace = true};
    Limits roomy = {.timeout = limits->timeout + LOADING_TIME,
                    .output = TRANSCRIPT_LIMIT,
                    .confined = limits->confined};

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_auto(Outcome) outcome;
        outcome_init(&outcome);
        if (!process_run(&launch, &roomy, &outcome, NULL) ||
            crash_read_debugger(crash, outcome.output) || outcome.end != END_CLEAN)
            return;
    }
}
