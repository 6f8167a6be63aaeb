/* Names a finding by what its reduced case still does. A callback that re-enters a pickler can make
 * it crash in a dozen places for want of one guard, so there the call names the finding, and the
 * stack does not. */
#include "lang/pickler/source.h"
#include "lang/pickler/state.h"
#include "target/crash/pattern.h"

enum { RANK_FAULT = 5, RANK_DIFFERENCE = 20, RANK_LEAK = 30, SUMMARY_WIDTH = 160 };

/* What a case does to the pickler or unpickler. Each text is NULL if it does no such thing. */
typedef struct {
    const char *stage; /* "dump" or "load" */
    bool starves, races;
    char *caller;       /* the first method that calls hook() */
    char *reentry;      /* "a callback uses pickler.clear_memo" */
    char *interference; /* any other kind: "__hash__ raises" */
} Conduct;

static void conduct_clear(Conduct *conduct) {
    g_free(conduct->caller);
    g_free(conduct->reentry);
    g_free(conduct->interference);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conduct, conduct_clear)

/* The group `it` of the first match, or NULL. */
static char *find(LogPattern *pattern, const char *text) {
    g_autoptr(GMatchInfo) match = text ? pattern_find(pattern, text) : NULL;
    return match ? pattern_group(match, "it") : NULL;
}

static char *describe_reentry(const Conduct *conduct, const char *body, const char *hook) {
    PATTERN(use, "\\b(?<it>(?:un)?pickler\\.[\\w.]+)");
    PATTERN(racer, "race\\(.*pickler\\.");
    g_autofree char *call = find(&use, hook);
    if (conduct->races && (call || pattern_is_in(&racer, body)))
        return g_strconcat("threads share one ", *conduct->stage == 'l' ? "un" : "", "pickler",
                           NULL);
    return call ? g_strconcat("a callback uses ", call, NULL) : NULL;
}

static char *describe_raise(const Conduct *conduct) {
    return g_strconcat(conduct->caller ? conduct->caller : "a callback", " raises", NULL);
}

static char *describe_interference(const Conduct *conduct, const char *body, const char *hook) {
    if (conduct->starves) return g_strdup("an allocation fails");
    if (strstr(body, "kept.append")) return g_strdup("a file keeps its argument");
    if (hook && strstr(hook, "held"))
        return g_strconcat(conduct->races ? "a thread" : "a callback", " changes a container",
                           NULL);
    return hook && strstr(hook, "raise") ? describe_raise(conduct) : NULL;
}

static Conduct conduct_of(const char *body) {
    PATTERN(definition, "^def hook\\(\\):(?<it>.*(?:\\n .*)*)");
    PATTERN(caller, "^(?<indent> +)def (?<it>\\w+)\\(.*(?:\\n\\k<indent> .*)*?\\bhook\\(\\)");
    g_autofree char *hook = find(&definition, body);
    Conduct conduct = {strstr(body, "npickler") ? "load" : "dump", strstr(body, "starve("),
                       strstr(body, "race("), find(&caller, body)};
    if (!strstr(body, "kept.append")) conduct.reentry = describe_reentry(&conduct, body, hook);
    conduct.interference = describe_interference(&conduct, body, hook);
    return conduct;
}

static void rename_finding(Finding *finding, const char *what, const char *place,
                           const char *when) {
    g_free(finding->key);
    g_free(finding->title);
    finding->key = g_strconcat(what, " in ", place, when ? ", when " : NULL, when, NULL);
    finding->title = g_utf8_make_valid(finding->key, -1);
}

/* The innermost function on the stack that is _pickle's own, or NULL. A failed allocation in the
 * Python code that it calls is the interpreter's affair. */
static char *pickle_function(const Profile *profile, const json_t *stack, bool starves) {
    g_autofree char *functions = profile_value(profile, "pickler", "functions");
    for (size_t i = 0; functions && i < json_array_size(stack); i++) {
        const char *name = json_string_value(json_array_get(stack, i));
        if (starves && g_str_has_prefix(name, "_PyEval_")) break;
        if (g_regex_match_simple(functions, name, 0, 0)) return g_strndup(name, strcspn(name, "."));
    }
    return NULL;
}

