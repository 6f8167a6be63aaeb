/* Stored choice trees: whatever unpacks can be replayed and mutated, in either language. */
#include "harness.h"

#include "choice/mutate.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static void generate(bool is_pickle, uint64_t seed, const Tree *source, Tree *record) {
    const Panel *panel = harness_panel(is_pickle);
    g_autoptr(Choices) choices = choices_new(rng_new(seed, 0));
    g_auto(Case) test = case_blank();
    choices_begin(choices, source, record);
    panel->language->generate(panel, choices, &test);
    choices_end(choices);
}

/* Random bytes are seldom a tree, so some inputs start over from a real one. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (seed % 16 > 1) return LLVMFuzzerMutate(data, size, most);
    g_auto(Tree) tree = {0};
    generate(seed % 2, seed, NULL, &tree);
    g_autoptr(GBytes) packed = tree_pack(&tree);
    size = MIN(g_bytes_get_size(packed), most);
    memcpy(data, g_bytes_get_data(packed, NULL), size);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_auto(Tree) tree = {0};
    if (!tree_unpack(&tree, data, size)) return 0;
    for (int is_pickle = 0; is_pickle < 2; is_pickle++) {
        g_auto(Tree) record = {0};
        generate(is_pickle, 1, &tree, &record);
        Rng rng = rng_new(1, 1);
        tree_mutate(&record, &tree, rng_below(&rng, MUTATORS), &rng);
    }
    return 0;
}
