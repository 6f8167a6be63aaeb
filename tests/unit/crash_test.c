/* Each file in crashes/ is a real log under two lines: the title that it must get, and how the
 * program ended. What gdb printed in a rerun may follow. */
#include "unit.h"

#include <signal.h>

#include "base/file.h"
#include "target/crash.h"

static void read_log(Crash *crash, Outcome outcome, const char *log, const Profile *profile) {
    g_autoptr(GString) output = g_string_new("");
    g_autoptr(GString) errors = g_string_new(log);
    outcome.output = output;
    outcome.log = errors;
    crash_read(crash, &outcome, profile);
}

static Outcome died(int signal) {
    return (Outcome){.end = END_DIED, .signal = signal};
}

static Outcome exited(int status) {
    return (Outcome){.end = status ? END_THREW : END_CLEAN, .exit_status = status};
}

/* Returns the expected title. `old` is replaced by `new` throughout, unless it is NULL. */
static char *read_changed_fixture(Crash *crash, const char *name, const char *old,
                                  const char *new) {
    g_autofree char *path = g_build_filename("crashes", name, NULL);
    g_autoptr(GString) text = file_read(path, G_MAXINT, NULL);
    assert_non_null(text);
    if (old) assert_true(g_string_replace(text, old, new, 0) > 0);
    g_auto(GStrv) parts = g_strsplit(text->str, "\n", 4);
    g_auto(GStrv) logs = g_strsplit(parts[3], "-- gdb --\n", 2);
    int number = (int)g_ascii_strtoll(strchr(parts[1], ' '), NULL, 10);
    read_log(crash, g_str_has_prefix(parts[1], "signal") ? died(number) : exited(number), logs[0],
             NULL);
    if (logs[1]) {
        g_autoptr(GString) transcript = g_string_new(logs[1]);
        assert_true(crash_read_debugger(crash, transcript));
    }
    return g_strdup(parts[0]);
}

static char *signature_of(const char *name, const char *old, const char *new) {
    g_auto(Crash) crash;
    g_free(read_changed_fixture(&crash, name, old, new));
    return g_strdup(crash.signature);
}

static const char *title_of(const Crash *crash) {
    if (crash->kind == CRASH_FAULT) return crash->title;
    return crash->kind == CRASH_RESOURCE ? "(out of memory)" : "(none)";
}

