/* The store: what it keeps, what it writes, and how stores merge. */
#include "unit.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "report/markdown.h"
#include "store/store.h"

static char *root;

static int enter_new_folder(G_GNUC_UNUSED void **state) {
    root = g_dir_make_tmp("store test é?#%-XXXXXX", NULL);
    return chdir(root);
}

static int remove_folder(G_GNUC_UNUSED void **state) {
    file_remove_tree(root);
    g_free(root);
    return chdir("/");
}

static Store *own(const char *folder) {
    g_autoptr(GError) error = NULL;
    Store *store = store_open(folder, STORE_OWN, report_markdown, &error);
    if (!store) fail_msg("%s", error->message);
    return store;
}

static Finding *mismatch(const char *id, const char *text) {
    Finding *finding = finding_new();
    finding->id = g_strdup(id);
    finding->key = g_strdup(id);
    finding->language = g_strdup("js");
    finding->kind = g_strdup("mismatch");
    finding->title = g_strdup_printf("%s \"differs\" é", text);
    finding->extension = g_strdup(".js");
    finding->reduced = g_bytes_new(text, strlen(text));
    finding->original = g_bytes_new("original", 8);
    finding->count = 1;
    finding->first_seen = 1700000000;
    json_object_set_new(finding->details, "commands", json_pack("[[ss]]", "my js", "@@"));
    return finding;
}

static bool add_case(Store *store, const char *id, const char *text, bool unfinished) {
    g_autoptr(Finding) finding = mismatch(id, text);
    finding->unfinished = unfinished;
    g_autoptr(GError) error = NULL;
    bool is_new;
    if (!store_add_finding(store, finding, &is_new, &error)) fail_msg("%s", error->message);
    return is_new;
}

static bool add(Store *store, const char *id, const char *text) {
    return add_case(store, id, text, false);
}

static bool add_unfinished(Store *store, const char *id, const char *text) {
    return add_case(store, id, text, true);
}

static void assert_file(const char *path, const char *part) {
    g_autofree char *text = file_read_text(path, NULL);
    if (!text || !strstr(text, part)) fail_msg("%s lacks '%s': %s", path, part, text);
}

static gint64 count_of(Store *store, const char *id) {
    g_autoptr(Finding) finding = store_finding(store, id, NULL);
    return finding ? finding->count : -1;
}

static void save_cases(Store *store, int cases, int features) {
    g_autoptr(json_t) stats = json_pack("{si si s{s{si}}}", "cases", cases, "features", features,
                                        "rules", "a/b", "chosen", cases);
    assert_true(store_save_stats(store, stats, NULL));
}

static void append_object(void *text, const char *object, size_t size) {
    g_string_append_len(text, object, (gssize)size);
}

static char *all_json(Store *store) {
    GString *text = g_string_new("");
    assert_true(store_each_json(store, append_object, text, NULL));
    return g_string_free(text, FALSE);
}

TEST(keeps_the_best_case_and_a_few_samples) {
    g_autoptr(Store) store = own("out");
    assert_true(add(store, "aa", "long()"));
    for (const char *text = "1234567"; *text; text++) assert_false(add(store, "aa", text));
    g_autoptr(Finding) flaky = mismatch("aa", "");
    flaky->flaky = true;
    assert_true(store_add_finding(store, flaky, NULL, NULL));

    g_autoptr(GPtrArray) samples = store_samples(store, "a", NULL);
    assert_int_equal(samples->len, 5);
    assert_int_equal(count_of(store, "aa"), 9);
    assert_file("out/findings/aa/case.js", "7");
    assert_file("out/findings/aa/report.md", "'my js' case.js");
    assert_file("out/findings/aa/finding.json", "\"first_seen\": \"2023-11-14T22:13:20Z\"");
}

