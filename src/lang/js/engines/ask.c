#include "lang/js/engines/ask.h"

#include <string.h>

#include "base/words.h"
#include "lang/js/engines/driver.h"

enum { PROBE_TIMEOUT = 10 * G_USEC_PER_SEC };

const Exam js_simple_exam = {"print(" JS_QUESTION ");", JS_ANSWER "\n"};

Limits js_ask_limits(const Limits *limits) {
    Limits patient = *limits;
    patient.timeout = MAX(limits->timeout, PROBE_TIMEOUT);
    patient.under_valgrind = false;
    return patient;
}

bool js_ask_outcome(const Engine *engine, Implementation *implementation, const Limits *limits,
                    const char *script, Outcome *outcome, GError **error) {
    g_autoptr(GString) source = g_string_new(script);
    g_autoptr(GString) request = g_string_new("");
    bool is_piped = implementation->channel == CHANNEL_PIPE;
    if (is_piped) js_driver_request(engine, source, REALM_OWN, request);
    Limits patient = js_ask_limits(limits);
    g_autoptr(Runner) runner = runner_new(implementation, &patient, ".js");
    return runner_run(runner, is_piped ? &request : &source, &outcome, 1, error);
}

char *js_ask(const Engine *engine, Implementation *implementation, const Limits *limits,
             const char *script, GError **error) {
    g_auto(Outcome) outcome = outcome_blank();
    if (!js_ask_outcome(engine, implementation, limits, script, &outcome, error)) return NULL;
    if (outcome.end != END_CLEAN) {
        g_autofree char *ending = outcome_describe(&outcome);
        error_set(error, "%s does not run a simple script: it %s; check the program and its flags",
                  engine->name, ending);
        return NULL;
    }
    Printed printed = js_printed(engine, &outcome);
    return g_strndup(printed.start, printed.size);
}

bool js_ask_exam(const Engine *engine, Implementation *implementation, const Limits *limits,
                 Exam exam, GError **error) {
    g_autofree char *output = js_ask(engine, implementation, limits, exam.script, error);
    return g_strcmp0(output, exam.answer) == 0; /* d8 only warns of an unknown flag */
}

char *js_ask_failure(const Engine *engine, Implementation *implementation, const Limits *limits,
                     Exam exam) {
    g_autoptr(GError) error = NULL;
    g_auto(Outcome) outcome = outcome_blank();
    if (!js_ask_outcome(engine, implementation, limits, exam.script, &outcome, &error))
        return g_strdup(error->message);
    g_autofree char *ending = outcome_describe(&outcome);
    if (outcome.end != END_CLEAN) return g_strconcat("it ", ending, NULL);
    Printed printed = js_printed(engine, &outcome);
    g_autofree char *output = g_strndup(printed.start, printed.size);
    if (g_str_equal(output, exam.answer)) return NULL;
    return g_strdup_printf("it prints words of its own: %.*s", (int)MIN(strcspn(output, "\n"), 200),
                           output);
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
static void sift(const Engine *engine, const Limits *limits, Exam exam, char *const *flags,
                 size_t count, GStrv *accepted) {
    if (!count) return;
    g_autofree char **group = g_new0(char *, count + 1);
    memcpy(group, flags, count * sizeof *flags);
    g_autoptr(Implementation) trying = implementation_copy(engine->base);
    words_append(&trying->flags, group);
    g_autoptr(GError) complaint = NULL;
    if (js_ask_exam(engine, trying, limits, exam, &complaint)) {
        words_append(accepted, group);
    } else if (count > 1) {
        size_t suspect = suspect_among(flags, count, complaint);
        sift(engine, limits, exam, flags, suspect, accepted);
        sift(engine, limits, exam, flags + suspect, 1, accepted);
        sift(engine, limits, exam, flags + suspect + 1, count - suspect - 1, accepted);
    }
}

GStrv js_ask_flags(const Engine *engine, const Limits *limits, char *const *flags, Exam exam) {
    GStrv accepted = g_new0(char *, 1);
    g_auto(GStrv) listed = js_listing_filter(engine->listing, flags);
    sift(engine, limits, exam, listed, g_strv_length(listed), &accepted);
    return accepted;
}