static void name_crash(const Profile *profile, const Conduct *conduct, Finding *finding) {
    g_autofree char *signal = g_strdup(finding->title);
    g_autofree char *function =
        pickle_function(profile, json_object_get(finding->details, "stack"), conduct->starves);
    if (conduct->reentry)
        rename_finding(finding, "crash", conduct->stage, conduct->reentry);
    else if (function)
        rename_finding(finding, "crash", function, conduct->interference);
    else if (conduct->interference)
        rename_finding(finding, signal, conduct->stage, conduct->interference);
    else
        return;
    json_object_set_new(finding->details, "summary", json_pack("[o]", json_of_text(signal, -1)));
}

/* The first method that a class has of its own, or NULL. */
static char *describe_method(const char *body) {
    PATTERN(method, "^ +def (?!__init__)(?<it>\\w+)");
    g_autofree char *name = find(&method, body);
    return name ? g_strconcat("it calls ", name, NULL) : NULL;
}

/* The first thing from the standard library that not every case has, or else a method. */
static char *describe_graph(const char *body) {
    PATTERN(library, "\\b(?!self|file|io\\.|(?:un)?pickler|pickle\\.(?:dumps|[A-Z]{2}))"
                     "(?<it>[a-z]{2,}\\.\\w+)");
    g_autofree char *name = find(&library, body);
    return name ? g_strconcat("it handles ", name, NULL) : describe_method(body);
}

/* Most leaks are on the way out from an error, and that tells them apart best. */
static char *describe_leak(const Conduct *conduct, const char *body, const GString *output) {
    PATTERN(last_error, "^(?<it>\\w+: .*)\\nleak$");
    g_autofree char *error = find(&last_error, output->str);
    if (error && conduct->caller) return describe_raise(conduct);
    if (conduct->reentry) return g_strdup(conduct->reentry);
    g_autofree char *gist = error ? error_gist(error) : NULL;
    return gist ? g_strconcat("it raises ", gist, NULL) : describe_graph(body);
}

/* A SystemError, or freed memory. */
static void name_fault(const Conduct *conduct, const char *body, const char *symptom,
                       Finding *finding) {
    g_autofree char *kind = g_strndup(symptom, strcspn(symptom, ":"));
    g_autofree char *calling = describe_method(body);
    if (conduct->reentry)
        rename_finding(finding, kind, conduct->stage, conduct->reentry);
    else
        rename_finding(finding, symptom, conduct->stage,
                       conduct->interference ? conduct->interference : calling);
}

static json_t *first_lines(const GString *output) {
    json_t *summary = json_array();
    g_auto(GStrv) lines = g_strsplit(output->str, "\n", 6);
    for (guint i = 0; i + 1 < g_strv_length(lines); i++)
        json_array_append_new(summary,
                              json_of_text(lines[i], MIN(strlen(lines[i]), SUMMARY_WIDTH)));
    return summary;
}

void pickler_describe(G_GNUC_UNUSED const Panel *panel, const Results *results,
                      const Verdict *verdict, Finding *finding) {
    size_t side = MAX(g_bit_nth_lsf(verdict->sides, -1), 0);
    const GString *output = results->outcomes[side].output;
    const char *body = source_body(results->test->text);
    g_auto(Conduct) conduct = conduct_of(body);
    if (verdict->kind == VERDICT_CRASH) {
        name_crash(results->implementations[side]->profile, &conduct, finding);
    } else if (verdict->kind == VERDICT_MEMORY) {
        g_autofree char *leak = describe_leak(&conduct, body, output);
        rename_finding(finding, verdict->key->str, conduct.stage, leak);
        finding->rank = RANK_LEAK;
    } else if (verdict->detail->len) {
        json_object_set_new(finding->details, "summary", first_lines(output));
        finding->rank = RANK_DIFFERENCE;
    } else {
        name_fault(&conduct, body, verdict->key->str, finding);
        finding->rank = RANK_FAULT;
    }
}
