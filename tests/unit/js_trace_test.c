/* Cases that were written only to be run, made to show what they do. */
#include "js_writer.h"
#include "lang/js/gen/trace.h"

static JsDialect *dialect;

static int set_up(G_GNUC_UNUSED void **state) {
    dialect = probe_dialect("js102", NULL);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state) {
    js_dialect_free(dialect);
    return 0;
}

/* `expected` has a space for each line break, and is NULL if the script cannot be traced. */
static void expect_trace(const char *script, const char *expected) {
    g_autoptr(Choices) choices = choices_new(rng_new(1, 0));
    g_auto(Tree) record = {0};
    g_auto(Case) test = case_blank();
    choices_begin(choices, NULL, &record);
    g_string_assign(test.text, script);
    test.comparable = false;
    Generator g = {dialect, grammar_get(), dialect_fit(dialect), JS_AIM_CRASHES, choices,
                   &test,   test.text,     {NEED_LOOSE}};
    js_trace(&g);
    choices_end(choices);
    assert_int_equal(test.comparable, expected != NULL);
    if (!expected) return;
    g_autofree char *output = run_script("js102", test.text->str);
    assert_string_equal(g_strchomp(g_strdelimit(output, "\n", ' ')), expected);
}

TEST(statements_show_their_values_and_their_subjects) {
    expect_trace("var a = [1], b = 2; a.push(b); void (b + 1); b++, b;", "[1,]1 2 [1,2,]2 3 3");
}

TEST(calls_and_caught_errors_show) {
    expect_trace("1 + { valueOf: () => 2 };", "0 3");
    expect_trace("try { null.a; } catch (e) {} try { throw 1; } catch {}", "TypeError 0");
}

TEST(directives_and_names_of_functions_stay) {
    expect_trace("var f = function () { 'use strict'; return this; }; f(); f.name;",
                 "0 undefined \"f\"");
}

TEST(showing_a_value_is_not_traced_in_turn) {
    expect_trace("({ get a() { this; return 1; } });", "{a:1,}");
}

TEST(the_host_and_what_varies_stay_out) {
    expect_trace("this; 1;", "1");
    expect_trace("Math.random();", NULL);
    expect_trace("if (", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_show_their_values_and_their_subjects),
        cmocka_unit_test(calls_and_caught_errors_show),
        cmocka_unit_test(directives_and_names_of_functions_stay),
        cmocka_unit_test(showing_a_value_is_not_traced_in_turn),
        cmocka_unit_test(the_host_and_what_varies_stay_out),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
