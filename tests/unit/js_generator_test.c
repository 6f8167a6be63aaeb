/* The JavaScript generator. What engines make of its cases is tested end to end. */
#include "js_writer.h"

#include <string.h>

#include "choice/mutate.h"
#include "choice/shrink.h"
#include "choice/steering.h"
#include "lang/js/gen/calls.h"
#include "lang/js/gen/dialect.h"
#include "lang/js/syntax/validity.h"

static const char seed_text[] =
    "var list = [1 + 2, 2 * 3];\nif (list.length > 1) assertEq(load, $262, Test262Error);\n";

static const char function_help[] =
    "{\"function\":0,\"name\":\"poke\",\"help\":\"poke(fun, x[, options])\\n  Pokes 'gently'.\\n"
    "    depth: how far\"}\n{\"function\":0,\"error\":\"must be a Promise\"}\n";

static JsDialect *dialect_of(const char *words) {
    g_autofree char *answer = g_strdup_printf("noise\nquarrel-dialect %s end-of-dialect\n", words);
    return js_dialect_read(g_strdelimit(answer, " ", '\n'));
}

/* An engine that has all that any rule asks for, but for names that contain `lacking`. */
static JsDialect *full_dialect(const char *lacking) {
    const Grammar *grammar = grammar_get();
    g_autoptr(GString) words =
        g_string_new("Map.prototype.novel() Novel() Array.prototype.slice()");
    for (guint i = 0; i < grammar->symbols->len; i++) {
        const Symbol *symbol = grammar->symbols->pdata[i];
        for (guint row = 0; row < symbol->rules->len; row++) {
            const GPtrArray *has = symbol_rule(symbol, row)->has;
            for (guint k = 0; k < has->len; k++)
                if (!lacking || !strstr(has->pdata[k], lacking))
                    g_string_append_printf(words, " %s", (char *)has->pdata[k]);
        }
    }
    for (guint i = 0; i < grammar->features->len; i++) {
        const char *name = g_array_index(grammar->features, Feature, i).name;
        if (!lacking || !strstr(name, lacking)) g_string_append_printf(words, " %s", name);
    }
    JsDialect *dialect = dialect_of(words->str);
    g_autoptr(GBytes) seed = g_bytes_new_static(seed_text, strlen(seed_text));
    assert_true(js_dialect_add_seed(dialect, "seed.js", seed));
    js_dialect_read_functions(dialect, &(GString){(char *)function_help});
    return dialect;
}

static void generate(const JsDialect *dialect, JsAim aim, Choices *choices, const Tree *source,
                     Tree *record, Case *test) {
    case_reset(test);
    choices_begin(choices, source, record);
    js_generate(dialect, aim, choices, test);
    choices_end(choices);
}

/* Only a replayed tree has places for edits. False if the mutator finds none. */
static bool mutate(const JsDialect *dialect, Choices *choices, const char *mutator, Tree *tree,
                   Rng *rng, Case *test) {
    g_auto(Tree) mutant = {0};
    size_t index = 0;
    while (!g_str_equal(mutator_at(index)->name, mutator)) index++;
    generate(dialect, JS_AIM_CRASHES, choices, tree, &mutant, test);
    if (!tree_mutate(&mutant, tree, index, rng)) return false;
    case_reset(test);
    choices_begin_mutant(choices, &mutant, tree);
    js_generate(dialect, JS_AIM_CRASHES, choices, test);
    choices_end(choices);
    return true;
}

static char *some_cases(const JsDialect *dialect, JsAim aim, unsigned count) {
    g_autoptr(Choices) choices = choices_new(rng_new(1, 0));
    g_auto(Tree) tree = {0};
    g_auto(Case) test = case_blank();
    GString *all = g_string_new(NULL);
    while (count--) {
        generate(dialect, aim, choices, NULL, &tree, &test);
        g_string_append(all, test.text->str);
    }
    return g_string_free(all, false);
}

