/* The self-contained areas of the JavaScript generator, judged by real engines. */
#include "js_writer.h"
#include "lang/js/gen/regexp/cost.h"

static void expect(const char *command, const char *only, JsAim aim, const char *template,
                   unsigned count, const char *check) {
    /* Node's main realm has getters that the probe must not touch, so it borrows a dialect. */
    JsDialect *dialect = probe_dialect(g_str_has_prefix(command, "node") ? "js102" : command, only);
    g_autofree char *output = check_fillings(command, dialect, aim, template, count, check);
    js_dialect_free(dialect);
    assert_string_equal(output, "ok\n");
}

TEST(asm_js_validates_in_spidermonkey) {
    expect("js102 --no-threads", "asm", JS_AIM_CRASHES, "@asm_module", 200,
           "print(texts.find(text => !isAsmJSModule(eval(text))) || 'ok');");
}

/* V8 warns of a module that it does not take. */
TEST(asm_js_validates_and_links_in_v8) {
    expect("node", "asm", JS_AIM_CRASHES, "@asm_program", 100,
           "var ran = texts.filter(text => { try { return !Function(text)(); } catch (e) {} });"
           "print(ran.length > 90 ? 'ok' : ran.length);");
}

TEST(subjects_match_or_nearly_match) {
    static const char check[] =
        "var first = 0, last = 0;"
        "texts.forEach(function (text) {"
        "  var pair = eval(text);"
        "  first += pair[1][0].search(pair[0]) >= 0;"
        "  last += pair[1][3].search(pair[0]) >= 0;"
        "});"
        "first /= texts.length; last /= texts.length;"
        "print(first > 0.65 && last < first - 0.05 && last > 0.3 ? 'ok' : [first, last]);";
    expect("js102", "regexp", JS_AIM_TIERS, "[@regexp_and_subjects]", 1000, check);
    expect("duk", "regexp", JS_AIM_ENGINES, "[@regexp_and_subjects]", 60,
           "texts.forEach(function (text) { eval(text); }); print('ok');");
}

TEST(most_damage_is_refused) {
    expect("js102", "damage", JS_AIM_CRASHES, "@damaged_code", 600,
           "var refused = texts.filter(text => {"
           "  var code = eval(text);"
           "  try { Function('return;' + code)(); } catch (e) { return e instanceof SyntaxError; }"
           "}).length / texts.length;"
           "print(refused > 0.4 && refused < 0.95 ? 'ok' : refused);");
}

TEST(parts_compile_and_mostly_run) {
    static const char check[] = "var failed = texts.filter(function (text) {"
                                "  var part = Function(text);"
                                "  fuel = 60;"
                                "  try { part(); } catch (e) { return true; }"
                                "});"
                                "print(failed.length < texts.length / 20 ? 'ok' : failed[0]);";
    expect("js102", "maths,proxies,views,recursion,registers", JS_AIM_TIERS, "@part", 1000, check);
    expect("duk", "maths,proxies,views,registers,wasm,asm", JS_AIM_ENGINES, "@part", 200,
           "var failed = texts.filter(function (text) {"
           "  try { Function(text); } catch (e) { return true; }"
           "});"
           "print(failed[0] || 'ok');");
}

TEST(cost_tells_linear_from_exponential) {
    Cost letter = cost_of_characters(1);
    Cost run = cost_of_repetition(&letter, 1, COST_UNBOUNDED);
    assert_int_equal(cost_reach(&run, 100), COST_HORIZON);

    /* (a+)+ matches n letters in 2^(n-1) ways. */
    Cost nested = cost_of_repetition(&run, 1, COST_UNBOUNDED);
    assert_int_equal(nested.ways[11], 1024);
    assert_in_range(cost_reach(&nested, 1500), 6, 10);

    /* (|){40} is too costly even on the empty string. */
    Cost nothing = cost_of_characters(0), either = cost_of_choice(&nothing, &nothing);
    Cost many = cost_of_repetition(&either, 40, 40);
    assert_int_equal(cost_reach(&many, 1e6F), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(asm_js_validates_in_spidermonkey),
        cmocka_unit_test(asm_js_validates_and_links_in_v8),
        cmocka_unit_test(subjects_match_or_nearly_match),
        cmocka_unit_test(most_damage_is_refused),
        cmocka_unit_test(parts_compile_and_mostly_run),
        cmocka_unit_test(cost_tells_linear_from_exponential),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
