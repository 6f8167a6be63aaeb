/* Runs requests on one implementation, whatever its channel, restarting it as needed. One thread
 * owns a runner.
 *
 * For CHANNEL_PROCESS and CHANNEL_REPRL a request is the case file. For CHANNEL_PIPE it is
 * whatever the driver reads from standard input, framing included. The driver answers each
 * request, and the greeting, on standard output: any bytes, then runner_token(), a status letter
 * and a newline. The letters are c (clean), t (threw), s (syntax error), x (exhausted) and h (hung,
 * and stopped by the driver). A capital letter also asks for a new process. */
#pragma once

#include "target/crash.h"

typedef struct Runner Runner;

/* The cases of one process that are worth remembering, for a crash that needs earlier ones. */
enum { RUNNER_HISTORY = 2048 };

/* Random letters and digits, new for each run of quarrel, so that no case can forge a reply. The
 * language hands it to its driver, in the greeting or on the command line. */
const char *runner_token(void);

/* Nothing is started until the first request. Case files end in `extension`: ".js". */
Runner *runner_new(Implementation *implementation, const Limits *limits, const char *extension);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/* Fills one outcome for each request; a death is charged to the request that caused it. False only
 * if the implementation cannot be started. */
bool runner_run(Runner *runner, GString *const *requests, Outcome *const *outcomes, size_t count,
                GError **error);

/* One request, in a process that has run no other. */
bool runner_run_fresh(Runner *runner, GString *request, Outcome *outcome, GError **error);

/* A case as a user would run it. */
typedef struct {
    const GString *text;
    char *const *flags; /* its own, which go after the implementation's; may be NULL */
    const char *origin; /* the user's file, if the text may load others beside it; absolute */
    bool in_its_folder; /* it looks for those in the current folder */
    bool is_module;
} CaseFile;

/* Runs a file through the implementation's `command`, in a process of its own. Very long output
 * is abridged, and ends in a hash of it all. */
bool runner_run_file(Runner *runner, CaseFile file, Outcome *outcome, GError **error);

/* That command in full, with @@ for the file; NULL if there is none. */
GStrv runner_command(const Runner *runner, CaseFile file);

/* Gets a crash's stack from a debugger, if it lacks one: by running `file` if there is a `command`,
 * else by sending `request`. */
void runner_debug(Runner *runner, CaseFile file, const GString *request, Crash *crash);

/* Ends the process, so that the next request gets a new one. */
void runner_restart(Runner *runner);

/* Some faults, such as leaks, show only when a process exits. With this on, a process whose turn is
 * over is let exit rather than killed, and a crash then becomes the outcome of its last request. */
void runner_watch_exits(Runner *runner, bool watches);

/* Lets the process exit now. True, with the outcome, if it crashed in doing so. */
bool runner_retire(Runner *runner, Outcome *outcome);

void runner_set_timeout(Runner *runner, gint64 microseconds);

/* How many edges an instrumented build has, once it has started; else 0. */
guint32 runner_edge_count(const Runner *runner);
