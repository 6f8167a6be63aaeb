/* The corpus: what counts as new, and that trees come back from the spool as they went in. */
#include "unit.h"

#include "campaign/corpus.h"
#include "campaign/yield.h"

/* A root with `size` draws of that value. */
static Tree tree_of(uint32_t size) {
    Tree tree = {0};
    tree_reserve(&tree, size + 1);
    tree.items[tree.count++] = (Item){0, size, ITEM_NODE};
    while (tree.count <= size) tree.items[tree.count++] = (Item){size, 0, ITEM_DRAW};
    return tree;
}

static void expect_tree(const Tree *tree, uint32_t size) {
    g_auto(Tree) expected = tree_of(size);
    assert_int_equal(tree->count, expected.count);
    assert_memory_equal(tree->items, expected.items, expected.count * sizeof(Item));
}

static GArray *features_from(uint32_t first, uint32_t end) {
    GArray *features = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    while (end-- > first) g_array_append_val(features, end);
    return features;
}

/* A tree of that size, which reaches the features below `end`. Returns how many are new. */
static unsigned add(Corpus *corpus, uint32_t size, uint32_t end) {
    g_autoptr(GArray) features = features_from(0, end), novel = features_from(0, 0);
    g_auto(Tree) tree = tree_of(size);
    corpus_observe(corpus, features, novel);
    corpus_add(corpus, &tree, novel, (Pedigree){1});
    return novel->len;
}

TEST(every_tree_with_a_new_feature_is_picked_whole) {
    enum { TREES = 20 };
    g_autoptr(Corpus) corpus = corpus_new(NULL);
    g_auto(Parent) parent = {0};
    Rng rng = rng_new(1, 0);
    assert_false(corpus_pick(corpus, BREED_FOR_EDGE, &rng, &parent));
    for (uint32_t size = 0; size < TREES; size++) assert_int_equal(add(corpus, size, size + 1), 1);

    uint32_t picked = 0;
    for (int i = 0; i < 10 * TREES; i++) {
        assert_true(corpus_pick(corpus, BREED_FOR_EDGE, &rng, &parent));
        expect_tree(&parent.tree, parent.feature);
        expect_tree(&parent.donor, parent.donor.items->extra);
        picked |= 1U << parent.feature;
    }
    assert_int_equal(picked, (1U << TREES) - 1);
}

TEST(an_edge_with_unreached_ones_beyond_it_is_picked_first) {
    for (uint64_t seed = 0; seed < 5; seed++) {
        g_autoptr(Corpus) corpus = corpus_new(NULL);
        g_auto(Parent) parent = {0};
        Rng rng = rng_new(seed, 0);
        add(corpus, 1, 20);
        assert_true(corpus_pick(corpus, BREED_FOR_EDGE, &rng, &parent));
        assert_int_equal(parent.feature, 19);
    }
}

TEST(of_whole_cases_one_that_found_much_late_is_picked_first) {
    g_autoptr(Corpus) corpus = corpus_new(NULL);
    g_auto(Parent) parent = {0};
    Rng rng = rng_new(1, 0);
    add(corpus, 1, 20);
    add(corpus, 2, 40);
    add(corpus, 3, 41);
    assert_true(corpus_pick(corpus, BREED_WHOLE, &rng, &parent));
    expect_tree(&parent.tree, 2);
}

TEST(a_trimmed_tree_takes_what_it_reaches_and_what_does_not_repeat_is_let_go) {
    g_autoptr(Corpus) corpus = corpus_new(NULL);
    g_autoptr(GArray) repeated = features_from(2, 20), kept = features_from(0, 5);
    g_auto(Parent) parent = {0};
    Rng rng = rng_new(2, 0);
    add(corpus, 100, 8);
    assert_true(corpus_pick(corpus, BREED_FOR_FEATURE, &rng, &parent));
    corpus_confirm(corpus, &parent, repeated);
    tree_clear(&parent.tree);
    parent.tree = tree_of(3);
    corpus_hand_over(corpus, &parent, kept);

    uint32_t picked = 0;
    for (int i = 0; i < 200; i++) {
        assert_true(corpus_pick(corpus, BREED_FOR_FEATURE, &rng, &parent));
        assert_int_equal(parent.is_trimmed, parent.feature < 5);
        expect_tree(&parent.tree, parent.is_trimmed ? 3 : 100);
        picked |= 1U << parent.feature;
    }
    assert_int_equal(picked, 0xfc);
}

TEST(deferred_trees_come_back_latest_first_and_only_once) {
    g_autoptr(Corpus) corpus = corpus_new(NULL);
    g_auto(Tree) large = tree_of(100000), small = tree_of(3), taken = {0};
    guint64 digest;
    corpus_defer(corpus, &large, 7);
    corpus_defer(corpus, &small, 0);
    assert_int_equal(corpus_size(corpus), 0);
    assert_true(corpus_take_deferred(corpus, &taken, &digest));
    expect_tree(&taken, 3);
    assert_true(corpus_take_deferred(corpus, &taken, &digest));
    expect_tree(&taken, 100000);
    assert_int_equal(digest, 7);
    assert_false(corpus_take_deferred(corpus, &taken, &digest));
}

/* Of 20,000 cases, where one in so many of each kind is novel and a mutant needs so much trimming.
 */
static unsigned mutants_made(unsigned fresh_rarity, unsigned mutant_rarity, unsigned trim_runs) {
    Yields yields = {0};
    Rng rng = rng_new(3, 0);
    unsigned mutants = 0;
    for (int i = 0; i < 20000; i++) {
        bool is_mutant = rng_fraction(&rng) < yields_mutant_share(&yields, 0.85F);
        mutants += is_mutant;
        for (unsigned run = 0; is_mutant && run < trim_runs; run++)
            yields_count(&yields, ORIGIN_TRIM, 1, 0);
        yields_count(&yields, is_mutant ? ORIGIN_MUTANT : ORIGIN_FRESH, 1,
                     !rng_below(&rng, is_mutant ? mutant_rarity : fresh_rarity));
    }
    return mutants;
}

TEST(mutants_get_time_only_where_they_pay_for_their_trimming) {
    assert_in_range(mutants_made(40, 10, 0), 15000, 17500);
    assert_in_range(mutants_made(10, 40, 0), 500, 2000);
    assert_in_range(mutants_made(10, 5, 8), 50, 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tree_with_a_new_feature_is_picked_whole),
        cmocka_unit_test(an_edge_with_unreached_ones_beyond_it_is_picked_first),
        cmocka_unit_test(of_whole_cases_one_that_found_much_late_is_picked_first),
        cmocka_unit_test(a_trimmed_tree_takes_what_it_reaches_and_what_does_not_repeat_is_let_go),
        cmocka_unit_test(deferred_trees_come_back_latest_first_and_only_once),
        cmocka_unit_test(mutants_get_time_only_where_they_pay_for_their_trimming),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
