/* Whatever a target does, it is charged to the right request and the next one runs. */
#include "unit.h"

#include <signal.h>

#include "base/file.h"
#include "target/channel.h"
#include "target/scratch.h"
#include "target/warden.h"

enum { ORDERS_MAX = 8 };

typedef struct {
    Runner *runner;
    Outcome outcomes[ORDERS_MAX];
} Rig;

static void rig_clear(Rig *rig) {
    g_clear_pointer(&rig->runner, runner_free);
    for (size_t i = 0; i < ORDERS_MAX; i++) outcome_clear(&rig->outcomes[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

static Rig rig_new(bool holds_replies, Limits limits) {
    g_autoptr(Implementation) driver = implementation_new("unruly");
    driver->channel = CHANNEL_PIPE;
    driver->holds_replies = holds_replies;
    driver->greeting = g_string_new("echo\n");
    g_strfreev(driver->launcher);
    driver->launcher =
        g_strdupv((char *[]){"/usr/bin/python3", "-S", "unit/unruly_driver.py",
                             (char *)runner_token(), holds_replies ? "hold" : NULL, NULL});
    Rig rig = {runner_new(driver, &limits, ".txt")};
    for (size_t i = 0; i < ORDERS_MAX; i++) rig.outcomes[i] = outcome_blank();
    return rig;
}

static const Limits usual = {.timeout = 500000, .memory = 64 << 20, .confined = true};

/* Runs the orders as one batch, and returns how each ended. */
static char *run(Rig *rig, const char *orders) {
    g_auto(GStrv) words = g_strsplit(orders, " ", ORDERS_MAX);
    GString *requests[ORDERS_MAX];
    Outcome *outcomes[ORDERS_MAX];
    size_t count = g_strv_length(words);
    for (size_t i = 0; i < count; i++) {
        requests[i] = g_string_append_c(g_string_new(words[i]), '\n');
        outcomes[i] = &rig->outcomes[i];
    }
    assert_true(runner_run(rig->runner, requests, outcomes, count, NULL));
    GString *ends = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(ends, "%s%s", i ? ", " : "", end_name(outcomes[i]->end));
        g_string_free(requests[i], TRUE);
    }
    return g_string_free(ends, FALSE);
}

static void expect(Rig *rig, const char *orders, const char *ends) {
    g_autofree char *actual = run(rig, orders);
    assert_string_equal(actual, ends);
}

TEST(each_end_is_told_apart_and_charged_exactly) {
    for (int holds_replies = 0; holds_replies < 2; holds_replies++) {
        g_auto(Rig) rig = rig_new(holds_replies, usual);
        expect(&rig, "echo abort echo stall echo eat leave echo",
               "clean, died, clean, hung, clean, out of memory, died, clean");
        assert_int_equal(rig.outcomes[1].signal, SIGABRT);
        assert_int_equal(rig.outcomes[6].exit_status, 3);
        assert_string_equal(rig.outcomes[7].output->str, "hello");
    }
}

TEST(floods_closed_pipes_and_forged_replies_disturb_nothing) {
    g_auto(Rig) rig = rig_new(false, usual);
    expect(&rig, "flood close forge echo", "exhausted, hung, clean, clean");
    assert_in_range(rig.outcomes[0].output->len, 1 << 20, 2 << 20);
    assert_string_equal(rig.outcomes[2].output->str, "Q0123456789abcdefc\n");
    assert_string_equal(rig.outcomes[3].output->str, "hello");
}

TEST(a_driver_may_ask_for_a_new_process) {
    g_auto(Rig) rig = rig_new(false, usual);
    expect(&rig, "echo retire echo echo", "clean, clean, clean, clean");
    assert_int_equal(rig.outcomes[1].earlier, 1);
    assert_int_equal(rig.outcomes[2].earlier, 0);
    assert_int_equal(rig.outcomes[3].earlier, 1);
}

TEST(the_shared_memory_cap_holds) {
    g_auto(Rig) rig = rig_new(false, (Limits){.timeout = 20000000, .all_memory = 64 << 20});
    expect(&rig, "eat echo", "out of memory, clean");
}

static bool is_running(const char *pid) {
    g_autofree char *path = g_strdup_printf("/proc/%s/stat", pid), *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && !strstr(status, ") Z");
}

TEST(grandchildren_end_with_the_target) {
    g_auto(Rig) rig = rig_new(false, usual);
    expect(&rig, "fork", "clean");
    const char *grandchild = rig.outcomes[0].output->str;
    assert_true(is_running(grandchild));
    runner_restart(rig.runner);
    for (int i = 0; i < 500 && is_running(grandchild); i++) g_usleep(10000);
    assert_false(is_running(grandchild));
}

TEST(a_daemon_leaves_no_zombie) {
    g_auto(Rig) rig = rig_new(false, (Limits){.timeout = 20000000});
    expect(&rig, "stray", "clean");
    g_autofree char *entry = g_strconcat("/proc/", rig.outcomes[0].output->str, NULL);
    assert_true(g_file_test(entry, G_FILE_TEST_EXISTS));
    runner_restart(rig.runner);
    assert_false(g_file_test(entry, G_FILE_TEST_EXISTS));
}

TEST(a_driver_that_does_not_start_is_quoted) {
    g_autoptr(Implementation) broken = implementation_new("broken");
    broken->channel = CHANNEL_PIPE;
    broken->greeting = g_string_new("hello\n");
    g_strfreev(broken->launcher);
    broken->launcher =
        g_strsplit("/bin/sh,-c,printf 'no such flag\\n  at main\\n' >&2; exit 2", ",", 0);
    g_autoptr(Runner) runner = runner_new(broken, &usual, ".txt");
    g_auto(Outcome) outcome = outcome_blank();
    g_autoptr(GError) error = NULL;
    assert_false(runner_run(runner, &broken->greeting, (Outcome *[]){&outcome}, 1, &error));
    assert_string_equal(error->message, "broken did not start its driver: it exited with status 2, "
                                        "saying: no such flag");
}

TEST(a_driver_that_is_cleaned_away_comes_back) {
    g_auto(Rig) rig = rig_new(false, usual);
    char **script = &rig.runner->implementation->launcher[2];
    g_autofree char *path = *script, *text = file_read_text(path, NULL);
    *script = g_strdup(scratch_keep("drivers/unruly.py", text, strlen(text), NULL));
    expect(&rig, "retire", "clean");
    file_remove_tree(warden_folder(NULL));
    expect(&rig, "echo", "clean");
    assert_int_equal(remove(*script), 0);
    expect(&rig, "retire echo", "clean, clean");
}

TEST(a_driver_that_hangs_at_its_start_is_given_up) {
    g_auto(Rig) rig = rig_new(false, usual);
    GString *greeting = g_string_assign(rig.runner->implementation->greeting, "stall\n");
    rig.runner->patience = 0;
    g_autoptr(GError) error = NULL;
    assert_false(runner_run(rig.runner, &greeting, (Outcome *[]){rig.outcomes}, 1, &error));
    assert_non_null(strstr(error->message, "did not start its driver"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_end_is_told_apart_and_charged_exactly),
        cmocka_unit_test(floods_closed_pipes_and_forged_replies_disturb_nothing),
        cmocka_unit_test(a_driver_may_ask_for_a_new_process),
        cmocka_unit_test(the_shared_memory_cap_holds),
        cmocka_unit_test(grandchildren_end_with_the_target),
        cmocka_unit_test(a_daemon_leaves_no_zombie),
        cmocka_unit_test(a_driver_that_does_not_start_is_quoted),
        cmocka_unit_test(a_driver_that_is_cleaned_away_comes_back),
        cmocka_unit_test(a_driver_that_hangs_at_its_start_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
