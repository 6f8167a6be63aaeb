#include "history/script.h"

#include <string.h>

#include "target/process.h"

/* Under a git hook these variables would point every command at the user's work tree. */
#define PRELUDE                                                                                    \
    "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; "                                                 \
    "export GIT_TERMINAL_PROMPT=0 HGPLAIN=1 HGENCODING=utf-8; set -e; "

/* Enough for the ids of a few million commits. */
static const Limits limits = {.output = 256 << 20};

static bool run_shell(const Launch *launch, Outcome *outcome, GError **error) {
    if (!process_run(launch, &limits, outcome, error)) return false;
    return outcome->end != END_SKIPPED || error_set(error, "interrupted");
}

/* git follows its complaint with advice, so the line that it marks is better than the last. */
static const char *last_words(GString *log) {
    char *text = g_strchomp(log->str), *fatal = strstr(text, "fatal: ");
    if (fatal) {
        fatal[strcspn(fatal, "\n")] = '\0';
        return fatal + strlen("fatal: ");
    }
    const char *newline = strrchr(text, '\n');
    return newline ? newline + 1 : text;
}

char *script_output(const char *script, const char *folder, const char *first, const char *second,
                    GError **error) {
    g_autofree char *text = g_strconcat(PRELUDE, script, NULL);
    char *words[] = {"/bin/sh", "-c", text, "sh", (char *)first, (char *)second, NULL};
    g_auto(Outcome) outcome = outcome_blank();
    if (!run_shell(&(Launch){.words = words, .folder = folder}, &outcome, error)) return NULL;
    if (outcome.end == END_CLEAN) return g_strdup(g_strchomp(outcome.output->str));
    error_set(error, "%s", outcome.log->len ? last_words(outcome.log) : "no reason was given");
    return NULL;
}

bool script_run(const char *script, const char *folder, const char *first, const char *second,
                GError **error) {
    g_autofree char *output = script_output(script, folder, first, second, error);
    return output;
}

bool script_log(const char *script, const char *folder, char *const *environment, const char *log,
                bool *succeeded, GError **error) {
    static char wrapper[] =
        PRELUDE "exec >>\"$1\" 2>&1; printf '$ %s\\n' \"$2\"; exec /bin/sh -ec \"$2\"";
    char *words[] = {"/bin/sh", "-c", wrapper, "sh", (char *)log, (char *)script, NULL};
    g_auto(Outcome) outcome = outcome_blank();
    Launch launch = {.words = words, .environment = environment, .folder = folder};
    if (!run_shell(&launch, &outcome, error)) return false;
    *succeeded = outcome.end == END_CLEAN;
    return true;
}
