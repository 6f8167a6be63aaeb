/* A mismatch's title: mujs: `0 in [,]` gives true, not false */
#include "base/words.h"
#include "lang/js/compare/describe.h"

char *js_names_of(const Results *results, uint32_t sides) {
    g_auto(GStrv) names = NULL;
    for (int side = -1; (side = g_bit_nth_lsf(sides, side)) >= 0;)
        words_add(&names, results->implementations[side]->name);
    return words_in_prose(names);
}

/* "gives" for an expression's value. */
static const char *verb_of(const SideAnswer *answer, const CaseSubject *subject) {
    return subject->is_expression && g_str_equal(answer->verb, "print") ? "give" : answer->verb;
}

/* The odd one's answer comes first: "gives 1, not 2". */
static char *contrast_by_vote(const SideAnswer answers[2], const CaseSubject *subject) {
    const char *verb = verb_of(&answers[0], subject), *other_verb = verb_of(&answers[1], subject);
    const char *one = answers[0].object, *other = answers[1].object;
    if (!one) return g_strdup_printf("does not throw %s, and the others do", other);
    if (!other) return g_strdup_printf("throws %s, and the others do not", one);
    return g_str_equal(verb, other_verb)
               ? g_strdup_printf("%ss %s, not %s", verb, one, other)
               : g_strdup_printf("%ss %s, where the others %s %s", verb, one, other_verb, other);
}

/* "gives 1 in mujs, 2 in duk". */
static char *contrast_evenly(const SideAnswer answers[2], const CaseSubject *subject,
                             const char *const names[2]) {
    int first = !answers[0].object;
    const SideAnswer *one = &answers[first], *other = &answers[!first];
    const char *verb = verb_of(one, subject), *other_verb = verb_of(other, subject);
    GString *words = g_string_new("");
    g_string_printf(words, "%ss %s in %s, ", verb, one->object, names[first]);
    if (!g_str_equal(verb, other_verb)) g_string_append_printf(words, "but %ss ", other_verb);
    g_string_append_printf(words, "%s in %s", other->object ? other->object : "but not",
                           names[!first]);
    return g_string_free(words, FALSE);
}

static void add_title(const Results *results, const Mismatch *mismatch, const SideAnswer answers[2],
                      const char *odd, bool decided, Finding *finding) {
    const Difference *difference = &mismatch->difference;
    bool throws = js_difference_is_error(difference, 0) || js_difference_is_error(difference, 1);
    CaseSubject subject = js_case_subject(results->test->text, throws);
    g_autofree char *words = subject.words, *witnesses = js_names_of(results, mismatch->witnesses);
    g_autofree char *contrast =
        decided ? contrast_by_vote(answers, &subject)
                : contrast_evenly(answers, &subject, (const char *[]){odd, witnesses});
    finding_rename(finding, NULL,
                   decided ? g_strdup_printf("%s: %s %s", odd, words, contrast)
                           : g_strdup_printf("%s %s", words, contrast));
}

static void add_summary(const Results *results, const Mismatch *mismatch,
                        const SideAnswer answers[2], json_t *details) {
    json_t *summary = json_array();
    for (int side = 0; side < 2; side++) {
        g_autofree char *names =
            js_names_of(results, side ? mismatch->witnesses : 1U << mismatch->odd);
        const char *object = answers[side].object;
        g_autofree char *line = g_strdup_printf("%s: %s", names, object ? object : "no error");
        json_array_append_new(summary, json_of_text(line, -1));
    }
    json_object_set_new(details, "summary", summary);
}

void js_add_title(const Panel *panel, const Results *results, const Mismatch *mismatch,
                  const char *odd, bool decided, Finding *finding) {
    SideAnswer answers[] = {js_side_answer(panel, results, mismatch, 0),
                            js_side_answer(panel, results, mismatch, 1)};
    add_title(results, mismatch, answers, odd, decided, finding);
    add_summary(results, mismatch, answers, finding->details);
    g_free(answers[0].object);
    g_free(answers[1].object);
}