TEST(an_alias_hands_over_its_count_and_marks) {
    g_autoptr(Store) store = own("out");
    add_unfinished(store, "aa", "x");
    add(store, "ab", "longer");
    g_autoptr(json_t) mark = json_pack("{ss sb}", "revision", "r1", "exact", true);
    assert_true(store_mark(store, "aa", "introduced", mark, NULL));
    assert_int_equal(count_of(store, "a"), -1);

    assert_true(store_alias_finding(store, "aa", "ab", NULL));
    assert_true(store_count_finding(store, "aa", 5, NULL));
    assert_false(add_unfinished(store, "aa", "y"));
    assert_int_equal(count_of(store, "a"), 8);
    assert_false(g_file_test("out/findings/aa", G_FILE_TEST_EXISTS));
    assert_file("out/findings/ab/case.js", "longer");
    assert_file("out/findings/ab/report.md", "Introduced in: r1");

    assert_true(store_mark(store, "ab", "introduced", NULL, NULL));
    g_autoptr(Finding) finding = store_finding(store, "ab", NULL);
    assert_int_equal(json_object_size(finding->marks), 0);
}

TEST(half_reduced_cases_do_not_pile_up) {
    g_autoptr(Store) store = own("out");
    add_unfinished(store, "aa", "half");
    add_unfinished(store, "bb", "another half");
    assert_true(store_alias_finding(store, "aa", "bb", NULL));
    g_autoptr(GPtrArray) before = store_samples(store, "bb", NULL);
    add(store, "cc", "whole");
    assert_true(store_alias_finding(store, "bb", "cc", NULL));
    g_autoptr(GPtrArray) after = store_samples(store, "aa", NULL);
    assert_int_equal(before->len, 2);
    assert_int_equal(after->len, 1);
    assert_int_equal(count_of(store, "cc"), 3);
}

static goffset size_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void save_rules(Store *store, int count, int chosen) {
    g_autoptr(json_t) stats = json_pack("{s{}}", "rules");
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("a menu with a long name/row %d", i);
        json_object_set_new(json_object_get(stats, "rules"), name, json_pack("{si}", "n", chosen));
    }
    assert_true(store_save_stats(store, stats, NULL));
}

TEST(a_run_adds_little_to_the_database) {
    for (int run = 1; run <= 20; run++) {
        g_autoptr(Store) store = own("out");
        for (int count = run == 1 ? 990 : 1000; count <= 1000; count++)
            save_rules(store, count, run);
    }
    assert_in_range(size_of("out/quarrel.db"), 1, 400 * 1000);
    g_autoptr(Store) copy = own("copy");
    assert_true(store_merge(copy, (char *[]){"out", NULL}, NULL));
    assert_file("copy/stats.json", "row 999\": {\n      \"n\": 20\n");
}

static void write_much(void *campaign) {
    for (int i = 0; i < 16; i++) {
        static int serial;
        g_autofree char *text = g_strnfill(1000 * 1000 + serial++, 'x');
        g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
        assert_true(store_add_corpus(campaign, "other", NULL, bytes, NULL));
    }
    assert_in_range(size_of("out/quarrel.db-wal"), 1, 10 * 1000 * 1000);
}

static void wait_on_json(void *campaign, G_GNUC_UNUSED const char *text,
                         G_GNUC_UNUSED size_t size) {
    write_much(campaign);
}

static void wait_on_case(void *campaign, G_GNUC_UNUSED GBytes *tree, G_GNUC_UNUSED GBytes *text) {
    write_much(campaign);
}

TEST(a_waiting_reader_does_not_make_the_log_grow) {
    g_autoptr(Store) campaign = own("out");
    g_autoptr(GBytes) text = g_bytes_new("x", 1);
    add(campaign, "aa", "x");
    assert_true(store_add_corpus(campaign, "js", NULL, text, NULL));
    g_autoptr(Store) reader = store_open("out", STORE_READ, NULL, NULL);
    assert_true(store_each_json(reader, wait_on_json, campaign, NULL));
    assert_true(store_each_corpus(reader, "js", wait_on_case, campaign, NULL));
}

