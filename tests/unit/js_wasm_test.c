/* Generated WebAssembly, judged by real engines. */
#include "js_writer.h"

/* Some programs crash its optimizer, and some crash JavaScriptCore, so those run none here. */
#define JS102 "js102 --no-threads --wasm-compiler=baseline"

static void expect(const char *command, JsAim aim, const char *template, unsigned count,
                   const char *check) {
    g_autoptr(JsDialect) dialect = probe_dialect(command, "wasm");
    g_autofree char *output = check_fillings(command, dialect, aim, template, count, check);
    assert_string_equal(output, "ok\n");
}

TEST(modules_validate) {
    static const char check[] = "texts.forEach(text => new WebAssembly.Module(eval(text)));"
                                "print('ok');";
    expect(JS102, JS_AIM_CRASHES, "@wasm_bytes", 1000, check);
    expect("js78 --no-threads --wasm-compiler=baseline", JS_AIM_CRASHES, "@wasm_bytes", 300, check);
}

/* JavaScriptCore 2.50 refuses a few valid modules: it miscounts labels in dead code, and cannot
 * convert a nullexternref, or take a nullref for an i31ref. */
TEST(modules_with_garbage_collection_validate) {
    expect("jsc", JS_AIM_CRASHES, "@wasm_bytes", 2000,
           "var refused = [];"
           "texts.forEach(text => {"
           "  try { new WebAssembly.Module(eval(text)); } catch (e) { refused.push(e.message); }"
           "});"
           "var known = /control stack size|rethrow|noextern|null none. expected I31ref/;"
           "var other = refused.find(message => !known.test(message));"
           "print(other || (refused.length < 20 ? 'ok' : refused.length));");
}

/* SpiderMonkey 102 takes no proxy for a function. Any function may be imported, so now and then it
 * is another module's, with a signature of its own. A rare program crashes the engine in any tier,
 * and is left out of the next try. */
TEST(programs_link_end_and_seldom_trap) {
    static const char check[] =
        "var traps = 0, failures = [], trapped;"
        "texts.forEach(text => {"
        "  print('at', texts.indexOf(text));"
        "  trapped = false, fuel = 60;"
        "  try { Function(text.split('i += 4;').join('i += 4; trapped = true;'))(); }"
        "  catch (e) {"
        "    var is_foreign = /^f\\d+: \\(.*new WebAssembly.Instance/m.test(text);"
        "    failures.push(is_foreign && /signature/.test(e) ? 'foreign' : e);"
        "  }"
        "  traps += trapped;"
        "});"
        "print(failures.find(e => /^LinkError(?!.*not a Function)/.test(e)) ||"
        "      (failures.length < 15 && traps > 0 && traps < 120 ? 'ok' : [failures, traps]));";
    g_autoptr(JsDialect) dialect = probe_dialect(JS102, "wasm");
    g_autoptr(GString) script = g_string_new(check);
    for (int crashes = 0; crashes < 3; crashes++) {
        g_autofree char *output =
            check_fillings(JS102, dialect, JS_AIM_TIERS, "@wasm_program", 300, script->str);
        g_auto(GStrv) lines = g_strsplit(g_strchomp(output), "\n", 0);
        assert_non_null(*lines);
        const char *last = lines[g_strv_length(lines) - 1];
        if (!g_str_has_prefix(last, "at ")) {
            assert_string_equal(last, "ok");
            return;
        }
        g_autofree char *removal = g_strdup_printf("texts.splice(%s, 1);", last + strlen("at "));
        g_string_insert(script, (gssize)(script->len - strlen(check)), removal);
    }
    fail_msg("too many crashes");
}

TEST(a_function_that_stands_alone_takes_any_values) {
    expect(JS102, JS_AIM_TIERS, "@wasm_new_function", 200,
           "var returned = 0, refused = 0;"
           "texts.forEach(text => {"
           "  try { eval(text)(1, 'a', {}); returned++; }"
           "  catch (e) { refused += e instanceof TypeError; }"
           "});"
           "print(returned > 150 && !refused ? 'ok' : [returned, refused]);");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modules_validate),
        cmocka_unit_test(modules_with_garbage_collection_validate),
        cmocka_unit_test(programs_link_end_and_seldom_trap),
        cmocka_unit_test(a_function_that_stands_alone_takes_any_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
