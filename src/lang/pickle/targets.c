/* Makes an implementation of each target: a Python with our driver in it, a shipped adapter, or a
 * user's program that speaks the adapter protocol itself. */
#include "base/asset.h"
#include "base/words.h"
#include "lang/pickle/effort.h"
#include "lang/pickle/reading.h"
#include "lang/pickle/state.h"
#include "target/crash.h"
#include "target/scratch.h"

enum { PROBE_TIMEOUT = 30 * G_USEC_PER_SEC };

static const Profile *built_in(const char *name) {
    g_autoptr(GPtrArray) profiles = profile_list("pickle");
    for (guint i = 0; i < profiles->len; i++)
        if (g_str_equal(((Profile *)profiles->pdata[i])->name, name)) return profiles->pdata[i];
    return NULL;
}

static void add_variable(Implementation *implementation, const char *name, const char *value) {
    g_autofree char *setting = g_strconcat(name, "=", value, NULL);
    if (value && *value) words_add(&implementation->environment, setting);
}

/* python3 on PATH may be a shim or a wrapper, which would not work confined. The real one gets
 * whatever the wrapper set to find its libraries. Scripts are run as files, since with -c Python
 * would import from the current folder, which may have come with the pickle. */
static bool unwrap_python(Implementation *implementation, const Target *target, GError **error) {
    char *script = (char *)scratch_asset("drivers/python/locate.py", error);
    if (!script) return false;
    g_auto(GStrv) words = words_join(implementation->launcher, (char *[]){"-S", script, NULL});
    g_auto(Outcome) outcome = outcome_blank();
    if (!process_run(&(Launch){words, target->environment}, &(Limits){PROBE_TIMEOUT}, &outcome,
                     error))
        return false;
    g_auto(GStrv) lines = g_strsplit(outcome.output->str, "\n", 0);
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

/* Copies out the script, and what lies beside it for it to import. */
static bool add_script(Implementation *implementation, const char *script, GError **error) {
    if (!asset_find(script))
        return error_set(error, "there is no built-in driver %s; use -t adapter:PROGRAM", script);
    g_autofree char *folder = g_path_get_dirname(script);
    for (const Asset *asset = assets; asset->name; asset++)
        if (g_str_has_prefix(asset->name, folder) && !scratch_asset(asset->name, error))
            return false;
    words_add(&implementation->serve, scratch_asset(script, error));
    return true;
}

static bool add_driver(Implementation *implementation, const Target *target, GError **error) {
    const Profile *profile = implementation->profile;
    g_autofree char *script = profile ? profile_value(profile, "driver", "script") : NULL;
    implementation->role =
        script && g_str_has_suffix(script, "/serve.py") ? DRIVER_PLAIN : DRIVER_ADAPTER;
    if (implementation->role != DRIVER_ADAPTER) implementation->renewal = RENEWAL;
    if (!profile) return true;
    g_auto(GStrv) flags = profile_words(profile, "driver", "flags");
    g_auto(GStrv) environment = profile_words(profile, "driver", "environment");
    words_append(&implementation->serve, flags);
    words_append(&implementation->environment, environment);
    if (!script) return true;
    if (g_str_has_suffix(script, ".py") && !unwrap_python(implementation, target, error))
        return false;
    return add_script(implementation, script, error);
}

/* A target runs in a folder of its own, so words that name files are made absolute. */
static void set_launcher(Implementation *implementation, const Target *target) {
    words_add(&implementation->launcher, target->program);
    for (GStrv flag = target->flags; *flag; flag++) {
        bool is_file = g_file_test(*flag, G_FILE_TEST_IS_REGULAR);
        g_autofree char *word = is_file ? g_canonicalize_filename(*flag, NULL) : g_strdup(*flag);
        words_add(&implementation->launcher, word);
    }
}

static void set_environment(Implementation *implementation) {
    g_autofree char *end = g_strconcat(runner_token(), "c", NULL);
    g_autofree char *folder = g_get_current_dir();
    words_append(&implementation->environment, (char *const *)crash_environment);
    add_variable(implementation, "QUARREL_END", end);
    add_variable(implementation, "QUARREL_FOLDER", folder);
    add_variable(implementation, "NODE_PATH", g_getenv("NODE_PATH"));
}

static bool ask(const Panel *panel, Implementation *implementation, Outcome *outcome,
                GError **error) {
    g_auto(Case) test = case_blank();
    g_string_assign(test.text, "U\4text."); /* a string, so that an unknown encoding shows now */
    const char *encoding = panel_settings(panel)->encoding;
    if (encoding) settings_add_word(test.settings, "encoding", encoding);
    g_autoptr(GString) request = g_string_new("");
    pickle_encode(panel, implementation, &test, REQUEST_EXPLAIN, request);
    g_autoptr(Runner) runner = runner_new(implementation, &panel->limits, ".pkl");
    return runner_run(runner, &request, &outcome, 1, error);
}

static char *last_line(const GString *log) {
    g_autofree char *text = g_strchomp(g_strdup(log->str));
    const char *newline = strrchr(text, '\n');
    return g_strdup(newline ? newline + 1 : text);
}

/* A Python is named by its version, and an adapter by its first reader. */
static void learn_names(Implementation *implementation, const GString *reply,
                        const Reading *first) {
    Slice all = {reply->str, reply->len};
    const char *line = slice_starts(all, "version ") ? all.text + strlen("version ") : NULL;
    implementation->version = line ? g_strndup(line, strcspn(line, "\n")) : NULL;
    g_free(implementation->name);
    implementation->name = implementation->role != DRIVER_ADAPTER
                               ? g_strdup(implementation->version)
                               : g_strndup(first->name.text, first->name.size);
    if (slice_has(all, "\nloader _pickle+peek\n") && implementation->role == DRIVER_PLAIN) {
        implementation->role = DRIVER_NATIVE;
        implementation->holds_replies = true;
    }
}

static bool probe(const Panel *panel, Implementation *implementation, const Target *target,
                  GError **error) {
    g_auto(Outcome) outcome = outcome_blank();
    if (!ask(panel, implementation, &outcome, error)) return false;
    Readings readings;
    readings_parse(&readings, &(Hearing){NULL, &implementation, &outcome, 1});
    if (!readings.count) {
        g_autofree char *complaint = last_line(outcome.log);
        return error_set(error, "%s gave no reading of a pickle: %s", target->text,
                         *complaint ? complaint : "see docs/pickle-adapters.md for the protocol");
    }
    if (slice_starts(readings.all[0].fields[FIELD_ERROR], "LookupError"))
        return error_set(error, "%s has no text encoding %s; try latin-1 or bytes", target->text,
                         panel_settings(panel)->encoding);
    learn_names(implementation, outcome.output, readings.all);
    return true;
}

static bool add_target(Panel *panel, const Target *target, GError **error) {
    g_autoptr(Implementation) implementation = implementation_new(target->name);
    const char *prefix = target->prefix ? target->prefix : "python";
    implementation->profile = target->profile ? target->profile : built_in(prefix);
    implementation->channel = CHANNEL_PIPE;
    if (!implementation->profile && !g_str_equal(prefix, "adapter"))
        return error_set(
            error, "%s: is no prefix for pickle; use adapter:, scanner: or pickleparser:", prefix);
    set_launcher(implementation, target);
    set_environment(implementation);
    if (!add_driver(implementation, target, error)) return false;
    words_append(&implementation->environment, target->environment);
    if (!probe(panel, implementation, target, error)) return false;
    GPtrArray *all = panel->implementations;
    bool leads = implementation->role != DRIVER_ADAPTER &&
                 (!all->len || ((Implementation *)all->pdata[0])->role == DRIVER_ADAPTER);
    g_ptr_array_insert(all, leads ? 0 : -1, g_steal_pointer(&implementation));
    return true;
}

static bool has_python(const Panel *panel) {
    const GPtrArray *all = panel->implementations;
    return all->len && ((Implementation *)all->pdata[0])->role != DRIVER_ADAPTER;
}

/* Two builds of one version are told apart by their paths. */
static void make_names_distinct(GPtrArray *implementations) {
    for (guint i = 1; i < implementations->len; i++) {
        Implementation *later = implementations->pdata[i];
        for (guint k = 0; k < i; k++) {
            if (!g_str_equal(((Implementation *)implementations->pdata[k])->name, later->name))
                continue;
            g_autofree char *name = later->name;
            later->name = g_strdup_printf("%s at %s", name, later->launcher[0]);
        }
    }
}

bool pickle_probe_targets(Panel *panel, GError **error) {
    if (!panel->targets_named) g_ptr_array_set_size(panel->targets, 1);
    for (guint i = 0; i < panel->targets->len; i++)
        if (!add_target(panel, panel->targets->pdata[i], error)) return false;
    make_names_distinct(panel->implementations);
    if (has_python(panel)) return true;
    g_autoptr(GPtrArray) found = target_search("pickle");
    if (!found->len)
        return error_set(error, "an adapter needs a Python to compare with; add -t PYTHON");
    g_ptr_array_insert(panel->targets, 0, g_ptr_array_steal_index(found, 0));
    return add_target(panel, panel->targets->pdata[0], error);
}

static void diagnose_reading(const Reading *reading, GString *text) {
    g_string_append_printf(text, "  %-14.*s", SLICE_FORMAT(reading->name));
    const char *separator = " ";
    for (Field field = FIELD_VALUE; field <= FIELD_STACK; field++) {
        if (!reading->fields[field].text) continue;
        g_string_append_printf(text, "%s%s", separator, field_name(field));
        separator = ", ";
    }
    g_string_append_printf(text, "%sglobals, errors\n", separator);
}

void pickle_diagnose(const Panel *panel, GString *text) {
    static const char *const drivers[] = {
        [DRIVER_NATIVE] = "driven from C",
        [DRIVER_PLAIN] = "driven in plain Python, which is slower: it cannot load the C module",
        [DRIVER_ADAPTER] = "through an adapter",
    };
    for (guint i = 0; i < panel->implementations->len; i++) {
        Implementation *implementation = panel->implementations->pdata[i];
        g_string_append_printf(text, "%s (%s), %s. Compared:\n", implementation->name,
                               implementation->launcher[0], drivers[implementation->role]);
        g_auto(Outcome) outcome = outcome_blank();
        ask(panel, implementation, &outcome, NULL);
        Readings readings;
        readings_parse(&readings, &(Hearing){NULL, &implementation, &outcome, 1});
        for (size_t k = 0; k < readings.count; k++) diagnose_reading(&readings.all[k], text);
    }
    settings_print(panel_settings(panel), text);
}
