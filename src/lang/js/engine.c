/* Nothing is assumed from a program's name. It is asked which family it belongs to, then tried with
 * that family's flags and driver, and keeps what works. */
#include "lang/js/engine.h"

#include <string.h>
#include <sys/stat.h>

#include "base/words.h"
#include "lang/js/driver.h"
#include "lang/js/gen/dialect.h"

enum { PROBE_TIMEOUT = 10 * G_USEC_PER_SEC, SHORTEST_LINE = 64 };

/* The answer is computed, so that a program that merely echoes the script does not give it. */
#define ASK "\"quarrel \" + 6 * 7"
#define ANSWER "quarrel 42"

void js_engine_free(Engine *engine) {
    g_free(engine->name);
    g_free(engine->version);
    implementation_unref(engine->base);
    g_strfreev(engine->interpreter.flags);
    g_array_unref(engine->tiers);
    g_ptr_array_unref(engine->flag_pool);
    g_free(engine->abilities);
    if (engine->dialect) js_dialect_free(engine->dialect);
    if (engine->uncaught) g_regex_unref(engine->uncaught);
    if (engine->rejection) g_regex_unref(engine->rejection);
    g_free(engine);
}

static Limits for_probing(const Limits *limits) {
    Limits patient = *limits;
    patient.timeout = MAX(limits->timeout, PROBE_TIMEOUT);
    patient.under_valgrind = false;
    return patient;
}

static bool run(const Engine *engine, Implementation *implementation, const Limits *limits,
                const char *script, Outcome *outcome, GError **error) {
    g_autoptr(GString) source = g_string_new(script);
    g_autoptr(GString) request = g_string_new("");
    bool is_piped = implementation->channel == CHANNEL_PIPE;
    if (is_piped) js_driver_request(engine, source, REALM_OWN, request);
    Limits patient = for_probing(limits);
    g_autoptr(Runner) runner = runner_new(implementation, &patient, ".js");
    return runner_run(runner, is_piped ? &request : &source, &outcome, 1, error);
}

char *js_engine_run(const Engine *engine, Implementation *implementation, const Limits *limits,
                    const char *script, GError **error) {
    g_auto(Outcome) outcome;
    outcome_init(&outcome);
    if (!run(engine, implementation, limits, script, &outcome, error)) return NULL;
    if (outcome.end != END_CLEAN) {
        g_autofree char *ending = outcome_describe(&outcome);
        error_set(error, "%s does not run a simple script: it %s; check the program and its flags",
                  engine->name, ending);
        return NULL;
    }
    Printed printed = js_printed(engine, &outcome);
    return g_strndup(printed.start, printed.size);
}

bool js_engine_works(const Engine *engine, Implementation *implementation, const Limits *limits, GError **error) {
    g_autofree char *output = js_engine_run(engine, implementation, limits, "print(" ASK ");", error);
    return g_strcmp0(output, ANSWER "\n") == 0; /* d8 only warns of an unknown flag */
}

/* The flag that a complaint names, or else the one in the middle. */
static size_t suspect_among(char *const *flags, size_t count, const GError *complaint) {
    for (size_t i = 0; complaint && i < count; i++) {
        g_autofree char *name = g_strndup(flags[i], strcspn(flags[i], "="));
        if (strstr(complaint->message, name)) return i;
    }
    return count / 2;
}

/* Most flags are accepted, so they are tried in groups. */
static void sift(const Engine *engine, const Limits *limits, char *const *flags, size_t count,
                 GStrv *accepted) {
    if (!count) return;
    g_autofree char **group = g_new0(char *, count + 1);
    memcpy(group, flags, count * sizeof *flags);
    g_autoptr(Implementation) trying = implementation_copy(engine->base);
    words_append(&trying->flags, group);
    g_autoptr(GError) complaint = NULL;
    if (js_engine_works(engine, trying, limits, &complaint)) {
        words_append(accepted, group);
    } else if (count > 1) {
        size_t suspect = suspect_among(flags, count, complaint);
        sift(engine, limits, flags, suspect, accepted);
        sift(engine, limits, flags + suspect, 1, accepted);
        sift(engine, limits, flags + suspect + 1, count - suspect - 1, accepted);
    }
}

