#include "unit.h"

#include "base/file.h"
#include "store/crash_entry.h"
#include "store/ignore.h"

static char *folder;

static char *write_file(const char *name, const char *text) {
    char *path = g_build_filename(folder, name, NULL);
    assert_true(file_write(path, text, strlen(text), NULL));
    return path;
}

/* The JSON here has ' for ". */
static char *requote(const char *text) {
    return g_strdelimit(g_strdup(text), "'", '"');
}

static Finding *sample_finding(void) {
    g_autofree char *details = requote(
        "{'stack': ['js::gc::Mark', 'js+0x1f45', 'js::Interpret', 'main'],"
        " 'crash_stdout': 'one\\ntwo', 'crash_stderr': 'Assertion failure: ok, at gc.cpp:7',"
        " 'crash_report': 'received signal SIGSEGV', 'crash_address': '0x18',"
        " 'crash_instruction': 'mov 0x18(%rax),%rcx', 'commands': [['/nowhere/js', '@@']]}");
    Finding *finding = finding_new();
    json_object_update_new(finding->details, json_loads(details, 0, NULL));
    finding->id = g_strdup("3fa9c1d2");
    finding->kind = g_strdup("crash");
    finding->title = g_strdup("SIGSEGV in #sweep");
    finding->reduced = g_bytes_new_static("gc();\r\nnewGlobal();", 19);
    return finding;
}

static bool path_ignores(char *path, const Finding *finding) {
    g_autoptr(GError) error = NULL;
    g_autoptr(IgnoreList) list = ignore_load((char *[]){path, NULL}, &error);
    if (error) fail_msg("%s", error->message);
    return ignore_matches(list, finding);
}

static bool text_ignores(const char *text, const Finding *finding) {
    g_autofree char *path = write_file("known", text);
    return path_ignores(path, finding);
}

static char *signature_of(const char *symptom, const char *rest) {
    g_autofree char *text = g_strdup_printf("{'symptoms': [{%s}]%s}", symptom, rest);
    return requote(text);
}

TEST(lists_name_findings_by_id_or_title) {
    g_autoptr(Finding) finding = sample_finding();
    const char *hits[] = {"3fa9c1d2", "# known\n\n  3fa9c1d2  # bug 7\n", "SIGSEGV in #sweep \n",
                          ("\xef\xbb\xbf"
                           "3fa9c1d2\r\n\r\n")};
    const char *misses[] = {"", "# 3fa9c1d2", "3fa9c1d2e", "SIGSEGV", "SIGSEGV in #sweeper"};
    for (size_t i = 0; i < G_N_ELEMENTS(hits); i++) assert_true(text_ignores(hits[i], finding));
    for (size_t i = 0; i < G_N_ELEMENTS(misses); i++)
        assert_false(text_ignores(misses[i], finding));
}

/* clang-format off */
static const struct {
    bool matches;
    const char *symptom;
} symptoms[] = {
    {true, "'type': 'output', 'value': 'failure: ok'"},
    {true, "'type': 'output', 'value': '/^two$/', 'src': 'stdout'"},
    {false, "'type': 'output', 'value': 'two', 'src': 'stderr'"},
    {false, "'type': 'output', 'value': '/one\\\\s+two/'"},
    {true, "'type': 'output', 'value': {'value': 'SIG.EGV', 'matchType': 'PCRE'}, 'src': 'crashData'"},
    {false, "'type': 'output', 'value': {'value': 'SIG.EGV', 'matchType': 'contains'}"},
    {false, "'type': 'output', 'value': 'newGlobal'"},
    {true, "'type': 'testcase', 'value': '/gc..;$/'"},
    {false, "'type': 'testcase', 'value': 'two'"},
    {true, "'type': 'stackFrame', 'functionName': 'Mark'"},
    {false, "'type': 'stackFrame', 'functionName': 'Interpret'"},
    {true, "'type': 'stackFrame', 'functionName': 'Interpret', 'frameNumber': 2"},
    {true, "'type': 'stackFrame', 'functionName': 'Interpret', 'frameNumber': '<= 2'"},
    {false, "'type': 'stackFrame', 'functionName': 'Interpret', 'frameNumber': '> 2'"},
    {true, "'type': 'stackFrames', 'functionNames': ['Mark', '?\?', '/^js::I/']"},
    {true, "'type': 'stackFrames', 'functionNames': ['?', 'Mark', '?', 'Interpret']"},
    {false, "'type': 'stackFrames', 'functionNames': ['Mark', '?', 'main']"},
    {true, "'type': 'stackFrames', 'functionNames': ['?\?\?', 'Mark', '?\?\?', 'main', '?']"},
    {false, "'type': 'stackFrames', 'functionNames': ['Interpret']"},
    {false, "'type': 'stackFrames', 'functionNames': ['?\?\?', 'main', 'main']"},
    {true, "'type': 'stackSize', 'size': 4"},
    {false, "'type': 'stackSize', 'size': '>= 5'"},
    {true, "'type': 'crashAddress', 'address': '< 0x100'"},
    {true, "'type': 'crashAddress', 'address': '== 24'"},
    {false, "'type': 'crashAddress', 'address': '0xffffffffffffff18'"},
    {false, "'type': 'crashAddress', 'address': ''"},
    {true, "'type': 'instruction', 'instructionName': 'mov', 'registerNames': ['rax', 'rcx']"},
    {false, "'type': 'instruction', 'registerNames': ['rax', 'r14']"},
    {false, "'type': 'instruction', 'instructionName': '/^call/'"},
    {false, "'type': 'stackSize', 'size': 4}, {'type': 'testcase', 'value': 'absent'"},
};
/* clang-format on */

