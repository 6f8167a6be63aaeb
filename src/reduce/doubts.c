/* A doubt is a hash of the pass, of each replacement's first and last byte, and of what it adds. */
#include "reduce/doubts.h"

#include <stdint.h>
#include <xxhash.h>

struct Doubts {
    GHashTable *keys;
    GArray *identities; /* uint32_t, for each byte and for the end */
    uint32_t next_identity;
};

static void append_fresh(Doubts *doubts, size_t count) {
    size_t at = doubts->identities->len;
    g_array_set_size(doubts->identities, at + count);
    while (count--) g_array_index(doubts->identities, uint32_t, at++) = doubts->next_identity++;
}

Doubts *doubts_new(size_t size) {
    Doubts *doubts = g_new(Doubts, 1);
    *doubts = (Doubts){g_hash_table_new(NULL, NULL), g_array_new(false, false, sizeof(uint32_t))};
    append_fresh(doubts, size + 1);
    return doubts;
}

void doubts_free(Doubts *doubts) {
    g_hash_table_unref(doubts->keys);
    g_array_unref(doubts->identities);
    g_free(doubts);
}

static void *key_of(const Doubts *doubts, const Pass *pass, const Edits *edits, size_t proposal) {
    const uint32_t *identities = (uint32_t *)doubts->identities->data;
    XXH64_hash_t hash = GPOINTER_TO_SIZE(pass);
    size_t count;
    for (const Replacement *part = edits_proposal(edits, proposal, &count); count--; part++) {
        uint32_t ends[] = {identities[part->start],
                           identities[part->end - (part->end > part->start)]};
        hash = XXH3_64bits_withSeed(ends, sizeof ends, hash);
        hash = XXH3_64bits_withSeed(edits->bytes->str + part->offset, part->size, hash);
    }
    return GSIZE_TO_POINTER(hash);
}

void doubts_add(Doubts *doubts, const Pass *pass, const Edits *edits, size_t proposal) {
    g_hash_table_add(doubts->keys, key_of(doubts, pass, edits, proposal));
}

bool doubts_contain(const Doubts *doubts, const Pass *pass, const Edits *edits, size_t proposal) {
    return g_hash_table_contains(doubts->keys, key_of(doubts, pass, edits, proposal));
}

void doubts_forget(Doubts *doubts) {
    g_hash_table_remove_all(doubts->keys);
}

void doubts_follow(Doubts *doubts, const GArray *replacements) {
    if (!replacements->len) return;
    g_autoptr(GArray) before = doubts->identities;
    const uint32_t *old = (uint32_t *)before->data;
    doubts->identities = g_array_sized_new(false, false, sizeof(uint32_t), before->len);
    size_t copied = 0;
    for (guint i = 0; i < replacements->len; i++) {
        const Replacement *next = &g_array_index(replacements, Replacement, i);
        if (next->start > copied)
            g_array_append_vals(doubts->identities, old + copied, next->start - copied);
        append_fresh(doubts, next->size);
        copied = MAX(copied, next->end);
    }
    g_array_append_vals(doubts->identities, old + copied, before->len - copied);
}
