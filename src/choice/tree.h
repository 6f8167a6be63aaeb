/* A recorded choice tree, flat and in pre-order, and the recorder that makes one. */
#pragma once

#include "choice/choice.h"

typedef enum {
    ITEM_NODE,    /* value is the kind; extra counts the items under it */
    ITEM_ELEMENT, /* a node that is an element of a list */
    ITEM_HOLE,    /* an element or node to be generated afresh; value is the kind */
    ITEM_DRAW,    /* extra is the limit, or 0 if it is too large to note */
    ITEM_PICK,    /* extra is the row's steering slot */
    ITEM_NEW_ID,
    ITEM_ID,
    ITEM_STORED_PICK, /* as unpacked: extra is a hash of the row's name, in case it has moved */
} ItemType;

typedef struct {
    uint32_t value;
    uint32_t extra : 28;
    uint32_t type : 4;
} Item;

/* The first item is the root. A zeroed Tree is empty and ready for use. */
typedef struct {
    Item *items;
    uint32_t count, capacity;
} Tree;

void tree_clear(Tree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tree, tree_clear)

void tree_copy(Tree *to, const Tree *from);
void tree_reserve(Tree *tree, uint32_t count);

/* Empties a tree for reuse. One that has grown unusually large gives its memory back. */
void tree_recycle(Tree *tree);

static inline bool item_is_node(Item item) {
    return item.type <= ITEM_HOLE;
}

/* One past the item at `at` and all under it. */
static inline uint32_t tree_end(const Tree *tree, uint32_t at) {
    return at + 1 + (item_is_node(tree->items[at]) ? tree->items[at].extra : 0);
}

/* Replaces items `start` to `end`, whole children of the node at `parent`, by `count` others,
 * which must not lie in this tree. */
void tree_replace(Tree *tree, uint32_t parent, uint32_t start, uint32_t end, const Item *items,
                  uint32_t count);
uint32_t tree_parent(const Tree *tree, uint32_t at);

/* Puts the node at `from` in another tree in the place of the one at `at`. */
void tree_graft(Tree *tree, uint32_t at, const Tree *donor, uint32_t from);

GBytes *tree_pack(const Tree *tree);

/* False if the bytes are not a tree. */
bool tree_unpack(Tree *tree, const void *bytes, size_t size);

typedef struct Steering Steering;

Choices *choices_new(Rng rng);
void choices_free(Choices *choices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Choices, choices_free)

Steering *choices_steering(Choices *choices);

/* Brackets one run of a generator, which replays `source` (NULL: draws afresh) and leaves in
 * `record` the choices that it really made. */
void choices_begin(Choices *choices, const Tree *source, Tree *record);
void choices_end(Choices *choices);

/* Begins like choices_begin, but what is missing from `source` is drawn afresh, not read as zero:
 * a mutation should lead somewhere new, where a shrink should lead somewhere simple. */
void choices_begin_mutant(Choices *choices, const Tree *source, Tree *record);

/* Whether the source of the last run asked for a row that was not on offer. */
bool choices_refused(const Choices *choices);

/* Whether the generator called choice_regret() in the last run. */
bool choices_regretted(const Choices *choices);