TEST(an_alias_never_hides_a_finished_finding) {
    g_autoptr(Store) store = own("out");
    g_autoptr(Store) shard = own("shard");
    add_unfinished(store, "aa", "half");
    add_unfinished(store, "bb", "half");
    add(store, "cc", "whole");
    assert_true(store_alias_finding(store, "aa", "cc", NULL));
    assert_true(store_alias_finding(store, "bb", "cc", NULL));

    assert_true(add(store, "aa", "another cause"));
    assert_true(store_alias_finding(store, "aa", "cc", NULL));
    add(shard, "bb", "a third cause");
    assert_true(store_merge(store, (char *[]){"shard", NULL}, NULL));
    assert_file("out/findings/aa/case.js", "another cause");
    assert_file("out/findings/bb/case.js", "a third cause");
    assert_int_equal(count_of(store, "cc"), 1);
}

TEST(spliced_json_is_the_findings_own) {
    g_autoptr(Store) store = own("out");
    g_autoptr(Finding) plain = mismatch("aa", "z");
    g_free(plain->key);
    plain->key = g_strdup("two\n\"lines\" \\");
    g_free(plain->title);
    plain->title = g_strdup("bad \xff\x1b bytes, é");
    assert_true(store_add_finding(store, plain, NULL, NULL));
    assert_true(store_mark(store, "aa", "submitted", json_true(), NULL));
    g_autofree char *text = all_json(store);
    g_autoptr(json_t) spliced = json_loads(text, 0, NULL);
    g_autoptr(json_t) written = json_load_file("out/findings/aa/finding.json", 0, NULL);
    assert_true(json_equal(spliced, written));
}

static char *merged(const char *into, char *const *shards, int cases) {
    g_autoptr(Store) store = own(into);
    assert_true(store_merge(store, shards, NULL));
    g_autoptr(json_t) stats = store_stats(store, NULL);
    g_autoptr(json_t) expected =
        json_pack("{si si s{s{si}} si si}", "cases", cases, "features", 9, "rules", "a/b", "chosen",
                  cases, "findings", 2, "corpus", 0);
    assert_true(json_equal(stats, expected));
    return all_json(store);
}

TEST(merging_ignores_order_and_repetition) {
    g_autoptr(Store) one = own("one");
    g_autoptr(Store) two = own("two");
    add(one, "aa", "long one");
    add_unfinished(one, "bb", "b");
    save_cases(one, 100, 9);
    g_free(merged("early", (char *[]){"one", NULL}, 100));
    add(one, "aa", "long two");
    save_cases(one, 150, 9);
    add(two, "aa", "short");
    add(two, "cc", "c");
    add_unfinished(two, "bb", "b2");
    assert_true(store_alias_finding(two, "bb", "cc", NULL));
    save_cases(two, 7, 4);

    g_autofree char *forward = merged("forward", (char *[]){"one", "two", NULL}, 157);
    g_autofree char *tangled =
        merged("early", (char *[]){"two", "forward", "one", "two", "early", NULL}, 157);
    assert_string_equal(forward, tangled);
    assert_file("early/findings/aa/case.js", "short");
    assert_file("early/findings/aa/finding.json", "\"count\": 3");
    assert_file("early/findings/cc/finding.json", "\"count\": 3");
    assert_false(g_file_test("early/findings/bb", G_FILE_TEST_EXISTS));
}

