/* A case made of existing tests: their helper files, stand-ins for what their shells provide, and
 * then each test, changed, in a frame from seeds.rules. Tests keep none of the generator's
 * promises, so the case is compared only if no word in them hints at a result that may vary. */
#include "lang/js/gen/seeds/draft.h"

#include "lang/js/gen/dialect.h"
#include "lang/js/gen/parts.h"
#include "lang/js/syntax/token.h"

enum {
    ACTIONS_MAX = 50,  /* at the top of one test; of a longer one only a stretch is kept */
    FIRST_NAME = 1000, /* of generated variables, since tests may have come from a fuzzer too */
};

typedef struct {
    Generator *g;
    GPtrArray *used;  /* Seed: the tests, and those that gave pieces */
    GString *tests;   /* as they will run */
    GString *foreign; /* all their text that is not generated */
} Splice;

/* What a shell or a harness would provide, by a text that shows the need. */
static const struct {
    const char *tell, *template;
} stand_ins[] = {
    {"load", "@stand_in_loading\n"},
    {"quit", "function quit() { throw 0; }\n"},
    {"sleep", "function sleep() {}\n"},
    {"console", "if (typeof console == \"undefined\") this.console = { log: Object };\n"},
    {"$runs", "var $runs = Object.create(null);\n"},
    {"assertEq", "function assertEq() {}\n"},
    {"gczeal", "@stand_in_zeal\n"},
    {"oomTest", "@stand_in_failures\n"},
    {"$262", "@stand_in_host\n"},
    {"Test262Error", "@stand_in_error\n"},
    {"$DON", "function $DONE() {} function $DONOTEVALUATE() {}\n"},
};

/* A global function that is not the standard's is a shell's own, and may tell which tier runs. */
static bool is_stable(const Generator *g, const GString *text) {
    if (seed_mentions(text->str, text->len, "varying") ||
        seed_mentions(text->str, text->len, "unstable"))
        return false;
    char word[WORD_MAX];
    for (const char *at = text->str; (at = seed_next_word(at, text->str + text->len, word));)
        if (!g_ascii_isupper(*word) && js_has(g, word) && !js_is_keyword(word, strlen(word)) &&
            !seed_mentions(word, strlen(word), "standard"))
            return false;
    return true;
}

static void write_module(Generator *g, const Helper *module) {
    if (!js_has(g, "registerModule")) return;
    js_emitf(g, ";try { registerModule(\"%s\", parseModule(", module->specifier);
    size_t start = g->out->len;
    js_emit(g, module->text->str);
    js_quote(g, start);
    js_emit(g, ")); } catch (e) {}\n");
}

/* Those that it needs come first. `seen` ends a circle. */
static void write_helpers(Generator *g, const GPtrArray *needs, GPtrArray *seen) {
    for (guint i = 0; i < needs->len; i++) {
        Helper *helper = needs->pdata[i];
        if (g_ptr_array_find(seen, helper, NULL)) continue;
        g_ptr_array_add(seen, helper);
        write_helpers(g, helper->needs, seen);
        if (helper->specifier)
            write_module(g, helper);
        else
            js_emitf(g, ";%s\n", helper->text->str);
    }
}

/* The helpers' own assertions still do their work, but a changed test goes on after them. */
static void soften_assertions(Generator *g, const GString *helpers, const char *tests) {
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char word[WORD_MAX];
    for (const char *at = helpers->str;
         (at = seed_next_word(at, helpers->str + helpers->len, word));)
        if (g_str_has_prefix(word, "assert") && g_ascii_isupper(word[strlen("assert")]) &&
            g_hash_table_add(done, g_strdup(word)) && strstr(tests, word))
            js_emitf(g, "try { %s = $soft(%s); } catch (e) {}\n", word, word);
}

static void add_flags(Generator *g, const char *flags) {
    g_auto(GStrv) words = g_strsplit(flags, " ", -1);
    for (char **word = words; *word; word++)
        if (**word) js_add_flag(g, *word);
}