TEST(real_logs_get_their_titles) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    assert_true(file_list("crashes", paths, NULL) && paths->len > 50);
    unsigned wrong = 0;
    for (guint i = 0; i < paths->len; i++) {
        g_auto(Crash) crash;
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        g_autofree char *title = read_changed_fixture(&crash, name, NULL, NULL);
        if (g_str_equal(title_of(&crash), title)) continue;
        print_error("%s: %s\n", name, title_of(&crash));
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

TEST(signatures_hold_only_what_lasts) {
    static const struct {
        const char *name, *old, *new;
        bool same;
    } changes[] = {
        {"asan-overflow.log", "0x60", "0x61", true},
        {"asan-overflow.log", "faults.c:", "faults.c:9", true},
        {"asan-overflow.log", "/src/engine", "/home/zoë/my (new) engine", true},
        {"asan-overflow.log", " in main ", " in other_caller ", true},
        {"asan-overflow.log", "read_past", "read_past.part.0", true},
        {"asan-overflow.log", "read_past", "read_beyond", false},
        {"asan-overflow.log", "READ of", "WRITE of", false},
        {"asan-memcpy.log", "copy_past", "copy_beyond", false},
        {"asan-accessor.log", "through_accessor", "other_user", false},
        {"asan-accessor.log", "value_tag", "value_payload", false},
        {"asan-recursion.log", "#0 0x", "#0 0x1 in leaf /src/leaf.c:1\n    #0 0x", true},
        {"ubsan-addition.log", "+ 3", "+ -40", true},
        {"v8-debug-check.log", "(7 vs. 3)", "(90 vs. 1)", true},
        {"glibc-assertion.log", "zero > 4", "zero > 5", false},
        {"glibc-assertion.log", "plain: ", "\033[31mplain\033[0m: ", true},
        {"gdb-generated-code.log", "%rcx", "%r11", true},
        {"gdb-generated-code.log", "0x18(", "0x20(", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *before = signature_of(changes[i].name, NULL, NULL);
        g_autofree char *after = signature_of(changes[i].name, changes[i].old, changes[i].new);
        if (g_str_equal(before, after) != changes[i].same) fail_msg("%s / %s", before, after);
    }
}

TEST(compilers_agree_on_a_signature) {
    g_autofree char *clang = signature_of("asan-overflow.log", NULL, NULL);
    g_autofree char *gcc = signature_of("asan-overflow-gcc.log", NULL, NULL);
    g_autofree char *bare = signature_of("asan-overflow-no-debug-information.log", NULL, NULL);
    assert_string_equal(clang, gcc);
    assert_string_equal(clang, bare);
}

TEST(the_end_decides_and_not_the_text) {
    const char *assertion = "Assertion failure: false, at js.cpp:1\n";
    const struct {
        Outcome end;
        const char *log, *title;
    } runs[] = {
        {exited(0), assertion, "(none)"},
        {exited(3), assertion, "(none)"},
        {exited(77), assertion, "(none)"},
        {exited(139), assertion, "(none)"},
        {exited(1), "==1== Invalid read of size 4\n", "(none)"},
        {{.end = END_HUNG, .signal = SIGKILL}, assertion, "(none)"},
        {died(SIGTERM), assertion, "(none)"},
        {died(SIGKILL), "", "(out of memory)"},
        {died(SIGBUS), "", "SIGBUS"},
        {died(SIGSEGV), "RangeError: out of memory\n", "SIGSEGV"},
        {died(SIGABRT), "FATAL: a\nFATAL: b\xff\a\n", "fatal error: b\\xff\\x07"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_auto(Crash) crash;
        read_log(&crash, runs[i].end, runs[i].log, NULL);
        assert_string_equal(title_of(&crash), runs[i].title);
    }
}

TEST(a_profile_adds_its_own_messages) {
    g_autoptr(GKeyFile) keys = g_key_file_new();
    g_key_file_set_value(keys, "crash", "benign", "^not implemented");
    g_key_file_set_value(keys, "crash", "out_of_memory", "^heap of \\d+ is full");
    g_key_file_set_value(keys, "crash", "assertion", "^CHECK (?<what>.+) @(?<function>\\w+)");
    const char *runs[][2] = {{"not implemented\n", "(none)"},
                             {"heap of 64 is full\n", "(out of memory)"},
                             {"CHECK a < b @sort\n", "assertion failed: a < b in sort"},
                             {"other\n", "SIGABRT"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_auto(Crash) crash;
        read_log(&crash, died(SIGABRT), runs[i][0], &(Profile){.keys = keys});
        assert_string_equal(title_of(&crash), runs[i][1]);
    }
}

TEST(details_hold_what_signatures_match) {
    g_auto(Crash) crash;
    g_free(read_changed_fixture(&crash, "gdb-generated-code.log", NULL, NULL));
    g_autoptr(json_t) details = json_object();
    crash_describe(&crash, details);
    g_auto(GStrv) stack = json_to_words(json_object_get(details, "stack"));
    assert_string_equal(stack[0], "??");
    assert_string_equal(json_text_at(details, "crash_address"), "0x18");
    assert_string_equal(json_text_at(details, "crash_instruction"), "mov    0x18(%rax),%rcx");
    assert_true(g_str_has_prefix(json_text_at(details, "crash_report"), "Program received signal"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_logs_get_their_titles),
        cmocka_unit_test(signatures_hold_only_what_lasts),
        cmocka_unit_test(compilers_agree_on_a_signature),
        cmocka_unit_test(the_end_decides_and_not_the_text),
        cmocka_unit_test(a_profile_adds_its_own_messages),
        cmocka_unit_test(details_hold_what_signatures_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
