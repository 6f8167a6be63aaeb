/* The corpus: what counts as new, and that trees come back from the spool as they went in. */
#include "unit.h"

#include "campaign/corpus.h"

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

TEST(every_tree_with_a_new_feature_is_picked_whole) {
    enum { TREES = 20 };
    g_autoptr(Corpus) corpus = corpus_new(NULL);
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) novel = g_array_copy(features);
    g_auto(Tree) parent = {0}, donor = {0};
    Rng rng = rng_new(1, 0);
    assert_false(corpus_pick(corpus, &rng, &parent, &donor));
    for (uint32_t size = 0; size < TREES; size++) {
        corpus_observe(corpus, g_array_append_val(features, size), novel);
        assert_int_equal(novel->len, 1);
        g_auto(Tree) tree = tree_of(size);
        corpus_add(corpus, &tree, novel, 1);
    }

    uint32_t picked = 0;
    for (int i = 0; i < 100 * TREES; i++) {
        assert_true(corpus_pick(corpus, &rng, &parent, &donor));
        expect_tree(&parent, parent.items->extra);
        expect_tree(&donor, donor.items->extra);
        picked |= 1U << parent.items->extra;
    }
    assert_int_equal(picked, (1U << TREES) - 1);
}

TEST(deferred_trees_come_back_in_order_and_only_once) {
    g_autoptr(Corpus) corpus = corpus_new(NULL);
    g_auto(Tree) large = tree_of(100000), small = tree_of(3), taken = {0};
    corpus_defer(corpus, &large);
    corpus_defer(corpus, &small);
    assert_int_equal(corpus_size(corpus), 0);
    assert_true(corpus_take_deferred(corpus, &taken));
    expect_tree(&taken, 100000);
    assert_true(corpus_take_deferred(corpus, &taken));
    expect_tree(&taken, 3);
    assert_false(corpus_take_deferred(corpus, &taken));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tree_with_a_new_feature_is_picked_whole),
        cmocka_unit_test(deferred_trees_come_back_in_order_and_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