GStrv js_engine_accepted(const Engine *engine, const Limits *limits, char *const *flags) {
    GStrv accepted = g_new0(char *, 1);
    sift(engine, limits, flags, g_strv_length((GStrv)flags), &accepted);
    return accepted;
}

static int preference_of(const Profile *profile) {
    return g_key_file_get_integer(profile->keys, "profile", "preference", NULL);
}

static int by_preference(const void *a, const void *b) {
    return preference_of(*(Profile *const *)a) - preference_of(*(Profile *const *)b);
}

GPtrArray *js_engine_profiles(void) {
    GPtrArray *profiles = profile_list("js");
    g_ptr_array_sort(profiles, by_preference);
    return profiles;
}

/* A script that prints the answer, the index of the first profile that fits, and the version. */
static char *detection(const GPtrArray *profiles) {
    GString *script =
        g_string_new("(typeof print == \"function\" ? print : console.log)(" ASK " + \" \" + (\n");
    for (guint i = 0; i < profiles->len; i++) {
        g_autofree char *test = profile_value(profiles->pdata[i], "shell", "detect");
        g_autofree char *version = profile_value(profiles->pdata[i], "shell", "version");
        g_string_append_printf(script, "(%s) ? \"%u \" + (%s) :\n",
                               test && profiles->len > 1 ? test : "true", i,
                               version ? version : "\"\"");
    }
    g_string_append(script, "\"\"));\n");
    return g_string_free(script, FALSE);
}

static Implementation *as_named(const Target *target) {
    Implementation *plain = implementation_new(target->name);
    bool is_reprl = target->prefix != NULL;
    plain->channel = is_reprl ? CHANNEL_REPRL : CHANNEL_PROCESS;
    words_add(&plain->launcher, target->program);
    for (GStrv flag = target->flags; *flag; flag++)
        words_add(is_reprl && strstr(*flag, "reprl") ? &plain->serve : &plain->launcher, *flag);
    words_add(&plain->command, "@@");
    return plain;
}

static void take_command(Engine *engine, const Profile *profile) {
    GStrv command = js_driver_command(profile, "", "");
    if (!command) return;
    g_strfreev(engine->base->command);
    engine->base->command = command;
}

static bool find_family(Engine *engine, const Target *target, const Limits *limits,
                        GError **error) {
    g_autoptr(GPtrArray) profiles = js_engine_profiles();
    if (target->profile) {
        g_ptr_array_set_size(profiles, 1);
        profiles->pdata[0] = target->profile;
        take_command(engine, target->profile);
    }
    g_autofree char *script = detection(profiles);
    g_auto(Outcome) outcome;
    outcome_init(&outcome);
    if (!run(engine, engine->base, limits, script, &outcome, error)) return false;

    char *rest = strstr(outcome.output->str, ANSWER " ");
    guint64 index = rest ? g_ascii_strtoull(rest + strlen(ANSWER), &rest, 10) : G_MAXUINT;
    if (index >= profiles->len) {
        g_autofree char *ending = outcome.end == END_CLEAN ? NULL : outcome_describe(&outcome);
        return error_set(error,
                         "%s is not a working JavaScript shell: given a script, it %s; give -t a "
                         "shell such as js102, jsc or node, with flags that it accepts",
                         engine->name, ending ? ending : "did not print what the script prints");
    }
    engine->profile = engine->base->profile = profiles->pdata[index];
    engine->preference = preference_of(engine->profile);
    engine->version = g_strstrip(g_strndup(rest, strcspn(rest, "\n")));
    return true;
}

