/* The refiner, on a language of a theme and eight words, nearly all of them the first. */
#include "unit.h"

#include <string.h>

#include "campaign/budget.h"
#include "campaign/refiner.h"

enum { WORDS = 8, CASES = 400, SLOW = 100 * G_USEC_PER_SEC };

static const Option theme_rows[] = {{"A", 9}, {"B", 1}};
static const Option word_rows[] = {{"a", 100}, {"r", 2}, {"s", 2}};
static Menu themes = MENU("theme", theme_rows), words = MENU("word", word_rows);

static void generate(G_GNUC_UNUSED const Panel *panel, Choices *choices, Case *test) {
    g_string_append(test->text, theme_rows[choice_pick(choices, &themes, 0)].name);
    for (int i = 0; i < WORDS; i++) {
        choice_open(choices, node_kind("word", 0));
        g_string_append(test->text, word_rows[choice_pick(choices, &words, 0)].name);
        choice_close(choices);
    }
}

/* Cases that have each letter, before and after they were refined. */
typedef struct {
    unsigned before[128], after[128];
} Tally;

static void count(unsigned *tally, const Case *test) {
    for (const char *letter = "ABrs"; *letter; letter++)
        tally[(int)*letter] += strchr(test->text->str, *letter) != NULL;
}

/* A case takes `time`, or twenty times that if it has an s. */
static Tally run(gint64 time) {
    static const Language language = {.generate = generate};
    Panel panel = {.language = &language};
    g_autoptr(Scheduler) scheduler = scheduler_new(&panel, rng_new(1, 0));
    Budget budget = {0};
    Refiner *refiner = refiner_new(scheduler, &budget);
    g_auto(Case) test = case_blank();
    g_auto(Tree) tree = {0};
    Tally tally = {0};
    for (int i = 0; i < CASES; i++) {
        scheduler_replay(scheduler, NULL, &test, &tree);
        count(tally.before, &test);
        refiner_improve(refiner, &test, &tree);
        count(tally.after, &test);
        Verdict verdict = {.cpu_time = strchr(test.text->str, 's') ? 20 * time : time};
        budget_count_case(&budget, &test, &verdict, false);
        refiner_learn(refiner, &tree, verdict.cpu_time);
    }
    refiner_free(refiner);
    return tally;
}

TEST(on_a_slow_target_rare_rows_gain_unless_they_are_slow_and_themes_stay) {
    Tally tally = run(SLOW);
    assert_true(tally.after['r'] > 2 * tally.before['r']);
    assert_true(tally.after['s'] < tally.before['s']);
    assert_int_equal(tally.after['B'], tally.before['B']);
}

TEST(on_a_fast_target_nothing_changes) {
    Tally tally = run(100);
    assert_memory_equal(tally.before, tally.after, sizeof tally.before);
}

static gint64 cutoff_after(gint64 cpu_time) {
    Budget budget = {0};
    budget_count_case(&budget, &(Case){0}, &(Verdict){.cpu_time = cpu_time}, false);
    return budget_cutoff(&budget);
}

TEST(a_slow_target_has_a_cutoff) {
    assert_int_equal(cutoff_after(1000), 0);
    assert_int_equal(cutoff_after(20000), 200000);
    assert_int_equal(cutoff_after(250000), 1000000);
}

TEST(a_fast_target_has_one_while_hangs_take_over_a_tenth_of_the_time) {
    Budget budget = {0};
    budget_count_case(&budget, &(Case){0}, &(Verdict){VERDICT_HANG, .cpu_time = 400000}, false);
    for (int i = 1; i <= 4000; i++) {
        budget_count_case(&budget, &(Case){0}, &(Verdict){.cpu_time = 1000}, false);
        if (i % 1000 == 0) assert_int_equal(budget_cutoff(&budget), i < 4000 ? 30000 : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_a_slow_target_rare_rows_gain_unless_they_are_slow_and_themes_stay),
        cmocka_unit_test(on_a_fast_target_nothing_changes),
        cmocka_unit_test(a_slow_target_has_a_cutoff),
        cmocka_unit_test(a_fast_target_has_one_while_hangs_take_over_a_tenth_of_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
