#include "unit.h"

#include <string.h>

#include "lang/js/compare/compare.h"
#include "lang/js/compare/describe.h"
#include "lang/js/syntax/syntax.h"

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
        {"0", "1"}, {"2146959360", "3"}, {"-1", "-2"},
        {"a", ""},  {"-1", "255"},       {"2648114747133288079", "5969708325845511887"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        Difference difference = difference_of(others[i][0], others[i][1]);
        assert_false(js_difference_is_nan_bits(&difference));
    }
}

static void assert_parts(const char *source, const char *expected) {
    g_autoptr(GString) text = g_string_new(source);
    g_auto(Parts) parts = js_syntax.list_parts(text);
    g_autofree char *list = g_strjoinv(", ", parts.all);
    assert_string_equal(list, expected);
}

TEST(a_harness_is_no_part_of_a_case) {
    assert_parts("print('a'.slice(-1));", "negative, slice, string");
    assert_parts("function f(i) { if (i == 59) try { return 'b'.slice(-2); } catch (e) {} }\n"
                 "for (var i = 0; i < 60; i++) console.log(f(i));",
                 "negative, slice, string");
    assert_parts("for (var i = 0; i < [,].length; i++) print(i);", "<, array with holes, length");
    assert_parts("var a = {x: 1}; print(a.x >>> 0);", ">>>, object");
    assert_parts("print(", "");
}

TEST(an_enclosed_file_counts_as_code) {
    assert_parts("\"Save as m0.mjs:\", \"var name = [1].at(-1);\";", "array, at, negative");
    assert_parts("\"Save as m3.mjs:\", \"let other;\\n{ [2].at(-2) }\";", "array, at, negative");
}

TEST(how_a_value_is_shown_is_no_part_of_a_case) {
    assert_parts("print([,].length);", "array with holes");
    assert_parts("print(typeof [].pop.call(0));", "array, call, pop");
    assert_parts("print(new Date(0).getTime());", "Date");
    assert_parts("print(Math.max.length);", "Math, length, max");
    assert_parts("print(/(a)\\1/u.exec('aaa-\\u0100')[1]);",
                 "regexp, regexp (, regexp /u, regexp \\1, string non-ASCII");
    assert_parts("print(/\\u0100/.exec('\\u0100').index);", "regexp, regexp \\u");
}

/* Whether one of the proposals gives a text with `expected` in it. */
static bool proposes(void (*propose)(const GString *, Edits *), const char *source,
                     const char *expected) {
    g_autoptr(GString) text = g_string_new(source), edited = g_string_new("");
    g_auto(Edits) edits = edits_blank();
    propose(text, &edits);
    for (size_t i = 0; i < edits_count(&edits); i++) {
        edits_apply_proposal(&edits, i, text, edited);
        if (strstr(edited->str, expected)) return true;
    }
    return false;
}

TEST(a_part_gives_way_to_its_elder_siblings_only) {
    assert_true(proposes(js_syntax.propose_plainer, "a.getUTCDay() % b", "a.getUTCDate() % b"));
    assert_true(proposes(js_syntax.propose_plainer, "a.getUTCDay() % b", "a.getUTCDay() / b"));
    assert_false(proposes(js_syntax.propose_plainer, "a.getUTCDate()", "getUTCDay"));
    assert_false(proposes(js_syntax.propose_plainer, "var min; min()", "max"));
}

TEST(a_call_or_a_table_is_written_out) {
    static const char *const pairs[][2] = {{"[].map.call(a, f)", "(a).map(f)"},
                                           {"eval('[,]').length", "([,]).length"},
                                           {"a.match('\\\\d')", "a.match(/\\d/)"},
                                           {"var a = [1, 'b']; f(a[i])", "f(((i) == 0 ? 1 : 'b'))"},
                                           {"var a = [1, 'b']; f(a.length)", "f(2)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_true(proposes(js_syntax.propose_equivalents, pairs[i][0], pairs[i][1]));
}

TEST(a_plainer_pattern_is_tried_on_what_it_spells) {
    assert_true(proposes(js_syntax.observers[0].propose, "/\\x62*/;", "/\\x62/.exec(\"\\x62\")"));
    assert_true(proposes(js_syntax.observers[0].propose, "/(?<a>b)\\k<a>/v;", "/(b)\\1/v.exec("));
    assert_false(proposes(js_syntax.observers[0].propose, "'b'.split(/\\x62*/);", "/\\x62/.exec("));
}

TEST(parts_tell_kinds_of_value_apart) {
    assert_parts("[1, 2, ].splice()", "array, splice()");
    assert_parts("f(0.5, -0, 2147483648, 1e21, 1n)",
                 "-0, BigInt, fraction, huge number, large number");
    assert_parts("'\\ud800 \\0'", "string, string  , string NUL, string surrogate");
    assert_parts("/(?=[\\d])a*?/u",
                 "regexp, regexp (?=, regexp *?, regexp /u, regexp [, regexp \\d");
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
        cmocka_unit_test(a_harness_is_no_part_of_a_case),
        cmocka_unit_test(an_enclosed_file_counts_as_code),
        cmocka_unit_test(how_a_value_is_shown_is_no_part_of_a_case),
        cmocka_unit_test(a_part_gives_way_to_its_elder_siblings_only),
        cmocka_unit_test(a_call_or_a_table_is_written_out),
        cmocka_unit_test(a_plainer_pattern_is_tried_on_what_it_spells),
        cmocka_unit_test(parts_tell_kinds_of_value_apart),
        cmocka_unit_test(a_request_is_ascii_in_lines_that_the_shell_can_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