TEST(only_a_whole_answer_is_a_dialect) {
    assert_null(js_dialect_read(""));
    assert_null(js_dialect_read("SyntaxError: unexpected token\n"));
    assert_null(js_dialect_read("quarrel-dialect\nArray\nArray.from()"));
}

TEST(a_tree_replays_to_the_same_case) {
    g_autoptr(JsDialect) dialect = full_dialect(NULL);
    g_autoptr(Choices) choices = choices_new(rng_new(2, 0));
    g_auto(Tree) tree = {0}, again = {0};
    g_auto(Case) first = case_blank(), second = case_blank();
    for (unsigned i = 0; i < 900; i++) {
        generate(dialect, i % 3, choices, NULL, &tree, &first);
        generate(dialect, i % 3, choices, &tree, &again, &second);
        assert_string_equal(first.text->str, second.text->str);
        g_autofree char *settings = case_settings_to_words(&first.settings);
        g_autofree char *replayed = case_settings_to_words(&second.settings);
        assert_string_equal(settings, replayed);
    }
}

TEST(any_tree_gives_a_case_of_bounded_size) {
    g_autoptr(JsDialect) dialect = full_dialect(NULL);
    g_autoptr(Choices) choices = choices_new(rng_new(3, 0));
    g_auto(Tree) tree = {0}, again = {0};
    g_auto(Case) test = case_blank();
    Rng rng = rng_new(3, 1);
    for (unsigned i = 0; i < 900; i++) {
        generate(dialect, i % 3, choices, NULL, &tree, &test);
        for (uint32_t at = 0; at < tree.count; at++)
            if (!item_is_node(tree.items[at]) && !rng_below(&rng, 4))
                tree.items[at].value = rng_below(&rng, 40);
        generate(dialect, i % 3, choices, &tree, &again, &test);
        assert_in_range(test.text->len, 1, 1 << 17);
    }
}

static void expect_extent(const char *text, Extent extent, const char *expected) {
    g_autofree char *found = g_strndup(text + extent.start, extent.end - extent.start);
    assert_string_equal(found, expected);
}

TEST(calls_of_built_ins_are_found_with_their_operands) {
    g_autoptr(JsDialect) dialect = full_dialect(NULL);
    const char *text =
        "x = { slice(a) {} } + slice(1) + new f(1).b[2].slice(Novel(), \",)\", [3, 4]);";
    Call calls[CALLS_MAX];
    assert_int_equal(js_find_calls(dialect_fit(dialect), text, calls), 2);
    expect_extent(text, calls[0].name, "Novel");
    expect_extent(text, calls[0].receiver, "");
    assert_int_equal(calls[0].argument_count, 0);
    expect_extent(text, calls[1].receiver, "new f(1).b[2]");
    assert_int_equal(calls[1].argument_count, 3);
    expect_extent(text, calls[1].arguments[1], "\",)\"");
    expect_extent(text, calls[1].arguments[2], "[3, 4]");
}

TEST(a_call_starts_with_its_chain_and_may_construct) {
    g_autoptr(JsDialect) dialect = full_dialect(NULL);
    const char *text = "x = new Novel(parseInt(1)).slice() + this.slice();";
    Call calls[CALLS_MAX];
    assert_int_equal(js_find_calls(dialect_fit(dialect), text, calls), 3);
    expect_extent(text, (Extent){calls[0].start, calls[0].close}, "parseInt(1");
    expect_extent(text, (Extent){calls[1].start, calls[1].name.end}, "new Novel");
    assert_int_equal(calls[2].start, calls[1].start);
    assert_true(!calls[0].constructs && calls[1].constructs && !calls[2].constructs);
}

static bool is_valid(const GString *text) {
    g_autoptr(JsTree) tree = js_tree_parse(text->str, text->len);
    return tree && js_tree_is_valid(tree);
}

