#include "choice/tree.h"

#include <string.h>

#include "choice/steering.h"

enum { PACKED_ITEM_SIZE = 8, PACKED_DEPTH_MAX = 4096, KEPT_ITEMS_MAX = 256 };

void tree_clear(Tree *tree) {
    g_free(tree->items);
    *tree = (Tree){0};
}

void tree_reserve(Tree *tree, uint32_t count) {
    if (count <= tree->capacity) return;
    tree->capacity = MAX(count, 2 * tree->capacity);
    tree->items = g_renew(Item, tree->items, tree->capacity);
}

void tree_recycle(Tree *tree) {
    if (tree->capacity > KEPT_ITEMS_MAX) tree_clear(tree);
    tree->count = 0;
}

void tree_copy(Tree *to, const Tree *from) {
    tree_reserve(to, from->count);
    to->count = from->count;
    if (from->count) memcpy(to->items, from->items, from->count * sizeof(Item));
}

/* The child of `node` that is, or holds, the item at `at`. */
static uint32_t child_toward(const Tree *tree, uint32_t node, uint32_t at) {
    uint32_t child = node + 1;
    while (tree_end(tree, child) <= at) child = tree_end(tree, child);
    return child;
}

uint32_t tree_parent(const Tree *tree, uint32_t at) {
    uint32_t parent = 0;
    for (uint32_t node = 0; node != at; node = child_toward(tree, node, at)) parent = node;
    return parent;
}

void tree_replace(Tree *tree, uint32_t parent, uint32_t start, uint32_t end, const Item *items,
                  uint32_t count) {
    uint32_t growth = count - (end - start); /* wraps around when it shrinks */
    for (uint32_t node = 0;; node = child_toward(tree, node, parent)) {
        tree->items[node].extra += growth;
        if (node == parent) break;
    }
    tree_reserve(tree, tree->count + growth);
    memmove(tree->items + start + count, tree->items + end, (tree->count - end) * sizeof(Item));
    if (count) memcpy(tree->items + start, items, count * sizeof(Item));
    tree->count += growth;
}

void tree_graft(Tree *tree, uint32_t at, const Tree *donor, uint32_t from) {
    ItemType type = tree->items[at].type;
    tree_replace(tree, tree_parent(tree, at), at, tree_end(tree, at), donor->items + from,
                 tree_end(donor, from) - from);
    tree->items[at].type = type;
}

GBytes *tree_pack(const Tree *tree) {
    uint32_t *words = g_new(uint32_t, 2 * tree->count);
    for (uint32_t i = 0; i < tree->count; i++) {
        Item item = tree->items[i];
        uint32_t extra = item_is_node(item) ? item.extra : 0; /* replay restores the others */
        if (item.type == ITEM_PICK && item.extra) extra = option_hash(steering_option(item.extra));
        words[2 * i] = GUINT32_TO_LE(item.value);
        words[2 * i + 1] = GUINT32_TO_LE(extra << 4 | item.type);
    }
    return g_bytes_new_take(words, (size_t)tree->count * PACKED_ITEM_SIZE);
}

static bool is_well_nested(const Tree *tree) {
    uint32_t ends[PACKED_DEPTH_MAX] = {tree->count};
    unsigned depth = 0;
    for (uint32_t at = 0; at < tree->count; at++) {
        while (ends[depth] == at) depth--;
        if (tree->items[at].type > ITEM_ID || tree_end(tree, at) > ends[depth]) return false;
        if (++depth == PACKED_DEPTH_MAX) return false;
        ends[depth] = tree_end(tree, at);
    }
    return tree->items[0].type == ITEM_NODE && tree_end(tree, 0) == tree->count;
}

bool tree_unpack(Tree *tree, const void *bytes, size_t size) {
    if (size == 0 || size % PACKED_ITEM_SIZE || size > G_MAXINT32) return false;
    tree_reserve(tree, size / PACKED_ITEM_SIZE);
    tree->count = size / PACKED_ITEM_SIZE;
    for (size_t i = 0; i < tree->count; i++) {
        uint32_t words[2];
        memcpy(words, (const char *)bytes + i * PACKED_ITEM_SIZE, sizeof words);
        uint32_t tag = GUINT32_FROM_LE(words[1]);
        tree->items[i] = (Item){GUINT32_FROM_LE(words[0]), tag >> 4, tag & 15};
    }
    if (!is_well_nested(tree)) return false;
    for (Item *item = tree->items; item < tree->items + tree->count; item++)
        if (item->type == ITEM_PICK && item->extra) item->type = ITEM_STORED_PICK;
    return true;
}
