/* The reducer's promises, on seeded random bytes and random tests. */
#include "unit.h"

#include <string.h>

#include "choice/rng.h"
#include "reduce/reduce.h"
#include "reduce/region.h"

/* A text is interesting while it has `needles` in it. With `fickle`, some others fail too. */
typedef struct {
    const char *needles[4];
    bool fickle;
    unsigned budget;
    GMutex lock;
    GHashTable *seen;
    GString *best;
    GThread *threads[4];
    unsigned runs, repeats, strays;
} Oracle;

static bool holds(const Oracle *oracle, const GString *text) {
    for (const char *const *needle = oracle->needles; *needle; needle++)
        if (!memmem(text->str, text->len, *needle, strlen(*needle))) return false;
    return !oracle->fickle || g_string_hash(text) % 5;
}

static Interest test(void *context, unsigned lane, const GString *candidate) {
    Oracle *oracle = context;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&oracle->lock);
    if (oracle->budget && oracle->runs == oracle->budget) return INTEREST_GIVE_UP;
    oracle->runs++;
    oracle->repeats += !g_hash_table_add(oracle->seen, g_bytes_new(candidate->str, candidate->len));
    oracle->strays += oracle->threads[lane] && oracle->threads[lane] != g_thread_self();
    oracle->threads[lane] = g_thread_self();
    return holds(oracle, candidate) ? INTEREST_YES : INTEREST_NO;
}

static void improved(void *context, const GString *best) {
    Oracle *oracle = context;
    assert_true(holds(oracle, best));
    assert_true(best->len <= oracle->best->len);
    g_string_append_len(g_string_truncate(oracle->best, 0), best->str, best->len);
}

/* Checks what must hold of every reduction. */
static bool reduce(Oracle *oracle, Reducer reducer, GString *text) {
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GString) best = oracle->best = g_string_new_len(text->str, text->len);
    oracle->seen = seen;
    reducer.test = test;
    reducer.improved = improved;
    reducer.context = oracle;
    bool finished = reduce_text(&reducer, text);
    assert_true(holds(oracle, text));
    assert_true(g_string_equal(text, best));
    assert_int_equal(oracle->repeats, 0);
    assert_int_equal(oracle->strays, 0);
    return finished;
}

static GString *haystack(uint64_t seed, const Oracle *oracle) {
    static const char alphabet[] = "ab ;,\n(){}[]\"'\\\0\xff";
    Rng rng = rng_new(seed, 0);
    GString *text = g_string_new(NULL);
    for (const char *const *needle = oracle->needles; *needle; needle++) {
        for (uint32_t count = rng_below(&rng, 200); count; count--)
            g_string_append_c(text, alphabet[rng_below(&rng, sizeof alphabet - 1)]);
        g_string_append(text, *needle);
    }
    while (!holds(oracle, text)) g_string_append_c(text, 'a');
    return text;
}

TEST(any_bytes_shrink_to_what_is_needed) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        Oracle oracle = {{"X(Y", "\x80Z", "}W"}};
        g_autoptr(GString) text = haystack(seed, &oracle);
        assert_true(reduce(&oracle, (Reducer){.quick = seed % 2}, text));
        assert_string_equal(text->str, "X(Y\x80Z}W");
    }
}

TEST(the_result_is_a_fixed_point_even_for_a_fickle_test) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        Oracle oracle = {{"X", "Y"}, .fickle = true};
        g_autoptr(GString) text = haystack(seed, &oracle);
        reduce(&oracle, (Reducer){0}, text);
        for (size_t i = 0; i < text->len; i++) {
            g_autoptr(GString) less = g_string_erase(g_string_new_len(text->str, text->len), i, 1);
            assert_false(holds(&oracle, less));
        }
    }
}

TEST(lanes_do_not_change_the_result) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        Oracle alone = {{"X", "Y"}, .fickle = true}, together = alone;
        g_autoptr(GString) serial = haystack(seed, &alone);
        g_autoptr(GString) parallel = haystack(seed, &alone);
        reduce(&alone, (Reducer){0}, serial);
        reduce(&together, (Reducer){.lanes = 4}, parallel);
        assert_true(g_string_equal(serial, parallel));
        assert_ptr_equal(together.threads[0], g_thread_self());
        assert_non_null(together.threads[3]);
    }
}