/* One value that does not compile would take all the others with it. */
TEST(an_exploration_compiles_and_replays_to_the_same_case) {
    g_autoptr(JsDialect) dialect = full_dialect("testing_build");
    g_autoptr(Choices) choices = choices_new(rng_new(5, 0));
    g_auto(Tree) tree = {0}, again = {0};
    g_auto(Case) first = case_blank(), second = case_blank();
    Rng rng = rng_new(5, 1);
    unsigned explored = 0, valid = 0;
    while (explored < 30) {
        generate(dialect, JS_AIM_CRASHES, choices, NULL, &tree, &first);
        if (!strstr(first.text->str, ".slice(") || !is_valid(first.text) ||
            !mutate(dialect, choices, "explore", &tree, &rng, &first) ||
            !strstr(first.text->str, "switch ($i)"))
            continue;
        explored++;
        valid += is_valid(first.text);
        mutate(dialect, choices, "wrap", &tree, &rng, &first);
        generate(dialect, JS_AIM_CRASHES, choices, &tree, &again, &second);
        assert_string_equal(first.text->str, second.text->str);
    }
    assert_in_range(valid, 24, 30); /* the parser refuses a little that engines accept */
}

typedef struct {
    const JsDialect *dialect;
    Choices *choices;
    Case test;
    const char *value;
    unsigned runs;
} Search;

static Rendering render_for_search(void *context, const Tree *source, Tree *record) {
    Search *search = context;
    generate(search->dialect, JS_AIM_CRASHES, search->choices, source, record, &search->test);
    return (Rendering){search->test.text->len, g_string_hash(search->test.text)};
}

static Interest has_value(void *context) {
    Search *search = context;
    search->runs++;
    return strstr(search->test.text->str, search->value) ? INTEREST_YES : INTEREST_NO;
}

TEST(an_exploration_is_trimmed_to_a_plain_call_in_few_runs) {
    g_autoptr(JsDialect) dialect = full_dialect("testing_build");
    g_autoptr(Choices) choices = choices_new(rng_new(6, 0));
    g_auto(Tree) tree = {0}, record = {0};
    Search search = {dialect, choices, case_blank(), "lazy dog\".slice(0, "};
    Rng rng = rng_new(6, 1);
    for (unsigned trimmed = 0; trimmed < 10;) {
        generate(dialect, JS_AIM_CRASHES, choices, NULL, &tree, &search.test);
        if (has_value(&search) == INTEREST_YES ||
            !mutate(dialect, choices, "explore", &tree, &rng, &search.test) ||
            has_value(&search) == INTEREST_NO)
            continue;
        search.runs = 0;
        tree_shrink(&tree, &(Shrinker){render_for_search, has_value, &search, SHRINK_NODES});
        assert_in_range(search.runs, 1, 12);
        render_for_search(&search, &tree, &record);
        assert_non_null(strstr(search.test.text->str, search.value));
        assert_null(strstr(search.test.text->str, "$operand"));
        trimmed++;
    }
    case_clear(&search.test);
}

TEST(a_function_hints_at_a_method_that_ends_its_name_or_has_its_class_there) {
    g_autoptr(JsDialect) dialect = dialect_of("Array() Array.prototype.slice() JSON.parse()");
    assert_string_equal(js_dialect_hint(dialect, "Ap_slice"), "slice");
    assert_string_equal(js_dialect_hint(dialect, "array_slice_impl"), "slice");
    assert_string_equal(js_dialect_hint(dialect, "js_array_grow"), "Array");
    assert_null(js_dialect_hint(dialect, "js_parse_statement"));
}

TEST(a_missing_built_in_is_not_called) {
    g_autoptr(JsDialect) with = full_dialect(NULL), without = full_dialect("toSpliced");
    g_autofree char *before = some_cases(with, JS_AIM_CRASHES, 2000);
    assert_non_null(strstr(before, ".toSpliced"));
    js_dialect_intersect(with, without);
    g_autofree char *after = some_cases(with, JS_AIM_CRASHES, 2000);
    assert_null(strstr(after, ".toSpliced"));
}

TEST(a_built_in_that_no_rule_knows_is_called) {
    g_autoptr(JsDialect) dialect = full_dialect(NULL);
    g_autofree char *text = some_cases(dialect, JS_AIM_CRASHES, 500);
    assert_non_null(strstr(text, "Map.prototype.novel.call("));
}

