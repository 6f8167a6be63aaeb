/* What a trial remembers of each side's process. */
#include "unit.h"

#include "trial/trial.h"

TEST(a_history_has_only_what_its_side_ran) {
    g_autoptr(Panel) panel = panel_open(language_named("js", NULL), (char *[]){"mujs", "duk", NULL},
                                        &(Limits){.timeout = 10 * G_USEC_PER_SEC}, NULL);
    assert_non_null(panel);
    g_autoptr(Trial) trial = trial_new(panel, panel->implementations);
    trial_observe(trial, (TrialObserver){.wants_history = true});
    Case cases[4];
    Verdict verdicts[G_N_ELEMENTS(cases)];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cases[i] = case_blank();
        verdicts[i] = verdict_blank();
        g_string_printf(cases[i].text, "%zu;", i);
        cases[i].settings.engine = 1 + i % 2;
    }
    assert_true(trial_run_batch(trial, cases, verdicts, G_N_ELEMENTS(cases), NULL));

    Verdict crash = {.sides = 1 << 1,
                     .earlier = trial_results(trial, cases, 3).outcomes[1].earlier};
    g_autoptr(GPtrArray) history = trial_history(trial, 3, &crash);
    assert_int_equal(history->len, 2);
    assert_string_equal(((Case *)history->pdata[0])->text->str, "1;");
    assert_string_equal(((Case *)history->pdata[1])->text->str, "3;");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        case_clear(&cases[i]);
        verdict_clear(&verdicts[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_history_has_only_what_its_side_ran)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