/* They cost a process, and the test is worth running under other flags too. */
static void pass_on_flags(Generator *g, const Seed *seed) {
    if (!js_allows(g, NEED_UNSTABLE)) return;
    if (choice_chance(g->choices, 1, 3) && seed->flags) add_flags(g, seed->flags);
    if (!choice_chance(g->choices, 1, 6) || !seed->variants) return;
    g_auto(GStrv) variants = g_strsplit(seed->variants, "\n", -1);
    add_flags(g, variants[choice_below(g->choices, g_strv_length(variants))]);
}

static void shorten(Draft *draft, Choices *choices) {
    unsigned count = 0, index = 0;
    JS_EACH_CHILD (node, draft->tree->nodes) count += is_action(node);
    unsigned first = choice_below(choices, count - MIN(count, ACTIONS_MAX) + 1);
    JS_EACH_CHILD (node, draft->tree->nodes) {
        if (!is_action(node)) continue;
        if (index < first || index >= first + ACTIONS_MAX)
            draft_replace(draft, node, js_length(node), ";");
        index++;
    }
}

static void unlink_module(Draft *draft) {
    JS_EACH_CHILD (node, draft->tree->nodes) {
        if (node->kind != NODE_IMPORT && node->kind != NODE_EXPORT) continue;
        const JsNode *inner = js_first_child(node);
        bool declares = inner && js_is_statement(inner);
        draft_replace(draft, node, (declares ? inner->start : node->end) - node->start, ";");
    }
}

/* So that it is in sight outside the try around it. */
static void declare_by_var(Draft *draft, const JsNode *node) {
    if (node->kind == NODE_LEXICAL) {
        bool is_let = *js_source(draft->tree, node) == 'l';
        draft_replace(draft, node, strlen(is_let ? "let" : "const"), "var");
    } else if (node->kind == NODE_CLASS_DECLARATION) {
        const JsNode *name = node + 1;
        g_autofree char *head =
            g_strdup_printf("var %.*s = class", (int)js_length(name), js_source(draft->tree, name));
        draft_replace(draft, node, strlen("class"), head);
    }
}

/* An error then ends one statement, and not the test. None runs if the test is to be skipped. */
static void guard_statements(Draft *draft, Generator *g) {
    const char *condition = draft->seed->condition;
    unsigned skips = js_new_name(g);
    g_autofree char *opening = g_strdup_printf(condition ? "try { if (!v%u) { " : "try { ", skips);
    g_autofree char *caught = draft_generate(g, "@caught");
    g_autofree char *closing =
        g_strdup_printf("%s } catch (e) { %s }", condition ? " }" : "", caught);
    JS_EACH_CHILD (node, draft->tree->nodes) {
        bool declares = node->kind == NODE_VAR || node->kind == NODE_LEXICAL ||
                        node->kind == NODE_CLASS_DECLARATION;
        if (!declares && !is_action(node)) continue;
        if (declares) declare_by_var(draft, node);
        if (!draft_is_deleted(draft, node)) draft_wrap(draft, node, opening, closing);
    }
    if (!condition) return;
    g_autofree char *check =
        g_strdup_printf("try { var v%u = %s; } catch (e) {}\n", skips, condition);
    draft_wrap(draft, draft->tree->nodes, check, "");
}

static bool runs_as_module(const Generator *g, const Seed *seed) {
    return seed->module && js_allows(g, NEED_UNSTABLE) && js_has(g, "@module_frame");
}

static const char *frame_for(const Generator *g, const Draft *draft, bool may_be_bare) {
    const Seed *seed = draft->seed;
    if (runs_as_module(g, seed)) return "@module_frame";
    if (draft->tree->has_errors || seed->invalid) return "@frame_for_invalid_test";
    if (seed->module) return js_has(g, "@async_frame") ? "@async_frame" : "@frame_for_invalid_test";
    return may_be_bare && !seed->strict ? "@test_frame" : "@enclosing_frame";
}

