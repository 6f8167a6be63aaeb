#include <sys/stat.h>

#include "base/file.h"
#include "base/stop.h"
#include "cli/cli.h"
#include "trial/trial.h"

enum { DEFAULT_TIMEOUT = 10 * G_USEC_PER_SEC, MICROSECONDS_A_BYTE = 5 };

typedef struct {
    Options options;
    const Language *language; /* if the user named one */
    Panel *panel;
    Trial *trial;
    json_t *results;
    bool found;
} Check;

static void close_panel(Check *check) {
    g_clear_pointer(&check->trial, trial_free);
    g_clear_pointer(&check->panel, panel_close);
}

static void check_clear(Check *check) {
    close_panel(check);
    json_decref(check->results);
    options_clear(&check->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

static bool open_panel_for(Check *check, const char *path, GError **error) {
    const Language *language = check->language ? check->language : language_of_file(path);
    if (!language)
        return error_set(error, "cannot tell the language of %s from its name; pass --language",
                         path);
    if (check->panel && check->panel->language == language) return true;
    close_panel(check);
    check->panel = options_open_panel(&check->options, language->name, error);
    if (check->panel) check->trial = trial_new(check->panel, check->panel->implementations);
    return check->panel != NULL;
}

static void print_indented(const char *text) {
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", 0);
    for (GStrv line = lines; *line; line++) cli_print("    %s\n", *line);
}

static void print_result(const json_t *result) {
    const char *why = json_text_at(result, json_object_get(result, "title") ? "title" : "reason");
    cli_print("%s: %s%s%s%s\n", json_text_at(result, "file"), json_text_at(result, "verdict"),
              json_is_true(json_object_get(result, "ignored")) ? " (ignored)" : "",
              *why ? ": " : "", why);
    size_t i;
    const json_t *line;
    json_array_foreach(json_object_get(result, "summary"), i, line)
        print_indented(json_string_value(line));
}

/* Adds what finding.json would hold, but for what only a campaign knows. */
static bool describe_finding(Check *check, const Finding *finding, json_t *result) {
    g_autoptr(json_t) all = finding_to_json(finding);
    json_object_del(all, "count");
    json_object_del(all, "first_seen");
    json_object_update_missing(result, all);
    bool ignored = ignore_matches(check->options.ignored, finding);
    json_object_set_new(result, "ignored", json_boolean(ignored));
    return !ignored;
}

static bool check_case(Check *check, const Case *test, const char *name, GError **error) {
    g_auto(Verdict) verdict;
    verdict_init(&verdict);
    Reproduction reproduction;
    if (!trial_confirm(check->trial, test, &verdict, &reproduction, error)) return false;
    if (stop_requested()) return error_set(error, "interrupted while checking %s", name);

    json_t *result =
        json_pack("{so ss}", "file", json_of_text(name, -1), "verdict", verdict_name(verdict.kind));
    json_array_append_new(check->results, result);
    if (verdict_is_finding(&verdict)) {
        g_autoptr(Finding) finding = trial_finding(check->trial, test, &verdict, reproduction);
        check->found |= describe_finding(check, finding, result);
    } else {
        check->found |= verdict.kind == VERDICT_HANG || verdict.kind == VERDICT_MEMORY;
        if (verdict.detail->len)
            json_object_set_new(result, "reason", json_of_text(verdict.detail->str, -1));
    }
    if (!check->options.json) print_result(result);
    return true;
}

static bool check_file(Check *check, const char *path, GError **error) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!open_panel_for(check, path, error)) return false;
    if (!check->panel->language->read(check->panel, path, cases, names, error)) return false;
    for (guint i = 0; i < cases->len; i++)
        if (!check_case(check, cases->pdata[i], names->pdata[i], error)) return false;
    return true;
}

/* In a folder, only the files that some language claims are checked. */
static bool list_files(GStrv operands, GPtrArray *paths, GError **error) {
    for (; *operands; operands++) {
        guint before = paths->len;
        if (!file_list(*operands, paths, error)) return false;
        for (guint i = paths->len; i > before; i--) {
            const char *path = paths->pdata[i - 1];
            if (!g_str_equal(path, *operands) && !language_of_file(path))
                g_ptr_array_remove_index(paths, i - 1);
        }
        if (paths->len == before)
            return error_set(error, "%s is neither a file nor a folder with cases in it",
                             *operands);
    }
    return true;
}

/* A large pickle takes seconds a megabyte to read in Python. */
static gint64 default_timeout(const GPtrArray *paths) {
    gint64 largest = 0;
    struct stat status;
    for (guint i = 0; i < paths->len; i++)
        if (stat(paths->pdata[i], &status) == 0) largest = MAX(largest, status.st_size);
    return DEFAULT_TIMEOUT + MICROSECONDS_A_BYTE * largest;
}

static ExitStatus run(const Command *command, GStrv words, GError **error) {
    g_auto(Check) check = {.results = json_array()};
    g_autofree char *language = NULL;
    const GOptionEntry own[] = {{"language", 'l', 0, G_OPTION_ARG_STRING, &language,
                                 "js or pickle (default: by each file's extension)", "NAME"},
                                {0}};
    OptionGroups groups = OPTIONS_TARGETS | OPTIONS_LANGUAGES | OPTIONS_IGNORE | OPTIONS_JSON;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!options_parse(&check.options, command, groups, own, words, error) ||
        !options_expect(&check.options, command, 1, G_MAXUINT, error) ||
        (language && !(check.language = language_named(language, error))) ||
        !list_files(check.options.operands, paths, error))
        return EXIT_TROUBLE;
    if (!check.options.limits.timeout) check.options.limits.timeout = default_timeout(paths);

    for (guint i = 0; i < paths->len; i++)
        if (!check_file(&check, paths->pdata[i], error)) return EXIT_TROUBLE;
    if (check.options.json) cli_print_json(check.results);
    return check.found ? EXIT_FINDINGS : EXIT_CLEAN;
}

const Command check_command = {
    "check", "FILE...",
    "Judge your own scripts or pickles: do they crash, or get different answers?",
    "  quarrel check model.pkl\n"
    "  quarrel check -t js102 test.js          compare its JIT with its interpreter\n"
    "  quarrel check -t duk -t mujs --json tests/\n",
    run};
