/* Makes an implementation of each CPython, and learns what the cases may ask of it. */
#include "base/words.h"
#include "lang/pickle/launcher.h"
#include "lang/pickler/grammar.h"
#include "lang/pickler/state.h"
#include "target/scratch.h"

enum { CASES_A_PROCESS = 5000 }; /* leaks add up */

static bool add_driver(Implementation *python, const Target *target, GError **error) {
    const char *driver = scratch_asset("drivers/python/cases.py", error);
    if (!driver) return false;
    g_auto(GStrv) flags = profile_words(python->profile, "driver", "flags");
    g_auto(GStrv) environment = profile_words(python->profile, "driver", "environment");
    words_append(&python->serve, flags);
    words_append(&python->serve, (char *[]){(char *)driver, (char *)runner_token(), NULL});
    python->command = words_join(flags, (char *[]){"@@", NULL});
    words_append(&python->environment, environment);
    words_append(&python->environment, target->environment);
    python->channel = CHANNEL_PIPE;
    python->lacks_realms = true;
    python->restart_after = CASES_A_PROCESS;
    return true;
}

/* Implementation.role holds its traits. */
static bool learn_traits(Implementation *python, const Target *target, GError **error) {
    g_auto(Outcome) outcome = outcome_blank();
    g_auto(GStrv) lines = launcher_ask(python, target, "drivers/python/traits.py", &outcome, error);
    if (!lines) return false;
    if (g_strv_length(lines) < 2 || !g_str_has_prefix(lines[1], "usable"))
        return error_set(error, "%s is not CPython 3.11 or later, which the pickler's cases need",
                         target->text);
    g_auto(GStrv) traits = g_strsplit(lines[1], " ", 0);
    for (GStrv trait = traits; *trait; trait++) python->role |= (int)condition_named(*trait);
    python->version = g_strdup(lines[0]);
    return true;
}

static bool add_target(Panel *panel, const Target *target, GError **error) {
    if (target->prefix)
        return error_set(error, "%s: is no prefix for pickler; name a Python", target->prefix);
    g_autoptr(GPtrArray) profiles = profile_list("pickler");
    g_autoptr(Implementation) python = implementation_new(target->name);
    python->profile = target->profile ? target->profile : profiles->pdata[0];
    launcher_set(python, target);
    if (!launcher_unwrap_python(python, target, error) || !learn_traits(python, target, error) ||
        !add_driver(python, target, error))
        return false;
    g_ptr_array_add(panel->implementations, g_steal_pointer(&python));
    return true;
}

/* The first that fails a case names its finding, so their order must not be that of -t. */
static int newest_first(const void *a, const void *b) {
    return strverscmp((*(Implementation *const *)b)->version,
                      (*(Implementation *const *)a)->version);
}

/* A case runs on every interpreter, so it uses only what they all have. But any can run threads. */
bool pickler_probe_targets(Panel *panel, GError **error) {
    uint64_t all = G_MAXUINT64, any = 0;
    for (guint i = 0; i < panel->targets->len; i++) {
        if (!add_target(panel, panel->targets->pdata[i], error)) return false;
        const Implementation *python = panel->implementations->pdata[i];
        all &= python->role;
        any |= python->role;
    }
    g_ptr_array_sort(panel->implementations, newest_first);
    ((PicklerState *)panel->state)->traits = all | (any & CONDITION(threads));
    return true;
}

void pickler_diagnose(const Panel *panel, GString *text) {
    for (guint i = 0; i < panel->implementations->len; i++) {
        const Implementation *python = panel->implementations->pdata[i];
        g_string_append_printf(
            text, "%s (%s)\n  failing allocations: %s\n  racing threads: %s\n", python->version,
            python->launcher[0],
            python->role & CONDITION(testcapi) ? "yes" : "no, it lacks _testcapi",
            python->role & CONDITION(threads) ? "yes" : "no, it is not a free-threaded build");
    }
}
