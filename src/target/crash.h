/* Reads what a dying target left behind into a title and a stable signature. */
#pragma once

#include "base/json.h"
#include "target/process.h"
#include "target/target.h"

typedef enum {
    CRASH_NONE,     /* an ordinary exit, or a message that the profile calls benign */
    CRASH_RESOURCE, /* gave up for want of memory: not the target's fault */
    CRASH_FAULT,
} CrashKind;

/* What a log says of a death, apart from its stack. A field is NULL if the log does not say. */
typedef struct {
    char *what;            /* "heap-buffer-overflow (read)", "assertion failed: n < 4", "SIGSEGV" */
    char *file, *function; /* where an assertion stands */
    char *address, *instruction;
    bool deliberate; /* the program stopped itself, so its top frames are those that do so */
} CrashFacts;

typedef struct {
    CrashKind kind;
    char *title;     /* "heap-buffer-overflow (read) in duk_hstring_char_code_at" */
    char *signature; /* the same across runs, addresses and rebuilds */
    bool vague;      /* many bugs may share the signature until a debugger tells them apart */
    bool is_late; /* a check that fails long after the fault, and in one place for all, as for leaks
                   */
    char *site;   /* "duk_hstring_char_code_at"; NULL if unknown */
    GStrv callers;      /* of that, as far as the signature has them; may be NULL */
    GPtrArray *frames;  /* function names, innermost first */
    char *report;       /* the part of the log that describes it */
    char *output, *log; /* the ends of standard output and standard error */
    CrashFacts facts;
    const Profile *profile; /* not owned; may be NULL */
} Crash;

void crash_clear(Crash *crash);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Crash, crash_clear)

/* Looks at an outcome of any end, and is quick unless the target died. A log counts only beside a
 * fatal signal or valgrind's exit status, since a case can print anything. `profile` may
 * be NULL. */
void crash_read(Crash *crash, const Outcome *outcome, const Profile *profile);

static inline bool crash_is_leak(const Crash *crash) {
    return g_strcmp0(crash->facts.what, "memory leak") == 0;
}

/* Gives a stack to a crash that lacks one, and sharpens a vague one, by rerunning `words` under a
 * debugger with the file `input` (or nothing) as standard input. Leaves it as it is where there is
 * no need, no debugger or no repeat. */
void crash_debug(Crash *crash, char *const *words, char *const *environment, const char *input,
                 const Limits *limits);

/* The second half of crash_debug: takes in what data/crash/backtrace.gdb printed. False if the
 * program did not die. */
bool crash_read_debugger(Crash *crash, const GString *transcript);

/* Adds "stack", "crash_report" and what else signatures can match to a finding's details:
 * "crash_address", "crash_instruction", "crash_stdout" and "crash_stderr". */
void crash_describe(const Crash *crash, json_t *details);

/* Settings that make sanitizers report in full and abort at the first fault. NULL-terminated. */
extern const char *const crash_environment[];

/* What goes before a command line to run it under valgrind. NULL-terminated. */
extern const char *const crash_valgrind_launcher[];
