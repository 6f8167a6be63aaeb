/* Names a finding by what its reduced case still does. A callback that re-enters a pickler can make
 * it crash in a dozen places for want of one guard, so there the call names the finding, and the
 * stack does not. */
#include "base/text.h"
#include "lang/pickler/source.h"
#include "lang/pickler/state.h"
#include "target/crash/pattern.h"

enum { RANK_FAULT = 5, RANK_DIFFERENCE = 20, RANK_LEAK = 30, SUMMARY_WIDTH = 160 };

typedef enum {
    TRIGGER_NONE,
    TRIGGER_SHARING,
    TRIGGER_REENTRY,
    TRIGGER_ALLOCATION,
    TRIGGER_KEEPING,
    TRIGGER_RACE,
    TRIGGER_MUTATION,
    TRIGGER_RAISE,
    TRIGGER_METHOD,
    TRIGGER_LIBRARY,
    TRIGGER_ERROR,
} TriggerKind;

/* The tag goes in the key. In the title, the trigger's name goes between the other two. */
static const struct {
    const char *tag, *before, *after;
} trigger_words[] = {
    [TRIGGER_SHARING] = {"sharing", "threads share one ", ""},
    [TRIGGER_REENTRY] = {"reentry", "a callback uses ", ""},
    [TRIGGER_ALLOCATION] = {"allocation", "an allocation fails", ""},
    [TRIGGER_KEEPING] = {"keeping", "a file keeps its argument", ""},
    [TRIGGER_RACE] = {"race", "a thread changes a container", ""},
    [TRIGGER_MUTATION] = {"mutation", "a callback changes a container", ""},
    [TRIGGER_RAISE] = {"raise", "", " raises"},
    [TRIGGER_METHOD] = {"method", "it calls ", ""},
    [TRIGGER_LIBRARY] = {"library", "it handles ", ""},
    [TRIGGER_ERROR] = {"error", "it raises ", ""},
};

/* What brings a fault about. */
typedef struct {
    TriggerKind kind;
    const char *name; /* interned; "" for none */
} Trigger;

/* What a case does to the pickler or unpickler. */
typedef struct {
    const char *stage; /* "dump" or "load" */
    bool starves, races;
    const char *caller;            /* the first method that calls hook(); may be NULL */
    Trigger reentry, interference; /* the second is any other kind */
} Scenario;

/* The group `it` of the first match, interned, or NULL. */
static const char *find(LogPattern *pattern, const char *text) {
    g_autoptr(GMatchInfo) match = text ? pattern_find(pattern, text) : NULL;
    g_autofree char *group = match ? pattern_group(match, "it") : NULL;
    return group ? text_intern(group) : NULL;
}

static Trigger trigger_if(TriggerKind kind, const char *name) {
    return (Trigger){name ? kind : TRIGGER_NONE, name};
}

static Trigger find_reentry(const Scenario *scenario, const char *body, const char *hook) {
    PATTERN(use, "\\b(?<it>(?:un)?pickler\\.[\\w.]+)");
    PATTERN(racer, "race\\(.*pickler\\.");
    const char *call = find(&use, hook);
    if (scenario->races && (call || pattern_is_in(&racer, body)))
        return (Trigger){TRIGGER_SHARING, *scenario->stage == 'l' ? "unpickler" : "pickler"};
    return trigger_if(TRIGGER_REENTRY, call);
}

static Trigger find_interference(const Scenario *scenario, const char *body, const char *hook) {
    if (scenario->starves) return (Trigger){TRIGGER_ALLOCATION, ""};
    if (strstr(body, "kept.append")) return (Trigger){TRIGGER_KEEPING, ""};
    if (hook && strstr(hook, "held"))
        return (Trigger){scenario->races ? TRIGGER_RACE : TRIGGER_MUTATION, ""};
    if (!hook || !strstr(hook, "raise")) return (Trigger){0};
    return (Trigger){TRIGGER_RAISE, scenario->caller ? scenario->caller : "hook"};
}

static Scenario scenario_of(const char *body) {
    PATTERN(definition, "^def hook\\(\\):(?<it>.*(?:\\n .*)*)");
    PATTERN(caller, "^(?<indent> +)def (?<it>\\w+)\\(.*(?:\\n\\k<indent> .*)*?\\bhook\\(\\)");
    g_autoptr(GMatchInfo) match = pattern_find(&definition, body);
    g_autofree char *hook = match ? pattern_group(match, "it") : NULL;
    Scenario scenario = {strstr(body, "npickler") ? "load" : "dump", strstr(body, "starve("),
                         strstr(body, "race("), find(&caller, body)};
    if (!strstr(body, "kept.append")) scenario.reentry = find_reentry(&scenario, body, hook);
    scenario.interference = find_interference(&scenario, body, hook);
    return scenario;
}