TEST(a_later_merge_brings_each_kind_of_news) {
    g_autoptr(Store) shard = own("shard");
    g_autoptr(Store) store = own("out");
    for (char id[] = "aa"; id[0] <= 'd'; id[0]++) add_unfinished(shard, id, "case");
    add(shard, "ea", "case");
    assert_true(store_merge(store, (char *[]){"shard", NULL}, NULL));
    add_unfinished(shard, "aa", "x");
    assert_true(store_count_finding(shard, "ba", 6, NULL));
    assert_true(store_mark(shard, "ca", "submitted", json_true(), NULL));
    assert_true(store_alias_finding(shard, "da", "ea", NULL));
    assert_true(store_merge(store, (char *[]){"shard", NULL}, NULL));
    g_autofree char *theirs = all_json(shard), *ours = all_json(store);
    assert_string_equal(ours, theirs);
}

TEST(a_failed_merge_changes_nothing) {
    g_autoptr(Store) shard = own("shard");
    g_autoptr(Store) store = own("out");
    add(shard, "aa", "x");
    assert_false(store_merge(store, (char *[]){"shard", "missing", NULL}, NULL));
    assert_int_equal(count_of(store, "aa"), -1);
}

TEST(files_and_database_restore_each_other) {
    Store *store = own("out");
    add(store, "aa", "x");
    assert_true(store_count_finding(store, "aa", 41, NULL));
    save_cases(store, 100, 9);
    g_autofree char *before = all_json(store);
    store_close(store);

    file_remove_tree("out/findings");
    store_close(own("out"));
    file_remove_tree("out/quarrel.db");
    g_autoptr(Store) rebuilt = own("out");
    g_autofree char *after = all_json(rebuilt);
    assert_string_equal(before, after);
    g_autoptr(json_t) stats = store_stats(rebuilt, NULL);
    assert_int_equal(json_integer_value(json_object_get(stats, "cases")), 100);
}

static void append_text(void *all, G_GNUC_UNUSED GBytes *tree, GBytes *text) {
    append_object(all, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
}

TEST(the_corpus_keeps_each_text_once_and_in_order) {
    g_autoptr(Store) store = own("out");
    for (const char *letter = "quarrel"; *letter; letter++) {
        g_autoptr(GBytes) text = g_bytes_new(letter, 1);
        assert_true(store_add_corpus(store, *letter == 'e' ? "pickle" : "js", text, text, NULL));
    }
    g_autoptr(GString) all = g_string_new("");
    assert_true(store_each_corpus(store, "js", append_text, all, NULL));
    assert_string_equal(all->str, "quarl");
}

TEST(markdown_keeps_hostile_text_as_text) {
    g_autoptr(Finding) finding = mismatch("aa", "````\n<img src=x> [a](b) duk_get");
    g_autofree char *page = report_markdown(finding);
    assert_true(g_str_has_prefix(page, "# ``` `` ``` \\<img src=x\\> \\[a\\](b) duk_get "));
    assert_non_null(strstr(page, "\n`````js\n````\n<img src=x> [a](b) duk_get\n`````\n"));

    g_autoptr(Finding) binary = mismatch("aa", "-\x1b[2J'%\n");
    g_autofree char *escaped = report_markdown(binary);
    assert_non_null(strstr(escaped, "printf '\\055\\033[2J\\047\\045\\n' > case.js"));
    assert_null(strchr(escaped, '\x1b'));
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(keeps_the_best_case_and_a_few_samples),
        IN_FOLDER(an_alias_hands_over_its_count_and_marks),
        IN_FOLDER(half_reduced_cases_do_not_pile_up),
        IN_FOLDER(a_run_adds_little_to_the_database),
        IN_FOLDER(a_waiting_reader_does_not_make_the_log_grow),
        IN_FOLDER(an_alias_never_hides_a_finished_finding),
        IN_FOLDER(spliced_json_is_the_findings_own),
        IN_FOLDER(merging_ignores_order_and_repetition),
        IN_FOLDER(a_later_merge_brings_each_kind_of_news),
        IN_FOLDER(a_failed_merge_changes_nothing),
        IN_FOLDER(files_and_database_restore_each_other),
        IN_FOLDER(the_corpus_keeps_each_text_once_and_in_order),
        cmocka_unit_test(markdown_keeps_hostile_text_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
