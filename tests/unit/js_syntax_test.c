/* JavaScript's tokens, early errors, passes and layout. */
#include "unit.h"

#include <string.h>

#include "choice/rng.h"
#include "lang/js/syntax/syntax.h"
#include "lang/js/syntax/token.h"
#include "reduce/reduce.h"

TEST(tokens) {
    const char *const rows[][2] = {
        {"a/b/c", "a / b / c"},
        {"if(a)/[/]\\//g.x", "if ( a ) /[/]\\//g . x"},
        {"a++/2;a.in/2;return/x/", "a ++ / 2 ; a . in / 2 ; return /x/"},
        {"`a${{b:`c`}}d`/2", "`a${ { b : `c` } }d` / 2"},
        {"1e-3-.5+0xe+1n?.5:a?.#b>>>=c", "1e-3 - .5 + 0xe + 1n ? .5 : a ?. #b >>>= c"},
        {"\xef\xbb\xbf'a\\'b'/*c*/\"open\r\nx-->0\n-->y z", "'a\\'b' /*c*/ \"open x -- > 0 -->y z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GArray) list = js_tokens(rows[i][0], strlen(rows[i][0]));
        g_autoptr(GString) joined = g_string_new(NULL);
        for (guint k = 0; k < list->len; k++) {
            JsToken token = g_array_index(list, JsToken, k);
            if (k) g_string_append_c(joined, ' ');
            g_string_append_len(joined, rows[i][0] + token.start, token.end - token.start);
        }
        assert_string_equal(joined->str, rows[i][1]);
    }
}

static bool parses(const char *source) {
    g_autoptr(GString) text = g_string_new(source);
    return js_syntax.parses(text);
}

TEST(early_errors) {
    const char *const valid_then_invalid[][2] = {
        {"function f() { return }", "return"},
        {"for (;;) { break; continue }", "for (;;) () => { break }"},
        {"a: { break a }", "a: { break b }"},
        {"let a; { let a }", "let a; var a"},
        {"var a; var a", "let a; { var a }"},
        {"const a = 0", "const a"},
        {"var [a] = b", "var [a]"},
        {"try {} finally {}", "try {}"},
        {"if (a) var b", "if (a) let b"},
        {"(function () {})", "function () {}"},
        {"[a, , b]; f(a,)", "f(a, , b)"},
        {"a.b++", "0++"},
        {"a + (b = c)", "a + b = c"},
        {"function* f() { yield a }", "function f() { yield a }"},
        {"async () => await a", "() => await a"},
        {"await a; export {}", "for await (a of b);"},
        {"class A extends B { constructor() { super() } }",
         "class A { constructor() { super() } }"},
        {"class A { #x; m() { this.#x } }", "class A { m() { this.#x } }"},
        {"({ set a(b) {} })", "({ set a() {} })"},
        {"/(?<a>b{1,2}?)|[(*]/", "/(a/"},
        {"/a*?/", "/a|*/"},
        {"a.else", "else"},
        {"%DebugPrint(a); b = c%Math.abs(d); using e = f()", "<a />"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(valid_then_invalid); i++) {
        const char *const *row = valid_then_invalid[i];
        if (!parses(row[0])) fail_msg("rejected: %s", row[0]);
        if (parses(row[1])) fail_msg("accepted: %s", row[1]);
    }
}

static char *formatted(const char *source) {
    g_autoptr(GString) text = g_string_new(source);
    GString *result = g_string_new(NULL);
    js_syntax.format(text, result);
    return g_string_free(result, false);
}

TEST(layout) {
    const char *const rows[][2] = {
        {"var a=-b+ +c,d=[1,,2]\r\na++\r\n", "var a = -b + +c, d = [1, , 2];\na++;\n"},
        {"try{f(function(){return 1})}catch(e){}",
         "try { f(function () { return 1; }); } catch (e) {}\n"},
        {"for(let i=0;i<9;i++){a();b()}", "for (let i = 0; i < 9; i++) {\n  a();\n  b();\n}\n"},
        {"switch(a){case 1:b();break;default:c()}",
         "switch (a) {\n  case 1:\n    b();\n    break;\n  default: c();\n}\n"},
        {"class A{static*m(){yield*a}#x=1}",
         "class A {\n  static *m() { yield* a; }\n  #x = 1\n}\n"},
        {"x=a?.[0]?{b:- -1,...c}:t`a${ b }`", "x = a?.[0] ? { b: - -1, ...c } : t`a${b}`;\n"},
        {"1 .x;%Neat( a ) // why\nb", "1 .x;\n%Neat(a); // why\nb;\n"},
        {"not  ( JavaScript", "not  ( JavaScript"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *once = formatted(rows[i][0]), *twice = formatted(once);
        assert_string_equal(once, rows[i][1]);
        assert_string_equal(twice, once);
    }
}

/* Whether some proposal turns `before` into `after`, layout aside. */
static bool proposes(const char *before, const char *after) {
    g_autoptr(GString) text = g_string_new(before);
    g_autoptr(GString) result = g_string_new(NULL);
    g_autofree char *wanted = formatted(after);
    g_auto(Edits) edits = edits_blank();
    for (const Pass *pass = js_syntax.passes; pass->name; pass++) pass->propose(text, &edits);
    for (size_t i = 0, count; i < edits_count(&edits); i++) {
        g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Replacement));
        const Replacement *first = edits_proposal(&edits, i, &count);
        edits_sort(g_array_append_vals(parts, first, count));
        edits_apply(&edits, parts, text, result);
        g_autofree char *got = formatted(result->str);
        if (result->len <= text->len && g_str_equal(got, wanted)) return true;
    }
    return false;
}

TEST(proposals) {
    const char *const rows[][2] = {
        {"if (a) b(); else { c(); d() }", "c(); d()"},
        {"for (let i = 0; i < 9; i++) { f(i); continue; }", "let i = 0; f(i);;"},
        {"for (const x of [1, 2]) f(x);", "var x = 1; f(x)"},
        {"try { a() } catch (e) { b() } finally { c() }", "b()"},
        {"if (a) (function () { b(); return c() })();", "if (a) { b(); c() }"},
        {"list.forEach(x => { f() });", "f()"},
        {"switch (a) { case 1: f(); break; }", "f();;"},
        {"var unused = f();", "f()"},
        {"x = f(a + b) * 2", "x = (a + b) * 2"},
        {"f({}).x", "({}).x"},
        {"x = ({ a: 1, b: y }).b", "x = y"},
        {"f(a, b, c)", "f(a, c)"},
        {"var a = b + c; f(a * 2, { a })", "var a = b + c; f(a * 2, {})"},
        {"var a = b + c; f(a * 2)", "f((b + c) * 2)"},
        {"var a = 1; f(a); a = a + 2; f(a)", "var a; f(1); a = 1 + 2; f(a)"},
        {"var a = 1; f(a, a => a)", "f(1, a => a)"},
        {"function twice(x) { return x * 2 } f(twice(a + 1), twice(b))", "f((a + 1) * 2, b * 2)"},
        {"function g(x) { h(x); return x.y } f(g(1))", "var x = 1; h(x); f(x.y)"},
        {"function g(x, y) { g2(y) } g(1, 2); g(3, 4)", "function g(y) { g2(y) } g(2); g(4)"},
        {"function note(x) { log.push(x) } note(1); print(log)", "print(1); print(log)"},
        {"for (var i = 0; i < 3000; i++);", "for (var i = 0; i < 1000; i++);"},
        {"eval('a(\\'b\\'); c()')", "a('b'); c();"},
        {"run(\"a(\\\"b\\\"); c()\", 1)", "run(\"c()\", 1)"},
        {"var s = f(a.b) + 1; g(s); print(s)", "print(a.b); g(s)"},
        {"f(6 * 7)", "f(42)"},
        {"f(1 + 'a')", "f('1a')"},
        {"(1 + 0).x", "(0).x"},
        {"/a(?:b|c)+[de]/gi", "/a[de]/gi"},
        {"a['b']", "a.b"},
        {"f.call(a, b)", "f(b)"},
        {"var { a: b } = c", "var b = c"},
        {"(async function* () {})", "(async function () {})"},
        {"let v7 = b, v3 = { v7 }; v3(v7 => v7)", "let a = b, c = { v7: a }; c(d => d)"},
        {"({ tag: 1 }).tag", "({ x: 1 }).x"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (!proposes(rows[i][0], rows[i][1]))
            fail_msg("%s does not become %s", rows[i][0], rows[i][1]);
}

#define ENCLOSED(code) "\"Save as m0.mjs:\", \"" code "\";"

TEST(an_enclosed_file_is_reduced_as_code_not_by_characters) {
    assert_true(proposes("h(\"f(abc); g(d, e);\");", "h(\"f(ab); g(d, e);\");"));
    const char *file = ENCLOSED("f(abc); g(d, e);");
    assert_false(proposes(file, ENCLOSED("f(ab); g(d, e);")));
    assert_true(proposes(file, ENCLOSED("f(abc); g(d);")));
    assert_true(proposes(ENCLOSED("function f(a, b) {}"), ENCLOSED("function f(a) {}")));
}

#define WASM(sections) "f([0x00,0x61,0x73,0x6d,1,0,0,0" sections "])"

TEST(a_wasm_module_loses_only_whole_parts) {
    assert_true(proposes("f([0, 97, 115, 100, 1])", "f([0, 97, 115, 100])"));
    assert_false(proposes("f([0, 97, 115, 109, 1])", "f([0, 97, 115, 109])"));
    const char *module = WASM(",3,2,1,0,10,136,0,1,6,0,65,7,26,1,11,0,9");
    assert_true(proposes(module, WASM(",10,136,0,1,6,0,65,7,26,1,11,0,9")));
    assert_true(proposes(module, WASM(",3,2,1,0,10,136,0,1,6,0,65,7,26,1,11")));
    assert_true(proposes(module, WASM(",3,2,1,0,10,5,1,3,0,0,11,0,9")));
}

TEST(endless_loops) {
    const char *const ending_then_endless[][2] = {
        {"for (i = 0; i < 9; i++);", "for (i = 0; i < 9; i) f();"},
        {"for (i = 0; i < 9; i += 2);", "for (i = 0; i < 9; i = 2);"},
        {"for (; i < f(a); i++);", "for (; 0 < f(a); i++);"},
        {"while (a.length < 9) a.push(0)", "while (a.length < 9) [].push(0)"},
        {"while (a) a = a.next", "while (a) b = a.next"},
        {"do f(); while (a)", "do print(a); while (a)"},
        {"for (;;) if (a) break", "for (;;) if (a);"},
        {"while (0);", "while (1);"},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(ending_then_endless); i++) {
        g_autoptr(GString) text = g_string_new(ending_then_endless[i / 2][i % 2]);
        if (js_syntax.count_endless_loops(text) != i % 2) fail_msg("misjudged: %s", text->str);
    }
}

static Interest has_needle(void *runs, G_GNUC_UNUSED unsigned lane, const GString *text) {
    ++*(unsigned *)runs;
    return memmem(text->str, text->len, "NEEDLE", 6) ? INTEREST_YES : INTEREST_NO;
}

static unsigned reduce(GString *text, bool quick) {
    unsigned runs = 0;
    assert_true(reduce_text(
        &(Reducer){&js_syntax, .quick = quick, .test = has_needle, .context = &runs}, text));
    return runs;
}

typedef struct {
    const char *needed;
    unsigned runs;
} Search;

static Interest has_text(void *context, G_GNUC_UNUSED unsigned lane, const GString *text) {
    Search *search = context;
    search->runs++;
    return strstr(text->str, search->needed) ? INTEREST_YES : INTEREST_NO;
}

TEST(functions_that_only_call_each_other_are_unused) {
    g_autoptr(GString) text = g_string_new(
        "var a = () => b(c), c = 1; function b() { a() } function d() { e() } e = () => 0; d()");
    g_auto(Edits) edits = edits_blank();
    for (const Pass *pass = js_syntax.passes; pass->name; pass++)
        if (g_str_equal(pass->name, "unused variables")) pass->propose(text, &edits);
    assert_int_equal(edits_count(&edits), 3);
    for (guint i = 0; i < edits.replacements->len; i++)
        assert_true(g_array_index(edits.replacements, Replacement, i).end <=
                    (size_t)(strstr(text->str, "function d") - text->str));
}

TEST(a_needed_wasm_module_takes_few_runs) {
    g_autoptr(GString) module = g_string_new("[0,97,115,109,1,0,0,0,11,200,1");
    for (int i = 0; i < 200; i++) g_string_append_printf(module, ",%d", i);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "var bytes = %s]; f(bytes);", module->str);
    Search search = {module->str};
    assert_true(reduce_text(&(Reducer){&js_syntax, .test = has_text, .context = &search}, text));
    assert_in_range(search.runs, 1, 50);
}

/* Long candidates are not parsed, so one that has lost the declaration of #p is accepted. */
TEST(a_long_text_that_stops_parsing_is_still_reduced) {
    g_autofree char *padding = g_strnfill(70000, 'x');
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "class A { m() { this.#p; '%s'.length } #p }", padding);
    Search search = {"this.#p"};
    assert_true(reduce_text(&(Reducer){&js_syntax, .test = has_text, .context = &search}, text));
    assert_in_range(text->len, 1, strlen("this.#p;\n"));
}

TEST(deep_nesting_takes_few_runs) {
    const struct {
        const char *opening, *closing;
        unsigned depth;
    } rows[] = {
        {"{", "}", 20000},
        {"f(1,", ")", 10000},
        {"a+", "+b", 5000},
        {"(", ")", 20000},
        {"(function(){", "})();", 2000},
        {"a=>", "", 2000},
        {"(()=>", ")()", 2000},
        {"[", "", 70000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (unsigned k = 0; k < rows[i].depth; k++) g_string_append(text, rows[i].opening);
        g_string_append(text, "NEEDLE()");
        for (unsigned k = 0; k < rows[i].depth; k++) g_string_append(text, rows[i].closing);
        assert_in_range(reduce(text, true), 1, 300);
        assert_in_range(text->len, 1, strlen("NEEDLE();\n"));
    }
}

/* Every pass must cope with the trees that broken text gives. */
TEST(random_scraps_of_code_reduce) {
    g_auto(GStrv) scraps = g_strsplit(
        "function f ( ) { } [ ] , ; a b => = var let for if else try catch class return `${ ` ' \" "
        "/ "
        "\\ . ... ? : * + ++ 0 1n case switch while do new async yield get #p \n // /* \xff "
        "(function(a){return\ta})(b) var\ta=b; for(a\tof[b]) eval('a(b)') /(a)[b]{2}/g",
        " ", 0);
    for (uint64_t seed = 0; seed < 600; seed++) {
        Rng rng = rng_new(seed, 0);
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 40; i++) {
            g_string_append(text,
                            i == 20 ? "NEEDLE" : scraps[rng_below(&rng, g_strv_length(scraps))]);
            if (rng_below(&rng, 2)) g_string_append_c(text, rng_below(&rng, 50) ? ' ' : '\0');
        }
        g_auto(Edits) edits = edits_blank();
        for (const Pass *pass = js_syntax.passes; pass->name; pass++) pass->propose(text, &edits);
        for (guint i = 0; i < edits.replacements->len; i++) {
            Replacement part = g_array_index(edits.replacements, Replacement, i);
            assert_in_range(part.end, part.start, text->len);
        }
        reduce(text, false);
        assert_non_null(strstr(text->str, "NEEDLE"));
        assert_in_range(text->len, 6, 16);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens),
        cmocka_unit_test(early_errors),
        cmocka_unit_test(layout),
        cmocka_unit_test(proposals),
        cmocka_unit_test(an_enclosed_file_is_reduced_as_code_not_by_characters),
        cmocka_unit_test(a_wasm_module_loses_only_whole_parts),
        cmocka_unit_test(functions_that_only_call_each_other_are_unused),
        cmocka_unit_test(a_needed_wasm_module_takes_few_runs),
        cmocka_unit_test(a_long_text_that_stops_parsing_is_still_reduced),
        cmocka_unit_test(endless_loops),
        cmocka_unit_test(deep_nesting_takes_few_runs),
        cmocka_unit_test(random_scraps_of_code_reduce),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