TEST(groups_can_be_switched_off) {
    g_autoptr(JsDialect) all = full_dialect(NULL), few = full_dialect(NULL);
    assert_true(js_dialect_select(all, "dates, classes", NULL, NULL));
    g_autofree char *most = some_cases(all, JS_AIM_CRASHES, 1000);
    assert_null(strstr(most, "Date.UTC"));
    assert_null(strstr(most, "get #g"));
    assert_non_null(strstr(most, "new WeakMap"));

    assert_true(js_dialect_select(few, NULL, "dates", NULL));
    g_autofree char *least = some_cases(few, JS_AIM_CRASHES, 1000);
    assert_non_null(strstr(least, "Date.UTC"));
    assert_null(strstr(least, "new WeakMap"));
}

TEST(an_unknown_group_is_refused_with_the_known_ones) {
    g_autoptr(JsDialect) dialect = full_dialect(NULL);
    g_autoptr(GError) error = NULL;
    assert_false(js_dialect_select(dialect, "dates,regex", NULL, &error));
    assert_non_null(strstr(error->message, "'regex'"));
    assert_non_null(strstr(error->message, "typed-arrays"));
}

TEST(compared_cases_leave_out_what_may_differ) {
    g_autoptr(JsDialect) dialect = full_dialect(NULL);
    g_autofree char *crashes = some_cases(dialect, JS_AIM_CRASHES, 3000);
    g_autofree char *tiers = some_cases(dialect, JS_AIM_TIERS, 1500);
    g_autofree char *engines = some_cases(dialect, JS_AIM_ENGINES, 1500);
    assert_non_null(strstr(crashes, "Math.random()"));
    assert_null(strstr(tiers, "Math.random()"));
    assert_non_null(strstr(tiers, "Math.pow("));
    assert_null(strstr(engines, "Math.pow("));
}

/* A search for cases that use every rule. */
/* What may be allowed somewhere that each menu is used, by Symbol.index; 0 if it is never used. */
typedef struct {
    const Fit *fit;
    uint64_t *allowed;
} Reach;

static void reach(const Reach *all, const Symbol *menu, uint64_t allowed) {
    if (menu->native == js_native("statements")) menu = grammar_get()->statement;
    if (!(allowed & ~all->allowed[menu->index])) return;
    allowed = all->allowed[menu->index] |= allowed;
    for (guint row = 0; row < menu->rules->len; row++) {
        const Rule *rule = symbol_rule(menu, row);
        if (fit_needs(all->fit, menu, row) & ~allowed & ~(uint64_t)NEED_ABSENT) continue;
        uint64_t within = allowed;
        for (const Part *part = rule->parts; part < rule->parts + rule->part_count; part++) {
            if (part->kind == PART_ENTER) within |= part->context->adds;
            if (part->symbol && part->kind != PART_DECLARE) reach(all, part->symbol, within);
        }
    }
}

/* Menus that only natives call are found by generating cases. */
static void reach_as_natives_do(const Reach *all, const JsDialect *dialect, unsigned round) {
    g_autoptr(Choices) choices = choices_new(rng_new(4, round));
    g_auto(Tree) tree = {0};
    g_auto(Case) test = case_blank();
    for (unsigned i = 0; i < 6000; i++)
        generate(dialect, i % 6 < 3 ? i % 6 : JS_AIM_CRASHES, choices, NULL, &tree, &test);
    for (unsigned i = 0; i < 20; i++) generate(dialect, JS_AIM_TRACES, choices, NULL, &tree, &test);
    Rng rng = rng_new(4, round);
    for (unsigned i = 0; i < 200; i++) {
        generate(dialect, JS_AIM_CRASHES, choices, NULL, &tree, &test);
        mutate(dialect, choices, i % 4 ? "explore" : "wrap", &tree, &rng, &test);
    }
    for (guint i = 0; i < grammar_get()->symbols->len; i++)
        if (all->fit->menus[i].first_slot && !all->allowed[i])
            reach(all, grammar_get()->symbols->pdata[i], ~(uint64_t)NEED_ABSENT);
}