/* Some shells tell their version only to a flag, and some not at all. */
static char *version_otherwise(const Engine *engine, const Limits *limits) {
    const char *program = engine->base->launcher[0];
    g_autofree char *flag = profile_value(engine->profile, "shell", "version_flag");
    g_auto(Outcome) outcome;
    outcome_init(&outcome);
    Limits patient = for_probing(limits);
    g_auto(GStrv) words = words_join(engine->base->launcher, (char *[]){flag, NULL});
    if (flag) process_run(&(Launch){words}, &patient, &outcome, NULL);
    g_autoptr(GRegex) named =
        g_regex_new("[A-Z][!-~]*( version)? ?\\d[\\w.+-]*\\w", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(named, outcome.output->str, 0, &match)) return g_match_info_fetch(match, 0);

    struct stat file = {0};
    stat(program, &file);
    g_autoptr(GDateTime) built = g_date_time_new_from_unix_utc(file.st_mtime);
    g_autofree char *day = g_date_time_format(built, "%F %R");
    return g_strdup_printf("%s, built %s", engine->name, day);
}

static void clear_tier(void *tier) {
    g_free(((Tier *)tier)->name);
    g_strfreev(((Tier *)tier)->flags);
}

Engine *js_engine_detect(const Target *target, const Limits *limits, GError **error) {
    if (target->prefix && !g_str_equal(target->prefix, "reprl")) {
        error_set(error,
                  "'%s:' is no kind of JavaScript target; write 'reprl:PROGRAM' or leave it out",
                  target->prefix);
        return NULL;
    }
    g_autoptr(Engine) engine = g_new(Engine, 1);
    *engine = (Engine){.name = g_strdup(target->name),
                       .base = as_named(target),
                       .interpreter = {"interpreter"},
                       .tiers = g_array_new(FALSE, FALSE, sizeof(Tier)),
                       .flag_pool = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(engine->tiers, clear_tier);
    if (!find_family(engine, target, limits, error)) return NULL;
    if (!*engine->version) {
        g_free(engine->version);
        engine->version = version_otherwise(engine, limits);
    }
    engine->base->version = g_strdup(engine->version);
    return g_steal_pointer(&engine);
}

static bool has_key(const Engine *engine, const char *group, const char *key) {
    g_autofree char *value = profile_value(engine->profile, group, key);
    return value && *value;
}

static bool read_pattern(const Engine *engine, const char *key, GRegex **regex, GError **error) {
    g_autofree char *pattern = profile_value(engine->profile, "shell", key);
    if (!pattern || !*pattern) return true;
    *regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, error);
    if (!*regex) g_prefix_error(error, "correct %s= in the profile of %s: ", key, engine->name);
    return *regex;
}

static GStrv accepted_among(const Engine *engine, const char *group, const char *key,
                            GStrv accepted) {
    g_auto(GStrv) flags = profile_words(engine->profile, group, key);
    GStrv kept = g_new0(char *, 1);
    for (GStrv flag = flags; *flag; flag++)
        if (g_strv_contains((const char *const *)accepted, *flag)) words_add(&kept, *flag);
    return kept;
}

/* The flags of all tiers are tried together, which as a rule takes few runs. */
static void probe_flags(Engine *engine, const Limits *limits) {
    g_auto(GStrv) names = g_key_file_get_keys(engine->profile->keys, "tiers", NULL, NULL);
    g_auto(GStrv) all = profile_words(engine->profile, "shell", "flags");
    for (GStrv name = names; name && *name; name++) {
        g_auto(GStrv) flags = profile_words(engine->profile, "tiers", *name);
        words_append(&all, flags);
    }
    g_auto(GStrv) accepted = js_engine_accepted(engine, limits, all);
    g_auto(GStrv) always = accepted_among(engine, "shell", "flags", accepted);
    words_append(&engine->base->launcher, always);

    engine->interpreter.flags = accepted_among(engine, "tiers", "interpreter", accepted);
    for (GStrv name = names; *engine->interpreter.flags && *name; name++) {
        if (g_str_equal(*name, "interpreter")) continue;
        Tier tier = {g_strdup(*name), accepted_among(engine, "tiers", *name, accepted)};
        if (*tier.flags || !engine->tiers->len)
            g_array_append_val(engine->tiers, tier);
        else
            clear_tier(&tier);
    }
}

