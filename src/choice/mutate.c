#include "choice/mutate.h"

enum { TRIES_MAX = 16, ITEMS_MAX = 4000 };

typedef struct {
    Tree *tree;
    const Tree *donor;
    Rng *rng;
} Mutation;

typedef struct {
    unsigned types; /* a bit for each ItemType */
    bool by_kind;
    NodeKind kind;
} Wanted;

static const Wanted any_node = {1 << ITEM_NODE | 1 << ITEM_ELEMENT};
static const Wanted any_element = {1 << ITEM_ELEMENT};

static bool is_wanted(Item item, Wanted wanted) {
    return wanted.types >> item.type & 1 && (!wanted.by_kind || item.value == wanted.kind);
}

static Wanted same_kind(Item node) {
    return (Wanted){any_node.types, true, node.value};
}

/* A random wanted item under the node at `under`, or 0. */
static uint32_t find(const Tree *tree, uint32_t under, Wanted wanted, Rng *rng) {
    uint32_t count = 0, at = under;
    for (uint32_t i = under + 1, end = tree_end(tree, under); i < end; i++)
        count += is_wanted(tree->items[i], wanted);
    if (!count) return 0;
    for (uint32_t left = 1 + rng_below(rng, count); left;)
        left -= is_wanted(tree->items[++at], wanted);
    return at;
}

/* Beside the element at `at`; mostly after it, where what it declares is in scope. */
static void insert_beside(const Mutation *m, uint32_t at, const Item *items, uint32_t count) {
    uint32_t place = rng_below(m->rng, 4) ? tree_end(m->tree, at) : at;
    tree_replace(m->tree, tree_parent(m->tree, at), place, place, items, count);
    if (m->tree->items[place].type == ITEM_NODE) m->tree->items[place].type = ITEM_ELEMENT;
}

static bool regenerate(const Mutation *m) {
    uint32_t at = find(m->tree, 0, any_node, m->rng);
    if (!at) return false;
    Item hole = {m->tree->items[at].value, 0, ITEM_HOLE};
    tree_replace(m->tree, tree_parent(m->tree, at), at, tree_end(m->tree, at), &hole, 1);
    return true;
}

static bool insert_fresh(const Mutation *m) {
    uint32_t at = find(m->tree, 0, any_element, m->rng);
    if (!at) return false;
    Item hole = {m->tree->items[at].value, 0, ITEM_HOLE};
    insert_beside(m, at, (Item[]){hole, hole, hole}, 1 + rng_below(m->rng, 3));
    return true;
}

static bool remove_element(const Mutation *m) {
    uint32_t at = find(m->tree, 0, any_element, m->rng);
    if (at) tree_replace(m->tree, tree_parent(m->tree, at), at, tree_end(m->tree, at), NULL, 0);
    return at;
}

static bool duplicate(const Mutation *m) {
    uint32_t at = find(m->tree, 0, any_element, m->rng);
    if (!at) return false;
    uint32_t count = tree_end(m->tree, at) - at;
    g_autofree Item *copy = g_memdup2(m->tree->items + at, count * sizeof(Item));
    insert_beside(m, at, copy, count);
    return true;
}

static bool splice_over(const Mutation *m) {
    uint32_t at = find(m->tree, 0, any_node, m->rng);
    uint32_t from = at ? find(m->donor, 0, same_kind(m->tree->items[at]), m->rng) : 0;
    if (from) tree_graft(m->tree, at, m->donor, from);
    return from;
}

/* Takes a run of elements, so that declarations come along with their uses. */
static bool splice_beside(const Mutation *m) {
    uint32_t at = find(m->tree, 0, any_element, m->rng);
    uint32_t from = at ? find(m->donor, 0, same_kind(m->tree->items[at]), m->rng) : 0;
    if (!from) return false;
    uint32_t end = tree_end(m->donor, from), last = tree_end(m->donor, tree_parent(m->donor, from));
    while (end < last && m->donor->items[end].type == ITEM_ELEMENT && rng_below(m->rng, 4))
        end = tree_end(m->donor, end);
    insert_beside(m, at, m->donor->items + from, end - from);
    return true;
}

static bool hoist(const Mutation *m) {
    uint32_t at = find(m->tree, 0, any_node, m->rng);
    uint32_t from = at ? find(m->tree, at, same_kind(m->tree->items[at]), m->rng) : 0;
    if (!from) return false;
    g_auto(Tree) before = {0};
    tree_copy(&before, m->tree);
    tree_graft(m->tree, at, &before, from);
    return true;
}

/* A value that no longer fits is drawn again on replay, with the weights of the place. */
static bool redraw(const Mutation *m) {
    Wanted draws = {1 << ITEM_DRAW | 1 << ITEM_PICK | 1 << ITEM_ID};
    uint32_t at = find(m->tree, 0, draws, m->rng);
    if (!at) return false;
    Item *item = &m->tree->items[at];
    if (item->type == ITEM_DRAW && item->extra > 8 && rng_below(m->rng, 2))
        item->value += rng_below(m->rng, 2) ? 1 : -1;
    else if (item->type == ITEM_DRAW && item->extra == 0)
        item->value ^= 1U << rng_below(m->rng, 32);
    else
        item->value = UINT32_MAX;
    return true;
}

static const struct {
    bool (*apply)(const Mutation *);
    unsigned weight;
    bool grows;
} mutators[] = {
    {regenerate, 5},        {redraw, 6},         {insert_fresh, 4, true}, {splice_beside, 3, true},
    {splice_over, 3, true}, {remove_element, 1}, {duplicate, 1, true},    {hoist, 1},
};

static bool mutate_once(const Mutation *m) {
    unsigned total = 0, i = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(mutators); k++) total += mutators[k].weight;
    for (unsigned point = rng_below(m->rng, total); point >= mutators[i].weight; i++)
        point -= mutators[i].weight;
    return !(mutators[i].grows && m->tree->count > ITEMS_MAX) && mutators[i].apply(m);
}

void tree_mutate(Tree *tree, const Tree *donor, Rng *rng) {
    Mutation mutation = {tree, donor, rng};
    unsigned edits = 1U << rng_below(rng, 3);
    for (unsigned tries = 0; edits && tries < TRIES_MAX; tries++) edits -= mutate_once(&mutation);
}
