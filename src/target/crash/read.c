/* Decides whether a run crashed from how it ended, and only then asks the log how. */
#include <signal.h>
#include <string.h>

#include "target/crash.h"
#include "target/crash/backtrace.h"
#include "target/crash/blame.h"
#include "target/crash/formats.h"
#include "target/crash/frame.h"
#include "target/crash/pattern.h"

#define VALGRIND_STATUS 77
enum { EXCERPT_LIMIT = 16 * 1024, SHELL_SIGNAL_BASE = 128 };

/* The sanitizers in one program share these, and each variable can set them. So they hold even
 * where a wrapper script replaces one variable. */
#define COMMON "abort_on_error=1:handle_abort=1:handle_sigill=1:allocator_may_return_null=1"

const char *const crash_environment[] = {
    "ASAN_OPTIONS=" COMMON,
    "LSAN_OPTIONS=" COMMON,
    "MSAN_OPTIONS=" COMMON,
    "TSAN_OPTIONS=" COMMON ":halt_on_error=1",
    "UBSAN_OPTIONS=" COMMON ":halt_on_error=1:print_stacktrace=1",
    NULL,
};

const char *const crash_valgrind_launcher[] = {
    "valgrind",
    "--quiet",
    "--vgdb=no",
    ("--error-exitcode=" G_STRINGIFY(VALGRIND_STATUS)),
    "--exit-on-first-error=yes",
    "--leak-check=full",
    "--show-leak-kinds=definite",
    "--errors-for-leak-kinds=definite",
    "--num-callers=40",
    NULL,
};

static bool is_fault(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

/* A wrapper script outlives its engine: the shell names the signal and passes on its number. */
static int signal_behind_shell(const Outcome *outcome) {
    int signal = outcome->exit_status - SHELL_SIGNAL_BASE;
    if (!is_fault(signal)) return 0;
    const char *notice = sigdescr_np(signal);
    return memmem(outcome->log->str, outcome->log->len, notice, strlen(notice)) ? signal : 0;
}

static char *ending_of(const char *text) {
    size_t size = strlen(text);
    return g_strdup(text + size - MIN(size, (size_t)EXCERPT_LIMIT));
}

static char *excerpt(const char *report) {
    const char *legend = strstr(report, "Shadow bytes around the buggy address");
    size_t size = legend ? (size_t)(legend - report) : strlen(report);
    return g_strchomp(g_strndup(report, MIN(size, (size_t)EXCERPT_LIMIT)));
}

static CrashKind read_log(Crash *crash, const Outcome *outcome, int signal,
                          const Profile *profile) {
    PATTERN(from_valgrind, "\\A==\\d+== ");
    g_autofree char *log = pattern_subject(outcome->log);
    const char *report = NULL;
    CrashKind kind = formats_read(log, profile, &crash->facts, &report);
    if (!signal && !pattern_is_in(&from_valgrind, report)) return CRASH_NONE;
    if (kind != CRASH_FAULT) return kind;
    if (!report) formats_set_signal(&crash->facts, sigabbrev_np(signal));

    g_autoptr(GArray) stack = frame_read_stack(report ? report : "");
    if (report && !stack->len) backtrace_read(report, stack);
    blame(crash, stack);
    blame_keep_stack(crash, stack);
    g_autofree char *output = pattern_subject(outcome->output);
    crash->output = ending_of(output);
    crash->log = ending_of(log);
    crash->report = excerpt(report ? report : crash->log);
    return CRASH_FAULT;
}

void crash_read(Crash *crash, const Outcome *outcome, const Profile *profile) {
    *crash = (Crash){.kind = CRASH_NONE, .profile = profile};
    if (outcome->end != END_DIED && outcome->end != END_THREW) return;
    int signal = outcome->signal ? outcome->signal : signal_behind_shell(outcome);
    if (is_fault(signal) || (!signal && outcome->exit_status == VALGRIND_STATUS)) {
        crash->frames = g_ptr_array_new_with_free_func(g_free);
        crash->kind = read_log(crash, outcome, signal, profile);
    } else if (signal == SIGKILL || signal == SIGXCPU || signal == SIGXFSZ) {
        crash->kind = CRASH_RESOURCE;
    }
}

static void describe_text(json_t *details, const char *key, const char *text) {
    if (text && *text) json_object_set_new(details, key, json_of_text(text, -1));
}

void crash_describe(const Crash *crash, json_t *details) {
    json_t *stack = json_array();
    for (guint i = 0; crash->frames && i < crash->frames->len; i++)
        json_array_append_new(stack, json_of_text(crash->frames->pdata[i], -1));
    json_object_set_new(details, "stack", stack);
    g_autofree char *callers = crash->callers ? g_strjoinv(", from ", crash->callers) : NULL;
    if (callers)
        json_object_set_new(details, "summary", json_pack("[s+]", "called from ", callers));
    describe_text(details, "crash_report", crash->report);
    describe_text(details, "crash_address", crash->facts.address);
    describe_text(details, "crash_instruction", crash->facts.instruction);
    describe_text(details, "crash_stdout", crash->output);
    describe_text(details, "crash_stderr", crash->log);
}

void crash_clear(Crash *crash) {
    const CrashFacts *facts = &crash->facts;
    char *texts[] = {crash->title,   crash->signature,   crash->report, crash->output,
                     crash->log,     facts->what,        facts->file,   facts->function,
                     facts->address, facts->instruction, crash->site};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
    g_strfreev(crash->callers);
    g_clear_pointer(&crash->frames, g_ptr_array_unref);
    *crash = (Crash){.kind = CRASH_NONE};
}