TEST(giving_up_keeps_the_best_so_far) {
    for (unsigned budget = 1; budget < 20; budget++) {
        Oracle oracle = {{"X", "Y", "Z"}, .budget = budget};
        g_autoptr(GString) text = haystack(budget, &oracle);
        assert_false(reduce(&oracle, (Reducer){.lanes = 1 + budget % 3}, text));
    }
}

static unsigned runs_for_lines(unsigned count) {
    Oracle oracle = {{"X", "Y", "Z"}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned line = 1; line <= count; line++)
        g_string_append_printf(text, "%s%u\n",
                               line == count / 7   ? "X"
                               : line == count / 2 ? "Y"
                               : line == count - 9 ? "Z"
                                                   : "",
                               line);
    reduce(&oracle, (Reducer){0}, text);
    assert_string_equal(text->str, "XYZ");
    return oracle.runs;
}

TEST(runs_grow_with_the_logarithm_of_the_size) {
    assert_in_range(runs_for_lines(100000), 1, 2 * runs_for_lines(1000));
}

TEST(only_what_lies_between_the_markers_changes) {
    Oracle oracle = {{"X"}};
    g_autoptr(GString) text =
        g_string_new("a(\r\n# DDBEGIN b\r\nc\r\nd X e\r\nf\r\n g DDEND\r\n)h");
    reduce(&oracle, (Reducer){0}, text);
    assert_string_equal(text->str, "a(\r\n# DDBEGIN b\r\nX\n g DDEND\r\n)h");
}

TEST(a_marker_needs_its_partner) {
    const char *const texts[] = {"DDBEGIN\n", "DDEND\n", "DDEND\nDDBEGIN\nDDEND\n",
                                 "DDBEGIN DDEND"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GString) text = g_string_new(texts[i]);
        assert_false(region_find(text, &(Region){0}, NULL));
    }
}

static void lower_digits(const GString *text, Edits *edits) {
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] > '0' && text->str[i] <= '9')
            edits_propose(edits, i, i + 1, &(char){text->str[i] - 1}, 1);
}

static void raise_digits(const GString *text, Edits *edits) {
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] == '0') edits_propose(edits, i, i + 1, "1", 1);
}

static bool is_bracketed(const GString *text) {
    return text->len == 5 && text->str[0] == '<' && text->str[4] == '>';
}

TEST(a_syntax_brings_passes_and_bars_what_cannot_parse) {
    const Pass passes[] = {{"lower", lower_digits}, {NULL}};
    Oracle oracle = {{"X"}};
    g_autoptr(GString) text = g_string_new("<3X2>");
    reduce(&oracle, (Reducer){&(Syntax){passes, is_bracketed}}, text);
    assert_string_equal(text->str, "<0X0>");
    assert_int_equal(oracle.runs, 5);
}

TEST(passes_that_undo_each_other_come_to_an_end) {
    const Pass passes[] = {
        {"lower", lower_digits}, {"raise", raise_digits, .normalizes = true}, {NULL}};
    Oracle oracle = {{"X"}};
    g_autoptr(GString) text = g_string_new("<3X2>");
    assert_true(reduce(&oracle, (Reducer){&(Syntax){passes, is_bracketed}}, text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_shrink_to_what_is_needed),
        cmocka_unit_test(the_result_is_a_fixed_point_even_for_a_fickle_test),
        cmocka_unit_test(lanes_do_not_change_the_result),
        cmocka_unit_test(giving_up_keeps_the_best_so_far),
        cmocka_unit_test(runs_grow_with_the_logarithm_of_the_size),
        cmocka_unit_test(only_what_lies_between_the_markers_changes),
        cmocka_unit_test(a_marker_needs_its_partner),
        cmocka_unit_test(a_syntax_brings_passes_and_bars_what_cannot_parse),
        cmocka_unit_test(passes_that_undo_each_other_come_to_an_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
