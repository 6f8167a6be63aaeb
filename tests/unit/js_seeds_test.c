/* Existing tests as seeds: the conventions of their suites, and files as people save them. */
#include "base/file.h"
#include "choice/steering.h"
#include "js_writer.h"
#include "lang/js/gen/seeds/seeds.h"

typedef struct {
    char *root;
    JsDialect *dialect;
} Suite;

static int set_up(void **state) {
    Suite *suite = *state = g_new(Suite, 1);
    *suite = (Suite){g_dir_make_tmp("quarrel seeds-XXXXXX", NULL), probe_dialect("js102", NULL)};
    return 0;
}

static int tear_down(void **state) {
    Suite *suite = *state;
    file_remove_tree(suite->root);
    js_dialect_free(suite->dialect);
    g_free(suite->root);
    g_free(suite);
    return 0;
}

static void put(const Suite *suite, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(suite->root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_true(file_make_folder(folder, NULL) && file_write(path, text, strlen(text), NULL));
}

static bool offer(const Suite *suite, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(suite->root, name, NULL);
    put(suite, name, text);
    return js_dialect_add_seed(suite->dialect, path, NULL);
}

/* Each of the words is passed to `reach` by some case, unless it starts with a minus, and most
 * cases run to their end. */
static void expect_reached(const Suite *suite, const char *words) {
    g_autofree char *check =
        g_strdup_printf("var reached = new Set(), failed = 0;"
                        "texts.forEach(text => {"
                        "  var realm = evalcx('lazy');"
                        "  realm.fuel = 100; realm.reach = word => { reached.add(word); };"
                        "  try { evalcx(text, realm); } catch (e) { failed++; }"
                        "});"
                        "drainJobQueue(); ignoreUnhandledRejections();"
                        "var is_amiss = word => word[0] == '-' ? reached.has(word.slice(1))"
                        "                                      : !reached.has(word);"
                        "print('%s'.split(' ').filter(is_amiss).join() ||"
                        "      (failed < texts.length / 5 ? 'ok' : failed));",
                        words);
    g_autofree char *output =
        check_fillings("js102", suite->dialect, JS_AIM_TIERS, "@seed_tests", 160, check);
    assert_string_equal(output, "ok\n");
}

TEST(test262_front_matter) {
    const Suite *suite = *state;
    assert_false(offer(suite, "harness/sta.js", "function Test262Error() {}"));
    assert_false(offer(suite, "harness/a.js", "function a() { return 'flow'; }"));
    put(suite, "harness/b.js", "function b() { return 'block'; }");
    assert_true(offer(suite, "test/x/flow.js", "/*---\nincludes: [a.js]\n---*/\nreach(a());"));
    assert_true(
        offer(suite, "test/x/block.js",
              "/*---\r\nincludes:\r\n  - a.js\r\n  - b.js\r\nesid: x\r\n---*/\r\nreach(b());"));
    assert_true(offer(suite, "test/strict.js",
                      "/*---\nflags: [onlyStrict]\n---*/\n"
                      "reach((function () { return this; })() ? 'sloppy' : 'strict');"));
    assert_true(offer(suite, "test/module.js",
                      "/*---\nflags: [module]\n---*/\nimport './a_FIXTURE.js';\n"
                      "export var a = await 'module'; reach(a);"));
    assert_true(offer(suite, "test/lenient.js",
                      "/*---\n---*/\nassert.sameValue(1, 2); assert(false); reach('lenient');"));
    assert_true(offer(suite, "test/negative.js",
                      "/*---\nnegative:\n  phase: parse\n---*/\n$DONOTEVALUATE(); let a; let a;"));
    assert_false(offer(suite, "test/a_FIXTURE.js", "export var a;"));
    assert_false(offer(suite, "test/lacking.js", "/*---\nincludes: [gone.js]\n---*/\n1;"));
    expect_reached(suite, "flow block strict module lenient");
}

TEST(spidermonkey_conventions) {
    const Suite *suite = *state;
    assert_false(offer(suite, "jit-test/lib/outer.js",
                       "load(libdir + 'inner.js');\nvar outer = inner + 'ed';"));
    put(suite, "jit-test/lib/inner.js", "load(libdir + 'outer.js');\nvar inner = 'load';");
    put(suite, "jit-test/lib/wasm.js", "var included = 'included';");
    put(suite, "jit-test/tests/wasm/directives.txt", "|jit-test| --no-ion; include:wasm.js\n");
    assert_true(offer(suite, "jit-test/tests/ion/a.js",
                      "// |jit-test| --ion-eager\nload(libdir + \"outer.js\");\n"
                      "assertEq(1, 2); reach(outer);"));
    assert_true(offer(suite, "jit-test/tests/wasm/a.js", "reach(included);"));
    assert_false(offer(suite, "jit-test/tests/slow.js", "// |jit-test| slow; --no-ion\nfor (;;);"));
    assert_false(offer(suite, "jit-test/tests/timer.js", "// |jit-test| exitstatus: 6\nfor (;;);"));
    put(suite, "jit-test/lib/near.js", "var near = 'far';");
    put(suite, "jit-test/tests/spec/near.js", "var near = 'near';");
    assert_true(offer(suite, "jit-test/tests/spec/a.js",
                      "/* |jit-test| local-include:near.js; skip-if: 1 > 2 */\nreach(near);"));
    assert_true(offer(suite, "jit-test/tests/skipped.js",
                      "// |jit-test| skip-if: 2 > 1\nvar a = reach('skipped');"));

    assert_false(offer(suite, "tests/shell.js", "var chain = 'top';"));
    put(suite, "tests/non262/Array/shell.js", "chain += '-near';");
    assert_true(offer(suite, "tests/non262/Array/a.js", "reportCompare(0, 1); reach(chain);"));
    expect_reached(suite, "loaded included near top-near -skipped");
}

TEST(jit_test_modules_are_registered) {
    const Suite *suite = *state;
    assert_false(offer(suite, "jit-test/modules/a.js", "export * from 'b.js';"));
    put(suite, "jit-test/modules/b.js", "export var b = 'imported';");
    assert_true(offer(suite, "jit-test/tests/a.js",
                      "// |jit-test| module\nimport { b } from 'a.js';\nglobalThis.got = b;"));
    g_autofree char *output =
        check_fillings("js102 --fuzzing-safe", suite->dialect, JS_AIM_CRASHES, "@seed_tests", 40,
                       "ignoreUnhandledRejections();"
                       "print(texts.filter(text => !text.includes('$runs')).some(text => {"
                       "  var realm = newGlobal(); realm.fuel = 100; realm.evaluate(text);"
                       "  return realm.got == 'imported';"
                       "}));");
    assert_string_equal(output, "true\n");
}

TEST(files_as_people_save_them) {
    const Suite *suite = *state;
    assert_true(offer(suite, "clean.js", "var a = 1; // one\nreach(`a\nb`.length + 'x');\n"));
    assert_true(
        offer(suite, "windows.js",
              "\ufeff#!/usr/bin/env js\r\nvar a = 1;\r\n\r\nreach(`a\r\nb`.length + 'x');"));
    assert_true(offer(suite, "broken.js", "reach('never'); function ( {"));
    assert_true(offer(suite, "latin1.js", "reach('latin'); 'caf\xe9';"));
    assert_false(offer(suite, "empty.js", ""));
    assert_false(offer(suite, "notes.md", "# Notes"));
    g_autoptr(GBytes) older = g_bytes_new_static("reach('older');", strlen("reach('older');"));
    assert_true(js_dialect_add_seed(suite->dialect, NULL, older));

    const Seed *seeds = (const Seed *)suite->dialect->seeds->tests->data;
    g_autoptr(GString) clean = seed_text(&seeds[0]);
    g_autoptr(GString) windows = seed_text(&seeds[1]);
    assert_string_equal(clean->str, windows->str);
    expect_reached(suite, "3x latin older");
}

/* The number of 100 cases that hold `word`, and of those that would be compared. */
static void count_cases(const Suite *suite, const char *word, unsigned *holding,
                        unsigned *compared) {
    g_autoptr(Choices) choices = choices_new(rng_new(2, 0));
    g_auto(Tree) record = {0};
    g_auto(Case) test = case_blank();
    *holding = *compared = 0;
    for (unsigned i = 0; i < 100; i++) {
        fill_template(suite->dialect, JS_AIM_TIERS, "@seed_tests", choices, NULL, &record, &test);
        bool holds = strstr(test.text->str, word);
        *holding += holds;
        *compared += holds && test.comparable;
    }
}

TEST(only_stable_tests_are_compared) {
    const Suite *suite = *state;
    assert_true(offer(suite, "stable.js", "var stable_test = 1; assertEq(stable_test + 1, 2);"));
    assert_true(offer(suite, "clock.js", "var clock_test = Date.now();"));
    assert_true(offer(suite, "hook.js", "var hook_test = inIon();"));
    unsigned holding, compared;
    count_cases(suite, "stable_test", &holding, &compared);
    assert_true(compared > 10);
    count_cases(suite, "clock_test", &holding, &compared);
    assert_true(holding > 10 && compared == 0);
    count_cases(suite, "hook_test", &holding, &compared);
    assert_true(holding > 10 && compared == 0);
}

TEST(every_test_gets_its_turn) {
    const Suite *suite = *state;
    for (unsigned i = 0; i < 10; i++) {
        g_autofree char *name = g_strdup_printf("%u.js", i);
        g_autofree char *text = g_strdup_printf("var test_%u_;", i);
        assert_true(offer(suite, name, text));
    }
    for (unsigned i = 0, holding, compared; i < 10; i++) {
        g_autofree char *word = g_strdup_printf("test_%u_", i);
        count_cases(suite, word, &holding, &compared);
        assert_true(holding > 0);
    }
}

TEST(a_slow_test_comes_up_less_often) {
    const Suite *suite = *state;
    assert_true(offer(suite, "quick.js", "var quick_test;"));
    assert_true(offer(suite, "slow.js", "var slow_test;"));
    g_autoptr(Choices) choices = choices_new(rng_new(2, 0));
    Steering *steering = choices_steering(choices);
    g_auto(Tree) tree = {0};
    g_auto(Case) test = case_blank();
    Rng rng = rng_new(2, 1);
    unsigned slow = 0, quick = 0;
    for (unsigned i = 0; i < 600; i++) {
        fill_template(suite->dialect, JS_AIM_TIERS, "@seed_tests", choices, NULL, &tree, &test);
        bool is_slow = strstr(test.text->str, "var slow_test");
        *(is_slow ? &slow : &quick) += 1;
        steering_count(steering, &tree, false);
        if (is_slow) steering_charge(steering, &tree, 200);
        if (i % 5 == 0) steering_reward(steering, &tree, 1);
        if (i % 4 == 0) steering_new_swarm(steering, &rng);
    }
    assert_true(2 * slow < quick);
}

TEST(a_test_ends_and_outlives_its_errors) {
    const Suite *suite = *state;
    assert_true(offer(suite, "endless.js", "while (true);\nreach('endless');"));
    assert_true(
        offer(suite, "long.js", "for (var i = 0; i < 1e12; i++) if (i == 5e11) reach('late');"));
    assert_true(
        offer(suite, "throws.js", "const a = 'after'; class B {} missing();\nreach(a + B.name);"));
    put(suite, "lib/asserts.js", "var assertNever = function () { throw 1; };");
    assert_true(offer(suite, "asserts.js",
                      "load(libdir + 'asserts.js');\n"
                      "(function () { assertNever(); reach('soft'); })();"));
    expect_reached(suite, "endless late afterB soft");
}

/* The text and the settings of some whole cases, each on a line. */
static char *whole_cases(const Suite *suite) {
    g_autoptr(Choices) choices = choices_new(rng_new(3, 0));
    g_auto(Tree) tree = {0};
    g_auto(Case) test = case_blank();
    GString *all = g_string_new(NULL);
    for (unsigned i = 0; i < 600; i++) {
        case_reset(&test);
        choices_begin(choices, NULL, &tree);
        js_generate(suite->dialect, JS_AIM_CRASHES, choices, &test);
        choices_end(choices);
        g_autofree char *settings = case_settings_to_words(&test.settings);
        g_string_append_printf(all, "%s // %s\n", g_strdelimit(test.text->str, "\n", ' '),
                               settings);
    }
    return g_string_free(all, false);
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

TEST(flags_and_settings_are_passed_on) {
    const Suite *suite = *state;
    g_autoptr(GHashTable) options = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(options, "--ion-gvn");
    g_hash_table_add(options, "--no-ion");
    js_dialect_take_flags(suite->dialect, &(Listing){.options = options}, NULL);
    assert_true(offer(suite, "flags.js",
                      "// |jit-test| --ion-gvn=off; --unlisted; test-also=--no-ion\nvar flagged;"));
    assert_true(offer(suite, "zeal.js", "var zealous = gczeal(2);"));
    g_autofree char *cases = whole_cases(suite);
    assert_true(matches("var flagged.* // .*flag=--ion-gvn=off", cases));
    assert_true(matches("var flagged.* // .*flag=--no-ion", cases));
    assert_false(matches("unlisted", cases));
    assert_true(matches("var zealous.* // .*alone", cases));
    assert_false(matches("var zealous.* // (?!.*alone)", cases));
}

TEST(variables_cross_between_tests_and_generated_code) {
    const Suite *suite = *state;
    assert_true(offer(suite, "a.js", "var mine = new Map(); first(); second(); third();"));
    assert_true(offer(suite, "b.js", "function f(theirs) { consume(theirs); }"));
    g_autofree char *cases = whole_cases(suite);
    assert_true(matches("consume\\(mine\\)", cases));
    assert_true(matches("mine\\.(get|set|has|delete|keys|values|entries)\\(", cases));
    assert_true(matches("function \\(victim\\).*=> { (first|second|third)\\(\\)", cases));
    assert_false(matches("__(CODE|TEXT|PIECE)__", cases));
}

TEST(a_variable_meets_the_steps_of_its_own_area) {
    const Suite *suite = *state;
    assert_true(offer(suite, "a.js",
                      "var other = newGlobal(), watcher = new Debugger(other);\n"
                      "watcher.onEnterFrame = function (frame) { first(); second(); }; third();"));
    g_autofree char *cases = whole_cases(suite);
    assert_true(matches("function \\(dbg\\)[^\n]*getDebuggees", cases));
    assert_true(matches("\\)\\(watcher\\); } catch", cases));
    assert_true(matches("\\)\\(other\\); } catch", cases));
    assert_true(matches("return { (return|throw): [^}]*};", cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test262_front_matter, set_up, tear_down),
        cmocka_unit_test_setup_teardown(spidermonkey_conventions, set_up, tear_down),
        cmocka_unit_test_setup_teardown(files_as_people_save_them, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_stable_tests_are_compared, set_up, tear_down),
        cmocka_unit_test_setup_teardown(every_test_gets_its_turn, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_slow_test_comes_up_less_often, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_test_ends_and_outlives_its_errors, set_up, tear_down),
        cmocka_unit_test_setup_teardown(flags_and_settings_are_passed_on, set_up, tear_down),
        cmocka_unit_test_setup_teardown(variables_cross_between_tests_and_generated_code, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_variable_meets_the_steps_of_its_own_area, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(jit_test_modules_are_registered, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
