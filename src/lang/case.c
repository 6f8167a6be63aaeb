#include "lang/case.h"

#include "base/text.h"

Case case_blank(void) {
    return (Case){.text = g_string_new(""), .comparable = true};
}

void case_reset(Case *test) {
    g_free(test->origin);
    case_settings_clear(&test->settings);
    *test = (Case){.text = text_recycle(test->text), .comparable = true};
}

void case_copy(Case *to, const Case *from) {
    text_assign(to->text, from->text);
    case_settings_copy(&to->settings, &from->settings);
    to->comparable = from->comparable;
    to->foreign = from->foreign;
    g_free(to->origin);
    to->origin = g_strdup(from->origin);
    to->tree = NULL;
}

void case_clear(Case *test) {
    if (!test->text) return;
    g_string_free(test->text, TRUE);
    case_settings_clear(&test->settings);
    g_free(test->origin);
    *test = (Case){0};
}

Case *case_new(void) {
    Case *test = g_new(Case, 1);
    *test = case_blank();
    return test;
}

Case *case_dup(const Case *test) {
    Case *copy = case_new();
    case_copy(copy, test);
    return copy;
}

void case_free(Case *test) {
    case_clear(test);
    g_free(test);
}

bool case_runs_alone(const Case *test) {
    const CaseSettings *settings = &test->settings;
    return test->origin || settings->alone || settings->module || settings->flags;
}

CaseFile case_file(const Case *test) {
    const CaseSettings *settings = &test->settings;
    return (CaseFile){test->text, settings->flags, test->origin, settings->in_its_folder,
                      settings->module};
}

Verdict verdict_blank(void) {
    return (Verdict){.key = g_string_new(""),
                     .detail = g_string_new(""),
                     .features = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

void verdict_reset(Verdict *verdict) {
    *verdict = (Verdict){.key = g_string_truncate(verdict->key, 0),
                         .detail = g_string_truncate(verdict->detail, 0),
                         .features = g_array_set_size(verdict->features, 0)};
}

void verdict_copy(Verdict *to, const Verdict *from) {
    Verdict copy = *from;
    text_assign(copy.key = to->key, from->key);
    text_assign(copy.detail = to->detail, from->detail);
    copy.features = g_array_set_size(to->features, 0);
    g_array_append_vals(copy.features, from->features->data, from->features->len);
    *to = copy;
}

void verdict_clear(Verdict *verdict) {
    if (!verdict->key) return;
    g_string_free(verdict->key, TRUE);
    g_string_free(verdict->detail, TRUE);
    g_array_unref(verdict->features);
    *verdict = (Verdict){0};
}

void verdict_give_up(Verdict *verdict, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(verdict->detail, format, arguments);
    va_end(arguments);
    g_string_truncate(verdict->key, 0);
    verdict->kind = VERDICT_INCONCLUSIVE;
}

const char *verdict_name(VerdictKind kind) {
    static const char *const names[] = {
        [VERDICT_OK] = "ok",       [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_CRASH] = "crash", [VERDICT_MISMATCH] = "mismatch",
        [VERDICT_HANG] = "hang",   [VERDICT_MEMORY] = "memory",
    };
    return names[kind];
}
