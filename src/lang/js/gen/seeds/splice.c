/* A case made of existing tests: their helper files, stand-ins for what their shells provide, and
 * then each test in a function of its own. Tests keep none of the generator's promises, so the case
 * is compared only if no word in them hints at a result that may vary. */
#include "lang/js/gen/seeds/seeds.h"

#include "lang/js/gen/dialect.h"
#include "lang/js/gen/parts.h"
#include "lang/js/syntax/token.h"

enum { STRIDE = 1000003 }; /* a prime, to visit every test in a scattered order */

/* What a shell or a harness would provide, by a text that shows the need. */
static const struct {
    const char *tell, *template;
} stand_ins[] = {
    {"load", "@stand_in_loading\n"},
    {"quit", "function quit() { throw 0; }\n"},
    {"assertEq", "function assertEq() {}\n"},
    {"$262", "@stand_in_host\n"},
    {"Test262Error", "@stand_in_error\n"},
    {"$DON", "function $DONE() {} function $DONOTEVALUATE() {}\n"},
};

static const char *const unstable_anywhere[] = {
    "Date",         "Now",          "random",
    "performance",  "WeakRef",      "FinalizationRegistry",
    "Float16Array", "Float32Array", "Float64Array",
    "setFloat16",   "setFloat32",   "setFloat64",
    "Debugger",     "WebAssembly",  "agent",
    "wait",         "waitAsync",    NULL};

/* A test's own catch could hide that the stack ran out. */
static const char *const unstable_in_tests[] = {"catch", "finally", "then",   "async", "Promise",
                                                "stack", "message", "caller", NULL};

/* Global functions other than these are a shell's own, and may tell which tier is running. */
static const char *const standard_functions[] = {
    "eval",      "isNaN",     "isFinite",           "parseInt",           "parseFloat", "escape",
    "encodeURI", "decodeURI", "encodeURIComponent", "decodeURIComponent", "unescape",   "print",
    "assertEq",  "gc",        "undefined",          "globalThis",         NULL};

static bool is_stable(const Generator *g, const char *text, bool is_test) {
    char word[32];
    for (size_t length; *text; text += MAX(length, 1)) {
        for (length = 0; js_is_name_byte(text[length]);) length++;
        if (!length || length >= sizeof word) continue;
        g_strlcpy(word, text, length + 1);
        if (g_strv_contains(unstable_anywhere, word)) return false;
        if (is_test && g_strv_contains(unstable_in_tests, word)) return false;
        if (!g_ascii_isupper(*word) && js_has(g, word) && !js_is_keyword(word, length) &&
            !g_strv_contains(standard_functions, word))
            return false;
    }
    return true;
}

/* Those that it needs come first. `seen` ends a circle. */
static void write_helpers(GString *out, const GPtrArray *needs, GPtrArray *seen) {
    for (guint i = 0; i < needs->len; i++) {
        Helper *helper = needs->pdata[i];
        if (g_ptr_array_find(seen, helper, NULL)) continue;
        g_ptr_array_add(seen, helper);
        write_helpers(out, helper->needs, seen);
        g_string_append_printf(out, ";%s\n", helper->text->str);
    }
}

/* Text that may not parse goes through eval, so that it does not take the other tests with it. */
static void write_test(Generator *g, const Seed *seed, GString *foreign) {
    bool strict = seed->strict || seed->module, wants_eval = choice_chance(g->choices, 1, 8);
    js_emit(g, seed->module && js_has(g, "async_functions") ? "try { (async function () { "
                                                            : "try { (function () { ");
    if (strict) js_emit(g, "\"use strict\"; ");
    size_t start = g->out->len;
    bool parses = seed_write_mutant(g, g->dialect->seeds, seed, foreign);
    if (!parses || seed->invalid || (wants_eval && !seed->module)) {
        js_quote(g, start);
        g_string_insert(g->out, start, "eval(");
        js_emit(g, ");");
    }
    js_write(g, "\n}).call(this); } catch (e) { @caught }\n");
}

static void write_tests(Generator *g, GString *helpers, GString *foreign) {
    const GArray *tests = g->dialect->seeds->tests;
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    choice_open(g->choices, node_kind("seed.tests", 0));
    for (unsigned i = 0;
         choice_open_next(g->choices, node_kind("seed.test", 0), i, (Length){1, 6, 30}); i++) {
        uint64_t turn = choice_sweep(g->choices, tests->len);
        const Seed *seed = &g_array_index(tests, Seed, turn * STRIDE % tests->len);
        write_helpers(helpers, seed->needs, seen);
        write_test(g, seed, foreign);
        if (seed->text) g->test->comparable = false;
        choice_close(g->choices);
    }
    choice_close(g->choices);
}

static void seed_tests(Generator *g) {
    size_t start = g->out->len;
    g_autoptr(GString) helpers = g_string_new(NULL);
    g_autoptr(GString) foreign = g_string_new(NULL);
    write_tests(g, helpers, foreign);
    g_autofree char *tests = g_strdup(g->out->str + start);
    g_string_truncate(g->out, start);

    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        if (strstr(tests, stand_ins[i].tell) || strstr(helpers->str, stand_ins[i].tell))
            js_write(g, stand_ins[i].template);
    js_emit(g, helpers->str);
    if (strstr(tests, "assert") || strstr(tests, "reportCompare"))
        js_write(g, "@stand_in_assertions\n");
    js_emit(g, tests);

    g->tainted = true;
    g->test->comparable &= g->aim == JS_AIM_TIERS && is_stable(g, foreign->str, true) &&
                           is_stable(g, helpers->str, false);
}

const NativeRow js_seed_natives[] = {{"seed_tests", seed_tests}, {0}};
