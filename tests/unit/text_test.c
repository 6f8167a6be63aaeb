#include "unit.h"

#include "base/text.h"
#include "base/words.h"

static void expect_printable(const char *bytes, gssize size, const char *expected) {
    g_autofree char *text = text_printable(bytes, size);
    assert_string_equal(text, expected);
}

TEST(nothing_printable_steers_a_terminal) {
    expect_printable("naïve\t✓\n", -1, "naïve\t✓\n");
    expect_printable("\033[2J\r\0!", 7, "\\x1b[2J\\x0d\\x00!");
    expect_printable("\xc2\x9b \xe2\x80\xae \xff\xe2", -1, "\\xc2\\x9b \\xe2\\x80\\xae \\xff\\xe2");
}

TEST(a_shell_line_reads_back_as_its_words) {
    char *words[] = {"./js", "--a=b", "", "it's here", "é $HOME", NULL};
    g_autofree char *line = text_shell_line(words);
    assert_true(g_str_has_prefix(line, "./js --a=b '' "));
    g_auto(GStrv) back = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &back, NULL));
    assert_true(g_strv_equal((const char **)words, (const char **)back));
}

TEST(a_shell_line_keeps_what_cannot_be_printed) {
    g_autofree char *line = text_shell_line((char *[]){"\u0647\u200c'\\\xe9", NULL});
    assert_string_equal(line, "$'\u0647\\xe2\\x80\\x8c\\'\\\\\\xe9'");
}

TEST(durations_and_sizes_take_units) {
    gint64 time;
    guint64 size;
    assert_true(text_parse_duration("1.5", &time, NULL) && time == 1500000);
    assert_true(text_parse_duration("250ms", &time, NULL) && time == 250000);
    assert_true(text_parse_duration("8h", &time, NULL) && time == 8 * 3600000000);
    assert_true(text_parse_size("12G", &size, NULL) && size == 12ULL << 30);
    const char *const wrong[] = {"", "0", "-1", "m", "nan", "inf", "1e99", "10 minutes"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(text_parse_duration(wrong[i], &time, NULL));
}

TEST(a_recycled_buffer_gives_back_its_memory) {
    g_autoptr(GString) buffer = g_string_set_size(g_string_new(""), 1 << 20);
    assert_string_equal(g_string_append(text_recycle(buffer), "new")->str, "new");
    assert_in_range(buffer->allocated_len, 4, 1 << 14);
}

TEST(every_blank_is_filled_once) {
    char *form[] = {"js", "--file=@@", "@@ @@", NULL};
    g_auto(GStrv) filled = words_fill(form, "a@@");
    g_auto(GStrv) open = words_fill(form, NULL);
    g_autofree char *line = g_strjoinv("|", filled);
    assert_string_equal(line, "js|--file=a@@|a@@ a@@");
    assert_true(words_have_blank(open));
    assert_false(words_have_blank((char *[]){"js", "@", NULL}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_printable_steers_a_terminal),
        cmocka_unit_test(a_shell_line_reads_back_as_its_words),
        cmocka_unit_test(a_shell_line_keeps_what_cannot_be_printed),
        cmocka_unit_test(durations_and_sizes_take_units),
        cmocka_unit_test(a_recycled_buffer_gives_back_its_memory),
        cmocka_unit_test(every_blank_is_filled_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