static void write_test(Splice *splice, const Seed *seed, bool is_first) {
    static const unsigned turns[] = {60, 60, 60, 150, 150, 2200};
    Generator *g = splice->g;
    g_autoptr(Draft) draft = draft_new(seed);
    const JsNode *root = draft->tree->nodes;
    g_ptr_array_add(splice->used, (Seed *)seed);
    g_string_append_printf(splice->foreign, "%s\n%s\n", draft->tree->text->str,
                           seed->condition ? seed->condition : "");
    pass_on_flags(g, seed);

    shorten(draft, g->choices);
    draft_cap_loops(draft, g, root, CHOICE_OF(g->choices, turns));
    draft_mutate(draft, g, splice->used, splice->foreign);
    bool keeps_form = choice_chance(g->choices, 1, 6) && !seed->condition;
    if (!keeps_form && !draft->tree->has_errors && !seed->invalid) guard_statements(draft, g);

    if (seed->module && !runs_as_module(g, seed)) unlink_module(draft);
    if (seed->strict || seed->module) draft_wrap(draft, root, "\"use strict\"; ", "");
    /* The declarations of a second bare test would replace those of the first, or clash. */
    g_autofree char *frame = draft_generate(g, frame_for(g, draft, is_first && !keeps_form));
    draft_apply(draft, root, frame);
    draft_write(draft, root, splice->tests);
    g_string_append_c(splice->tests, '\n');
    if (seed->text) g->test->comparable = false;
}

static void write_tests(Splice *splice) {
    Choices *choices = splice->g->choices;
    choice_open(choices, node_kind("seed.tests", 0));
    for (unsigned i = 0;
         choice_open_next(choices, node_kind("seed.test", 0), i, (Length){1, 4, 25}); i++) {
        write_test(splice, seeds_pick(splice->g->dialect->seeds, choices), i == 0);
        choice_close(choices);
    }
    choice_close(choices);
}

/* Returns the helpers' text. */
static GString *write_harness(const Splice *splice) {
    Generator *g = splice->g;
    size_t start = g->out->len;
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (guint i = 0; i < splice->used->len; i++)
        write_helpers(g, ((Seed *)splice->used->pdata[i])->needs, seen);
    GString *helpers = g_string_new(g->out->str + start);
    g_string_truncate(g->out, start);

    const char *tests = splice->tests->str;
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        if (strstr(tests, stand_ins[i].tell) || strstr(helpers->str, stand_ins[i].tell))
            js_write(g, stand_ins[i].template);
    js_emit(g, helpers->str);
    if (helpers->len || strstr(tests, "assert") || strstr(tests, "reportCompare")) {
        js_write(g, "@stand_in_assertions\n");
        soften_assertions(g, helpers, tests);
    }
    return helpers;
}

static void seed_tests(Generator *g) {
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    g_autoptr(GString) tests = g_string_new(NULL);
    g_autoptr(GString) foreign = g_string_new(NULL);
    Splice splice = {g, used, tests, foreign};
    g->names = MAX(g->names, FIRST_NAME);
    write_tests(&splice);
    g_autoptr(GString) helpers = write_harness(&splice);
    js_emit(g, tests->str);

    g->tainted = true;
    g->is_alone |= seed_mentions(foreign->str, foreign->len, "process_wide");
    g->test->comparable &= g->aim != JS_AIM_ENGINES && is_stable(g, foreign) &&
                           is_stable(g, helpers) &&
                           !seed_mentions(foreign->str, foreign->len, "hides_exhaustion");
    /* On a debug build, a test that can only crash is worth more with the hooks that this lacks. */
    if (g->aim == JS_AIM_TIERS && !g->test->comparable && js_has(g, "gczeal"))
        choice_regret(g->choices);
}

const NativeRow js_seed_natives[] = {{"seed_tests", seed_tests}, {0}};
