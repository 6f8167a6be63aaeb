/* The JavaScript generator without an engine. What engines make of its cases is tested end to end.
 */
#include "unit.h"

#include <string.h>

#include "choice/steering.h"
#include "lang/js/gen/dialect.h"

static const char seed_text[] =
    "var list = [1 + 2, 2 * 3];\nif (list.length > 1) assertEq(load, $262, Test262Error);\n";

static const char function_help[] =
    "{\"function\":0,\"name\":\"poke\",\"help\":\"poke(fun, x[, options])\\n  Pokes 'gently'.\\n"
    "    depth: how far\"}\n{\"function\":0,\"error\":\"must be a Promise\"}\n";

static JsDialect *dialect_of(const char *words) {
    g_autofree char *answer = g_strdup_printf("noise\nquarrel-dialect %s end-of-dialect\n", words);
    return js_dialect_read(g_strdelimit(answer, " ", '\n'));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsDialect, js_dialect_free)

/* An engine that has all that any rule asks for, but for names that contain `lacking`. */
static JsDialect *full_dialect(const char *lacking) {
    const Grammar *grammar = grammar_get();
    g_autoptr(GString) words = g_string_new("Map.prototype.novel() Novel()");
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
        assert_string_equal(first.settings->str, second.settings->str);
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
typedef struct {
    Choices *choices;
    GArray *counts;     /* RuleCount */
    GHashTable *unused; /* Rule */
} Search;

/* The first cases are the simplest ones, which only shrinking would reach. */
static void search_cases(const Search *search, const JsDialect *dialect) {
    g_auto(Tree) tree = {0}, zeros = {0};
    g_auto(Case) test = case_blank();
    for (unsigned i = 0; i < 100; i++) {
        JsAim aim = i % 10 < 3 ? i % 10 : JS_AIM_CRASHES;
        generate(dialect, aim, search->choices, i < 3 ? &zeros : NULL, &tree, &test);
        steering_count(choices_steering(search->choices), &tree, false);
    }
    steering_collect(choices_steering(search->choices), search->counts);
}

/* Strikes off the rules that were chosen, and gives those that are left a heavy weight. */
static void search_reweigh(const Search *search, const Fit *fit) {
    for (guint i = 0; i < grammar_get()->symbols->len; i++) {
        const Menu *menu = &fit->menus[i];
        for (size_t row = 0; menu->first_slot && row < menu->count; row++) {
            Offer *offer = (Offer *)menu->rows + row;
            if (g_array_index(search->counts, RuleCount, menu->first_slot + row).chosen)
                g_hash_table_remove(search->unused, offer->rule);
            offer->option.weight = g_hash_table_contains(search->unused, offer->rule) ? 60 : 1;
        }
    }
}

TEST(no_rule_is_dead) {
    g_autoptr(JsDialect) full = full_dialect(NULL), bare = dialect_of("Object Array Function");
    g_autoptr(Choices) choices = choices_new(rng_new(4, 0));
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(RuleCount));
    g_autoptr(GHashTable) unused = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < grammar_get()->symbols->len; i++) {
        const Symbol *symbol = grammar_get()->symbols->pdata[i];
        for (guint row = 0; symbol->name && row < symbol->rules->len; row++)
            g_hash_table_add(unused, symbol->rules->pdata[row]);
    }

    Search search = {choices, counts, unused};
    Rng rng = rng_new(4, 1);
    for (unsigned round = 0; g_hash_table_size(unused) && round < 3000; round++) {
        const JsDialect *dialect = round % 10 ? full : bare;
        search_cases(&search, dialect);
        search_reweigh(&search, dialect_fit(dialect));
        steering_new_swarm(choices_steering(choices), &rng);
    }
    g_autoptr(GList) dead = g_hash_table_get_keys(unused);
    for (const GList *each = dead; each; each = each->next) {
        const Rule *rule = each->data;
        print_error("never chosen: %s := %s\n", rule->owner->name, rule->template);
    }
    assert_null(dead);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_whole_answer_is_a_dialect),
        cmocka_unit_test(a_tree_replays_to_the_same_case),
        cmocka_unit_test(any_tree_gives_a_case_of_bounded_size),
        cmocka_unit_test(a_missing_built_in_is_not_called),
        cmocka_unit_test(a_built_in_that_no_rule_knows_is_called),
        cmocka_unit_test(groups_can_be_switched_off),
        cmocka_unit_test(an_unknown_group_is_refused_with_the_known_ones),
        cmocka_unit_test(compared_cases_leave_out_what_may_differ),
        cmocka_unit_test(no_rule_is_dead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