typedef struct {
    const Engine *engine;
    Implementation *implementation;
    const Limits *limits;
} Subject;

static bool survives(void *context, const char *script) {
    const Subject *subject = context;
    g_autofree char *output =
        js_engine_run(subject->engine, subject->implementation, subject->limits, script, NULL);
    return output != NULL;
}

static bool probe_dialect(Engine *engine, Implementation *implementation, const Limits *limits,
                          GError **error) {
    g_autofree char *script = js_dialect_probe(NULL, NULL);
    g_free(engine->abilities);
    engine->abilities = js_engine_run(engine, implementation, limits, script, NULL);
    if (!engine->abilities) {
        /* An engine that crashes on one feature can still be fuzzed without it. */
        Subject subject = {engine, implementation, limits};
        g_autofree char *wary =
            survives(&subject, "1;") ? js_dialect_probe(survives, &subject) : g_strdup("1;");
        engine->abilities = js_engine_run(engine, implementation, limits, wary, error);
    }
    if (!engine->abilities) return false;
    return (engine->dialect = js_dialect_read(engine->abilities)) ||
           error_set(error, "%s does not run an ES5 script that calls print(); give it a profile",
                     engine->name);
}

/* A shell in which the family's driver fails still gets one process a case. */
static void try_driver(Engine *engine, const Limits *limits) {
    int longest = g_key_file_get_integer(engine->profile->keys, "driver", "longest_line", NULL);
    engine->longest_line = longest ? MAX(longest, SHORTEST_LINE) : 0;
    engine->has_realms = has_key(engine, "driver", "realm");
    engine->reads_lines = has_key(engine, "driver", "read");
    g_autoptr(Implementation) served = implementation_copy(engine->base);
    if (!js_driver_install(engine, served, NULL) || !probe_dialect(engine, served, limits, NULL))
        return;
    implementation_unref(engine->base);
    engine->base = g_steal_pointer(&served);
}

/* A host that catches its own signals would hide every crash. */
static bool shows_crashes(const Engine *engine, const Limits *limits, GError **error) {
    g_auto(Outcome) outcome;
    outcome_init(&outcome);
    if (!run(engine, engine->base, limits, "fuzzilli(\"FUZZILLI_CRASH\", 0);", &outcome, error))
        return false;
    return outcome.end == END_DIED ||
           error_set(error,
                     "crashes are not seen in %s: fuzzilli(\"FUZZILLI_CRASH\", 0) must end it by a "
                     "signal; check how it was built",
                     engine->name);
}

/* An engine may lose features with its JIT, as JavaScriptCore does WebAssembly's SIMD. */
static void keep_to_interpreter(Engine *engine, const Limits *limits) {
    if (!js_engine_has_tiers(engine)) return;
    g_autoptr(Implementation) interpreter = implementation_copy(engine->base);
    words_append(&interpreter->flags, engine->interpreter.flags);
    g_autofree char *script = js_dialect_probe(NULL, NULL);
    g_autofree char *abilities = js_engine_run(engine, interpreter, limits, script, NULL);
    JsDialect *dialect = abilities ? js_dialect_read(abilities) : NULL;
    if (dialect) js_dialect_intersect(engine->dialect, dialect);
    js_dialect_free(dialect);
}

bool js_engine_probe(Engine *engine, const Limits *limits, GError **error) {
    if (engine->base->channel == CHANNEL_REPRL && !shows_crashes(engine, limits, error))
        return false;
    if (!read_pattern(engine, "uncaught", &engine->uncaught, error) ||
        !read_pattern(engine, "rejection", &engine->rejection, error))
        return false;
    take_command(engine, engine->profile);
    probe_flags(engine, limits);
    if (engine->base->channel == CHANNEL_PROCESS && has_key(engine, "driver", "serve"))
        try_driver(engine, limits);
    if (!engine->dialect && !probe_dialect(engine, engine->base, limits, error)) return false;
    engine->is_es5 = !dialect_has(engine->dialect, "class");
    keep_to_interpreter(engine, limits);
    return true;
}
