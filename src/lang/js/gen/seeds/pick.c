/* Which test is next. The tests are the rows of a menu, so the steering learns what each costs and
 * yields. In a very large suite, neighbours share a row. */
#include "lang/js/gen/seeds/seeds.h"

#include "base/text.h"

enum { ROWS_MAX = 8192, NEIGHBOURS = 200 };

static const Seed *seed_at(const JsSeeds *seeds, size_t index) {
    return &g_array_index(seeds->tests, Seed, index);
}

static size_t tests_a_row(const JsSeeds *seeds) {
    return (seeds->tests->len + ROWS_MAX - 1) / ROWS_MAX;
}

/* A small test is quick, and a change to it is likelier to matter. */
static Option option_for(const Seed *seed) {
    uint32_t weight = seed->size < 2000 ? 8 : seed->size < 8000 ? 5 : seed->size < 32000 ? 2 : 1;
    if (!seed->path) return (Option){"earlier case", weight};
    const char *name = seed->path + strlen(seed->path);
    for (int slashes = 0; name > seed->path && slashes < 2;) slashes += *--name == '/';
    return (Option){text_intern(name + 1), weight};
}

static Menu *menu_new(const JsSeeds *seeds) {
    size_t share = tests_a_row(seeds), count = (seeds->tests->len + share - 1) / share;
    Option *rows = g_new(Option, count);
    for (size_t row = 0; row < count; row++) rows[row] = option_for(seed_at(seeds, row * share));
    return g_memdup2(&(Menu){"test", rows, sizeof *rows, count}, sizeof(Menu));
}

const Seed *seeds_pick(JsSeeds *seeds, Choices *choices) {
    if (g_once_init_enter(&seeds->menu)) g_once_init_leave(&seeds->menu, menu_new(seeds));
    size_t share = tests_a_row(seeds), first = choice_pick(choices, seeds->menu, 0) * share;
    return seed_at(seeds, first + choice_below(choices, MIN(share, seeds->tests->len - first)));
}

const Seed *seeds_pick_donor(const JsSeeds *seeds, const Seed *seed, Choices *choices) {
    size_t count = seeds->tests->len, index = seed - seed_at(seeds, 0);
    size_t reach = choice_chance(choices, 1, 3) ? count : NEIGHBOURS;
    size_t first = index - MIN(index, reach), end = MIN(index + reach, count);
    return seed_at(seeds, first + choice_below(choices, end - first));
}