static void list_dead_rules(const Reach *all, GString *list) {
    const GPtrArray *symbols = grammar_get()->symbols;
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol *menu = symbols->pdata[i];
        for (guint row = 0; menu->name && row < menu->rules->len; row++) {
            const Rule *rule = symbol_rule(menu, row);
            uint64_t needs = fit_needs(all->fit, menu, row) & ~(uint64_t)NEED_ABSENT;
            if (rule->owner != menu || (all->allowed[i] && !(needs & ~all->allowed[i]))) continue;
            g_string_append_printf(list, "%s := %s\n", menu->name, rule->template);
        }
    }
}

/* A row that keeps something of its own on a built-in would be dropped for every real target. */
TEST(no_rule_needs_a_member_that_no_engine_has) {
    g_autoptr(JsDialect) recent = probe_dialect("jsc", NULL),
                         peculiar = probe_dialect("js102", NULL);
    g_autoptr(GRegex) settled = g_regex_new("^(Object|Function)\\.|__", 0, 0, NULL);
    g_autoptr(GList) needs = g_hash_table_get_keys(grammar_get()->listed);
    for (GList *need = needs; need; need = need->next)
        if (g_regex_match(settled, need->data, 0, NULL) && !dialect_has(recent, need->data) &&
            !dialect_has(peculiar, need->data))
            fail_msg("%s", (char *)need->data);
}

TEST(no_rule_is_dead) {
    static const char one_of_each[] =
        "var a = new Debugger(), b = newGlobal(), c = parseModule(''), d = new Promise(f),"
        "  e = new WeakMap(), g = new WeakRef(a), h = new FinalizationRegistry(f),"
        "  i = new Int8Array(1), j = new WebAssembly.Instance(c), k = function* () {};"
        "function f() { first(); second(); } third(); fourth(); fifth();";
    g_autoptr(JsDialect) full = full_dialect(NULL);
    g_autoptr(GBytes) seed = g_bytes_new_static(one_of_each, strlen(one_of_each));
    assert_true(js_dialect_add_seed(full, "each.js", seed));
    g_autofree uint64_t *allowed = g_new0(uint64_t, grammar_get()->symbols->len);
    Reach all = {dialect_fit(full), allowed};
    reach(&all, g_hash_table_lookup(grammar_get()->by_name, "case"),
          NEED_UNSTABLE | NEED_LOOSE | NEED_COMPARED | NEED_TAINTS | NEED_SLOPPY | NEED_ONCE |
              NEED_LOOP | NEED_DEPTH);
    g_autoptr(GString) dead = g_string_new("");
    /* A rare native may take more than one round to come up. */
    for (unsigned round = 0; round < 10 && (!round || dead->len); round++) {
        reach_as_natives_do(&all, full, round);
        list_dead_rules(&all, g_string_truncate(dead, 0));
    }
    assert_string_equal(dead->str, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_whole_answer_is_a_dialect),
        cmocka_unit_test(a_tree_replays_to_the_same_case),
        cmocka_unit_test(any_tree_gives_a_case_of_bounded_size),
        cmocka_unit_test(calls_of_built_ins_are_found_with_their_operands),
        cmocka_unit_test(a_call_starts_with_its_chain_and_may_construct),
        cmocka_unit_test(an_exploration_compiles_and_replays_to_the_same_case),
        cmocka_unit_test(an_exploration_is_trimmed_to_a_plain_call_in_few_runs),
        cmocka_unit_test(a_function_hints_at_a_method_that_ends_its_name_or_has_its_class_there),
        cmocka_unit_test(a_missing_built_in_is_not_called),
        cmocka_unit_test(a_built_in_that_no_rule_knows_is_called),
        cmocka_unit_test(groups_can_be_switched_off),
        cmocka_unit_test(an_unknown_group_is_refused_with_the_known_ones),
        cmocka_unit_test(compared_cases_leave_out_what_may_differ),
        cmocka_unit_test(no_rule_needs_a_member_that_no_engine_has),
        cmocka_unit_test(no_rule_is_dead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
