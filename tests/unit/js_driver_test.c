/* Shells without realms run many cases in one process, whatever those do to the built-ins. */
#include "unit.h"

#include "lang/js/engines/driver.h"
#include "lang/js/engines/setup.h"
#include "trial/trial.h"

typedef struct {
    Panel *panel;
    Trial *trial;
    Case test;
    Verdict verdict;
} Bench;

static int set_up(void **state) {
    Bench *bench = g_new(Bench, 1);
    Limits limits = {.timeout = 20 * G_USEC_PER_SEC};
    bench->panel = panel_open(language_named("js", NULL), (char *[]){*state, NULL}, &limits, NULL);
    assert_non_null(bench->panel);
    bench->trial = trial_new(bench->panel, bench->panel->implementations);
    bench->test = case_blank();
    bench->verdict = verdict_blank();
    *state = bench;
    return 0;
}

static int tear_down(void **state) {
    Bench *bench = *state;
    verdict_clear(&bench->verdict);
    case_clear(&bench->test);
    trial_free(bench->trial);
    panel_close(bench->panel);
    g_free(bench);
    return 0;
}

static const Outcome *outcome_of(const Bench *bench) {
    return trial_results(bench->trial, &bench->test, 0).outcomes;
}

static void fuzz(Bench *bench, const char *text, const char *settings) {
    g_string_assign(bench->test.text, text);
    case_settings_parse(&bench->test.settings, settings);
    assert_true(trial_run_batch(bench->trial, &bench->test, &bench->verdict, 1, NULL));
    assert_int_equal(outcome_of(bench)->end, END_CLEAN);
}

/* Runs a candidate, and returns how many requests its process had served before. */
static unsigned isolate(Bench *bench, const char *text, const char *expected) {
    g_string_assign(bench->test.text, text);
    case_settings_clear(&bench->test.settings);
    assert_true(trial_run(bench->trial, &bench->test, EXEC_PERSISTENT, 0, &bench->verdict, NULL));
    Printed printed = js_printed(js_side(bench->panel, 0)->engine, outcome_of(bench));
    g_autofree char *output = g_strndup(printed.start, printed.size);
    assert_string_equal(output, expected);
    return outcome_of(bench)->earlier;
}

TEST(a_candidate_leaves_nothing_to_the_next) {
    Bench *bench = *state;
    const char *look = "print([Math.abs(-1), typeof [].extra, typeof mine, typeof JSON]);";
    const char *as_new = "1,undefined,undefined,object\n";
    fuzz(bench, "Math.abs = String;", "");
    assert_int_equal(isolate(bench, look, as_new), 0);

    isolate(bench, "Math.abs = String; JSON = 0; function mine() {}", "");
    assert_int_equal(isolate(bench, look, as_new), 2);

    isolate(bench, "Array.prototype.extra = 0;", "");
    assert_int_equal(isolate(bench, look, as_new), 0);

    isolate(bench, "Object.defineProperty(Function('return this')(), 'mine', {value: 0});", "");
    assert_int_equal(isolate(bench, look, as_new), 0);
}

TEST(a_setter_on_every_object_does_not_silence_the_driver) {
    fuzz(*state, "Object.defineProperty(Object.prototype, 'c', {set: function () {}});", "fresh");
}

TEST(exhaustion_shows_although_errors_do_not_print) {
    Bench *bench = *state;
    isolate(bench, "Error.prototype.toString = 0; (function f() { f(); f(); })();", "");
    assert_int_equal(outcome_of(bench)->end, END_EXHAUSTED);
}

#define ON(shell, test) cmocka_unit_test_prestate_setup_teardown(test, set_up, tear_down, shell)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON("duk", a_candidate_leaves_nothing_to_the_next),
        ON("mujs", a_candidate_leaves_nothing_to_the_next),
        ON("mujs", a_setter_on_every_object_does_not_silence_the_driver),
        ON("duk", exhaustion_shows_although_errors_do_not_print),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
