#include "lang/pickle/launcher.h"

#include "base/words.h"
#include "target/process.h"
#include "target/scratch.h"

enum { PROBE_TIMEOUT = 30 * G_USEC_PER_SEC };

/* A target runs in a folder of its own, so words that name files are made absolute. */
void launcher_set(Implementation *implementation, const Target *target) {
    words_add(&implementation->launcher, target->program);
    for (GStrv flag = target->flags; *flag; flag++) {
        bool is_file = g_file_test(*flag, G_FILE_TEST_IS_REGULAR);
        g_autofree char *word = is_file ? g_canonicalize_filename(*flag, NULL) : g_strdup(*flag);
        words_add(&implementation->launcher, word);
    }
}

/* Scripts are run as files, since with -c Python would import from the current folder, which may
 * have come with the pickle. */
GStrv launcher_ask(const Implementation *implementation, const Target *target, const char *script,
                   Outcome *outcome, GError **error) {
    char *path = (char *)scratch_asset(script, error);
    if (!path) return NULL;
    g_auto(GStrv) words = words_join(implementation->launcher, (char *[]){"-S", path, NULL});
    g_auto(GStrv) environment = words_join(implementation->environment, target->environment);
    if (!process_run(&(Launch){words, environment}, &(Limits){PROBE_TIMEOUT}, outcome, error))
        return NULL;
    return g_strsplit(outcome->output->str, "\n", 0);
}

/* The real one gets whatever the wrapper set to find its libraries. */
bool launcher_unwrap_python(Implementation *implementation, const Target *target, GError **error) {
    g_auto(Outcome) outcome = outcome_blank();
    g_auto(GStrv) lines =
        launcher_ask(implementation, target, "drivers/python/locate.py", &outcome, error);
    if (!lines) return false;
    if (g_strv_length(lines) < 2 || !g_str_equal(lines[0], "python") || !*lines[1]) {
        g_autofree char *ending = outcome_describe(&outcome);
        return error_set(
            error,
            "%s is not a working Python 3: it %s; name one with -t, or use -t adapter:PROGRAM",
            target->text, ending);
    }
    bool names_python_later = /* as in "nice python3" or "env -u NAME python3" */
        *target->flags && (**target->flags != '-' || g_str_equal(target->name, "env"));
    if (names_python_later) return true;
    g_free(implementation->launcher[0]);
    implementation->launcher[0] = g_strdup(lines[1]);
    words_append(&implementation->environment, lines + 2);
    return true;
}