/* Adds to the finding's key and title where the fault is, and what brings it about. */
static void qualify(Finding *finding, const char *place, Trigger trigger) {
    GString *key = g_string_new("");
    g_autoptr(GString) title = g_string_new("");
    g_string_printf(key, "pickler %s at=%s", finding->key, place);
    g_string_printf(title, "%s in %s", finding->title, place);
    if (trigger.kind) {
        g_string_append_printf(key, " %s=%s", trigger_words[trigger.kind].tag, trigger.name);
        g_string_append_printf(title, ", when %s%s%s", trigger_words[trigger.kind].before,
                               trigger.name, trigger_words[trigger.kind].after);
    }
    finding_rename(finding, g_string_free(key, FALSE), g_utf8_make_valid(title->str, -1));
}

/* The innermost function on the stack that is _pickle's own, or NULL. A failed allocation in the
 * Python code that it calls is a bug of the interpreter's, not of pickle's. */
static char *pickle_function(const Profile *profile, const json_t *stack, bool starves) {
    g_autofree char *functions = profile_value(profile, "pickler", "functions");
    for (size_t i = 0; functions && i < json_array_size(stack); i++) {
        const char *name = json_string_value(json_array_get(stack, i));
        if (starves && g_str_has_prefix(name, "_PyEval_")) break;
        if (g_regex_match_simple(functions, name, 0, 0)) return g_strndup(name, strcspn(name, "."));
    }
    return NULL;
}

static void name_crash(const Profile *profile, const Scenario *scenario, Finding *finding) {
    g_autofree char *function =
        pickle_function(profile, json_object_get(finding->details, "stack"), scenario->starves);
    bool reenters = scenario->reentry.kind;
    if (!reenters && !function && !scenario->interference.kind) return;
    json_object_set_new(finding->details, "summary",
                        json_pack("[o]", json_of_text(finding->title, -1)));
    if (reenters || function) finding_rename(finding, g_strdup("crash"), g_strdup("crash"));
    qualify(finding, function && !reenters ? function : scenario->stage,
            reenters ? scenario->reentry : scenario->interference);
}

/* The first method that a class has of its own. */
static Trigger find_method(const char *body) {
    PATTERN(method, "^ +def (?!__init__)(?<it>\\w+)");
    return trigger_if(TRIGGER_METHOD, find(&method, body));
}

/* The first thing from the standard library that not every case has, or else a method. */
static Trigger find_in_graph(const char *body) {
    PATTERN(library, "\\b(?!self|file|io\\.|(?:un)?pickler|pickle\\.(?:dumps|[A-Z]{2}))"
                     "(?<it>[a-z]{2,}\\.\\w+)");
    const char *name = find(&library, body);
    return name ? (Trigger){TRIGGER_LIBRARY, name} : find_method(body);
}

/* Most leaks are on the way out from an error, and that tells them apart best. */
static Trigger find_leak(const Scenario *scenario, const char *body, const GString *output) {
    PATTERN(last_error, "^(?<it>\\w+: .*)\\nleak$");
    g_autoptr(GMatchInfo) match = pattern_find(&last_error, output->str);
    if (match && scenario->caller) return (Trigger){TRIGGER_RAISE, scenario->caller};
    if (scenario->reentry.kind) return scenario->reentry;
    if (!match) return find_in_graph(body);
    g_autofree char *error = pattern_group(match, "it"), *gist = error_gist(error);
    return (Trigger){TRIGGER_ERROR, text_intern(gist)};
}

/* A SystemError, or freed memory. One re-entry can give any message, so there that is left out. */
static void name_fault(const Scenario *scenario, const char *body, Finding *finding) {
    Trigger trigger = scenario->interference.kind ? scenario->interference : find_method(body);
    if (scenario->reentry.kind) {
        trigger = scenario->reentry;
        finding->key[strcspn(finding->key, ":")] = '\0';
        finding->title[strcspn(finding->title, ":")] = '\0';
    }
    qualify(finding, scenario->stage, trigger);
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
    const Outcome *outcome = &results->outcomes[side];
    const char *body = source_body(results->test->text);
    Scenario scenario = scenario_of(body);
    if (verdict->kind == VERDICT_CRASH) {
        name_crash(results->implementations[side]->profile, &scenario, finding);
        return;
    }
    g_auto(Verdict) again = verdict_blank();
    g_autoptr(GString) title = g_string_new("");
    pickler_judge(outcome, &again, title);
    if (title->len) finding_rename(finding, NULL, g_utf8_make_valid(title->str, -1));
    if (verdict->kind == VERDICT_MEMORY) {
        qualify(finding, scenario.stage, find_leak(&scenario, body, outcome->output));
        finding->rank = RANK_LEAK;
    } else if (verdict->detail->len) {
        json_object_set_new(finding->details, "summary", first_lines(outcome->output));
        finding->rank = RANK_DIFFERENCE;
    } else {
        name_fault(&scenario, body, finding);
        finding->rank = RANK_FAULT;
    }
}
