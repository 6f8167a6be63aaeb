#include "coverage/witness.h"

typedef struct BasicBlock BasicBlock;

/* A basic block, cut where it counts a second edge. */
struct BasicBlock {
    const MachineInstruction *first, *last;
    uint32_t edge;
    GSList *successors, *predecessors;
    const BasicBlock *seen_from;
};

static void block_free(void *block) {
    g_slist_free(((BasicBlock *)block)->successors);
    g_slist_free(((BasicBlock *)block)->predecessors);
    g_free(block);
}

static bool has_target(const MachineInstruction *instruction) {
    return instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP;
}

static GPtrArray *cut_blocks(const MachineInstruction *first, const MachineInstruction *end) {
    g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
    for (const MachineInstruction *at = first; at < end; at++)
        if (has_target(at)) g_hash_table_add(targets, GSIZE_TO_POINTER(at->target));
    GPtrArray *blocks = g_ptr_array_new_with_free_func(block_free);
    BasicBlock *block = NULL;
    for (const MachineInstruction *at = first; at < end; at++) {
        if (!block || block->last->flow != FLOW_ON || (block->edge && at->edge) ||
            g_hash_table_contains(targets, GSIZE_TO_POINTER(at->address)))
            g_ptr_array_add(blocks, block = g_memdup2(&(BasicBlock){at}, sizeof(BasicBlock)));
        block->last = at;
        if (at->edge) block->edge = at->edge;
    }
    return blocks;
}

static void join(BasicBlock *from, BasicBlock *to) {
    if (!to) return;
    from->successors = g_slist_prepend(from->successors, to);
    to->predecessors = g_slist_prepend(to->predecessors, from);
}

/* A computed jump is taken to lead wherever nothing else does. */
static void join_blocks(const GPtrArray *blocks) {
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) computed = g_ptr_array_new();
    BasicBlock **block = (BasicBlock **)blocks->pdata;
    for (guint i = 0; i < blocks->len; i++)
        g_hash_table_insert(by_address, GSIZE_TO_POINTER(block[i]->first->address), block[i]);
    for (guint i = 0; i < blocks->len; i++) {
        const MachineInstruction *last = block[i]->last;
        if (last->flow <= FLOW_BRANCH && i + 1 < blocks->len) join(block[i], block[i + 1]);
        if (has_target(last))
            join(block[i], g_hash_table_lookup(by_address, GSIZE_TO_POINTER(last->target)));
        if (last->flow == FLOW_COMPUTED_JUMP) g_ptr_array_add(computed, block[i]);
    }
    for (guint i = 1; i < blocks->len; i++) {
        if (block[i]->predecessors) continue;
        for (guint k = 0; k < computed->len; k++) join(computed->pdata[k], block[i]);
    }
}

/* True if the search is to go on past this block. */
static bool visit(BasicBlock *block, const BasicBlock *origin, GArray *edges) {
    if (block->seen_from == origin) return false;
    block->seen_from = origin;
    if (block->edge) g_array_append_val(edges, block->edge);
    return !block->edge;
}

/* Whether every way to `block` passes `origin`. */
static bool dominates(const BasicBlock *origin, BasicBlock *block) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GQueue) queue = g_queue_new();
    for (; block; block = g_queue_pop_head(queue)) {
        if (block == origin || !g_hash_table_add(seen, block)) continue;
        if (!block->predecessors) return false;
        for (GSList *item = block->predecessors; item; item = item->next)
            g_queue_push_head(queue, item->data);
    }
    return true;
}

/* Instrumentation gives each way out of a branch a block that nothing else leads to, though a call
 * that never returns may seem to. */
static void look_ahead(const BasicBlock *block, const BasicBlock *origin, GArray *edges) {
    bool branches = block->successors && block->successors->next;
    for (GSList *item = block->successors; item; item = item->next) {
        BasicBlock *next = item->data;
        if ((branches || dominates(origin, next)) && visit(next, origin, edges))
            look_ahead(next, origin, edges);
    }
}

static void look_back(const BasicBlock *block, const BasicBlock *origin, GArray *edges) {
    for (GSList *item = block->predecessors; item; item = item->next)
        if (visit(item->data, origin, edges)) look_back(item->data, origin, edges);
}

static GArray *witnesses_of(BasicBlock *block) {
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (visit(block, block, edges)) look_ahead(block, block, edges);
    if (!edges->len) look_back(block, block, edges);
    return edges;
}

void witnesses_find(const MachineInstruction *instructions, size_t count, GHashTable *witnesses) {
    g_autoptr(GPtrArray) blocks = cut_blocks(instructions, instructions + count);
    join_blocks(blocks);
    for (guint i = 0; i < blocks->len; i++) {
        BasicBlock *block = blocks->pdata[i];
        g_autoptr(GArray) edges = witnesses_of(block);
        for (const MachineInstruction *at = block->first; edges->len && at <= block->last; at++)
            g_hash_table_insert(witnesses, GSIZE_TO_POINTER(at->address), g_array_ref(edges));
    }
}
