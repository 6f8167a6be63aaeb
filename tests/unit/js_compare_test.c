#include "unit.h"

#include <string.h>

#include "lang/js/compare/compare.h"
#include "lang/js/compare/describe.h"

static Printed printed(const char *text) {
    return (Printed){text, strlen(text)};
}

static Difference difference_of(const char *one, const char *other) {
    Difference difference;
    assert_true(js_difference_find(&difference, printed(one), printed(other), true));
    return difference;
}

static void assert_kinds(const char *one, const char *other, const char *expected) {
    Difference difference = difference_of(one, other);
    g_autofree char *first = js_difference_kind(&difference, 0);
    g_autofree char *second = js_difference_kind(&difference, 1);
    g_autofree char *both = g_strjoin("/", first, second, NULL);
    assert_string_equal(both, expected);
}

TEST(a_drivers_token_is_never_shown) {
    g_autofree char *line = g_strconcat("a", runner_token(), "b", NULL);
    Difference difference = {0, {{line, strlen(line)}, {"c", 1}}};
    g_autofree char *shown = js_differing_line(&difference, 0);
    assert_string_equal(shown, "ab");
}

TEST(a_value_reads_the_same_however_it_is_shown) {
    assert_kinds("1\n2\n", "1\nNaN\n", "a number/NaN");
    assert_kinds("[1,{a:2,},]2\n", "[1,{a:NaN,},]2\n", "a number/NaN");
    assert_kinds("TypeError: no\n", "\"true\"\n", "TypeError/a boolean");
    assert_kinds("1\n", "1\n-0\n", "nothing/-0");
    assert_kinds("x,,y\n", "x,y\n", "text/text");
    assert_kinds("\n", "", "text/nothing");
    assert_int_equal(difference_of("a\nb\nc\n", "a\nb\nd\n").line, 2);
}

TEST(the_last_digit_of_a_number_is_open_between_engines) {
    Difference difference;
    Printed one = printed("a1.3310000000000004\n"), other = printed("a1.3310000000000005\n");
    assert_false(js_difference_find(&difference, one, other, true));
    assert_true(js_difference_find(&difference, one, other, false));
    assert_true(js_difference_find(&difference, one, printed("a1.3310000000000008\n"), true));
}

TEST(the_text_of_an_error_is_open_between_engines) {
    Difference difference;
    assert_false(js_difference_find(&difference, printed("TypeError: a\n"),
                                    printed("TypeError: b\n"), true));
    assert_kinds("TypeError: a\n", "RangeError: a\n", "TypeError/RangeError");
    assert_kinds("Error: 1\n", "Error: 2\n", "a number/a number");
}

TEST(the_bits_of_a_nan_are_known_at_every_width) {
    static const char *const nans[][2] = {
        {"127", "255"},
        {"32760", "-8"},
        {"2146959360", "-524288"},
        {"2143289344", "4290772992"},
        {"7ff80000", "fff80000"},
        {"9221120237041090560", "18444492273895866368"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(nans); i++) {
        Difference difference = difference_of(nans[i][0], nans[i][1]);
        assert_true(js_difference_is_nan_bits(&difference));
    }
    static const char *const others[][2] = {
        {"0", "1"}, {"2146959360", "3"}, {"-1", "-2"}, {"a", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        Difference difference = difference_of(others[i][0], others[i][1]);
        assert_false(js_difference_is_nan_bits(&difference));
    }
}

static void assert_culprit(const char *source, bool across_engines, const char *expected) {
    g_autoptr(GString) text = g_string_new(source);
    g_autofree char *culprit = js_culprit(text, across_engines);
    assert_string_equal(culprit, expected);
}

TEST(one_cause_has_one_culprit_however_it_shows) {
    assert_culprit("print(0 in [, 1]);", true, "array holes");
    assert_culprit("print([1, , 2].indexOf(undefined));", true, "array holes");
    assert_culprit("print([1, 2, ].indexOf(3));", true, "indexOf");
    assert_culprit("print('a'.split(/a/).join().length);", true, "split");
    assert_culprit("print(Math.abs('a'.split(/a/)));", true, "split");
    assert_culprit("print(new Date(0).setUTCMonth());", true, "Date setters");
    assert_culprit("var a = new Date(0); a.setHours(); print(a.getDay());", true, "Date setters");
    assert_culprit("var a = []; a[2147483648] = 1; a.slice();", true, "huge arrays");
    assert_culprit("Math.min(Object.create(null));", true, "objects that do not convert");
    assert_culprit("({ toString: 0 }) in [];", true, "objects that do not convert");
    assert_culprit("var mine = { tag: 1 }; print(mine.tag >>> 0);", true, ">>>");
    assert_culprit("var a = 0; a *= '-0';", true, "strings as numbers");
    assert_culprit("print([+'0e'][0]);", true, "strings as numbers");
    assert_culprit("print(new Date('+010000').toJSON());", true, "date strings");
    assert_culprit("print([2.81e+31][0] / 1);", true, "long numbers");
    assert_culprit("print(5e-324 / 1);", false, "/");
    assert_culprit("print(1 % -0);", true, "%");
    assert_culprit("print(", true, "plain code");
}

TEST(between_tiers_the_culprit_is_in_the_hot_code) {
    const char *source = "var o = 'a'.split('');\n"
                         "for (var i = 0; i < 50; i++) print(Reflect.get(o, 0, 1));";
    assert_culprit(source, false, "Reflect.get");
    assert_culprit(source, true, "split");
}

TEST(a_request_is_ascii_in_lines_that_the_shell_can_read) {
    g_autoptr(GString) source = g_string_new_len("\"é\U0001F600\xFF\0\n", 10);
    g_autoptr(GString) request = g_string_new("");
    js_driver_request(&(Engine){.reads_lines = true}, source, REALM_OWN, request);
    assert_string_equal(request->str, "o\"\\\"\\u00e9\\ud83d\\ude00\\ufffd\\u0000\\n\"\n");

    for (int i = 0; i < 100; i++) g_string_append(source, "\U0001F600a");
    js_driver_request(&(Engine){.longest_line = 64}, source, REALM_LAST,
                      g_string_truncate(request, 0));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(request->str), "\n", 0);
    for (GStrv line = lines; *line; line++) {
        assert_in_range(strlen(*line), 1, 64);
        assert_true(g_str_has_prefix(*line, line[1] ? "quarrel(\"+\", " : "quarrel(\"l\", "));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drivers_token_is_never_shown),
        cmocka_unit_test(a_value_reads_the_same_however_it_is_shown),
        cmocka_unit_test(the_last_digit_of_a_number_is_open_between_engines),
        cmocka_unit_test(the_text_of_an_error_is_open_between_engines),
        cmocka_unit_test(the_bits_of_a_nan_are_known_at_every_width),
        cmocka_unit_test(one_cause_has_one_culprit_however_it_shows),
        cmocka_unit_test(between_tiers_the_culprit_is_in_the_hot_code),
        cmocka_unit_test(a_request_is_ascii_in_lines_that_the_shell_can_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
