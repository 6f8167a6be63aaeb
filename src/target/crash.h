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

typedef struct {
    CrashKind kind;
    char *title;       /* "heap-buffer-overflow (read) in duk_hstring_char_code_at" */
    char *signature;   /* the same across runs, addresses and rebuilds */
    bool vague;        /* a bare signal, which many bugs share until a debugger tells them apart */
    GPtrArray *frames; /* function names, innermost first */
    char *report;      /* the part of the log that describes it */
} Crash;

void crash_clear(Crash *crash);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Crash, crash_clear)

/* Looks at an outcome of any end: sanitizers and valgrind report and then exit in the ordinary
 * way. Quick when there is no log. `profile` may be NULL. */
void crash_read(Crash *crash, const Outcome *outcome, const Profile *profile);

/* Sharpens a vague crash by rerunning `words` under a debugger, with the file `input` (or nothing)
 * as standard input. Leaves it as it is where there is no debugger or no repeat. */
void crash_debug(Crash *crash, char *const *words, char *const *environment, const char *input,
                 const Limits *limits);

/* Adds "stack", "crash_report" and what else signatures can match to a finding's details. */
void crash_describe(const Crash *crash, json_t *details);

/* Settings that make sanitizers report in full and stop at the first fault. NULL-terminated. */
extern const char *const crash_environment[];

/* What goes before a command line to run it under valgrind. NULL-terminated. */
extern const char *const crash_valgrind_launcher[];