TEST(each_symptom_matches_as_in_fuzzmanager) {
    g_autoptr(Finding) finding = sample_finding();
    for (size_t i = 0; i < G_N_ELEMENTS(symptoms); i++) {
        g_autofree char *text = signature_of(symptoms[i].symptom, "");
        if (text_ignores(text, finding) != symptoms[i].matches) fail_msg("%s", text);
    }
    json_object_del(finding->details, "crash_address");
    g_autofree char *no_address = signature_of("'type': 'crashAddress', 'address': ''", "");
    g_autofree char *low = signature_of("'type': 'crashAddress', 'address': '< 0x100'", "");
    assert_true(text_ignores(no_address, finding));
    assert_false(text_ignores(low, finding));

    json_object_set_new(finding->details, "crash_report",
                        json_string("Assertion failure: ok, at gc.cpp:7\n"
                                    "==1==ERROR: AddressSanitizer: SEGV on unknown address 0x00\n"
                                    "    #0 0x55 in Mark gc.cpp:7"));
    assert_true(text_ignores(low, finding));
}

/* The names are those that the real server gave. */
TEST(frames_are_read_as_the_server_reads_them) {
    const char *logs[][2] = {
        {"tsan", "bump|bump|race|main|pthread_create|race|main"},
        {"valgrind-read", "read_past|main|calloc|read_past|main"},
        {"asan-template", "js::(anonymous namespace)::Table<long>::operator()|main|"},
        {"asan-overflow-stripped", "/src/engine/asan-stripped+0xdef12|"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        g_autofree char *path = g_strdup_printf("crashes/%s.log", logs[i][0]);
        g_autofree char *log = file_read_text(path, NULL);
        g_autoptr(Finding) finding = sample_finding();
        json_object_set_new(finding->details, "crash_report", json_string(log));
        g_auto(GStrv) frames = crash_entry_backtrace(finding);
        g_autofree char *text = g_strjoinv("|", frames);
        if (!g_str_has_prefix(text, logs[i][1])) fail_msg("%s: %s", path, text);
    }
}

TEST(a_signature_may_be_for_one_product) {
    g_autoptr(Finding) finding = sample_finding();
    const char *any = "'type': 'stackSize', 'size': 4";
    g_autofree char *central = signature_of(
        any,
        ", 'products': ['mozilla-central'], 'platforms': ['arm'], 'operatingSystems': ['linux']");
    g_autofree char *windows = signature_of(any, ", 'operatingSystems': ['windows']");
    assert_false(text_ignores(central, finding));
    assert_false(text_ignores(windows, finding));

    g_free(write_file("js.fuzzmanagerconf", "[Main]\nproduct: Mozilla-Central\nplatform = ARM\n"));
    g_autofree char *program = g_build_filename(folder, "js", NULL);
    json_object_set_new(finding->details, "commands", json_pack("[[s]]", program));
    assert_true(text_ignores(central, finding));
}

TEST(a_folder_gives_only_its_signatures) {
    g_autoptr(Finding) finding = sample_finding();
    g_free(write_file("1.metadata", "{\"frequent\": true}"));
    g_free(write_file("notes.txt", finding->id));
    assert_false(path_ignores(folder, finding));
    g_autofree char *text = signature_of(symptoms[0].symptom, "");
    g_free(write_file("1.signature", text));
    assert_true(path_ignores(folder, finding));
}

TEST(a_bad_signature_is_named_with_its_fault) {
    const char *faults[][2] = {
        {"'type': 'stack'", "\"stack\" is not a type"},
        {"'type': 'output'", "\"value\" needs a string"},
        {"'type': 'output', 'value': '/(/'", "regular expression"},
        {"'type': 'output', 'value': 'a', 'src': 'log'", "\"src\" must be"},
        {"'type': 'stackSize', 'size': '!= 3'", "\"size\" needs a number"},
        {"'type': 'instruction', 'registerNames': []", "\"instructionName\" needs"},
        {"'type'", "line 1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autofree char *text = signature_of(faults[i][0], "");
        g_autofree char *path = write_file("bad", text);
        g_autoptr(GError) error = NULL;
        assert_null(ignore_load((char *[]){path, NULL}, &error));
        if (!strstr(error->message, path) || !strstr(error->message, faults[i][1]))
            fail_msg("%s", error->message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_name_findings_by_id_or_title),
        cmocka_unit_test(each_symptom_matches_as_in_fuzzmanager),
        cmocka_unit_test(frames_are_read_as_the_server_reads_them),
        cmocka_unit_test(a_signature_may_be_for_one_product),
        cmocka_unit_test(a_folder_gives_only_its_signatures),
        cmocka_unit_test(a_bad_signature_is_named_with_its_fault),
    };
    folder = g_dir_make_tmp(NULL, NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    file_remove_tree(folder);
    g_free(folder);
    return failures;
}
