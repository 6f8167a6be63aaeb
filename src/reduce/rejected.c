/* A doubt is a hash of the pass, of each replacement's first and last byte, and of what it adds. */
#include "reduce/rejected.h"

#include <stdint.h>
#include <xxhash.h>

struct Rejected {
    GHashTable *keys;
    GArray *identities; /* uint32_t, for each byte and for the end */
    uint32_t next_identity;
};

static void append_fresh(Rejected *rejected, size_t count) {
    size_t at = rejected->identities->len;
    g_array_set_size(rejected->identities, at + count);
    while (count--) g_array_index(rejected->identities, uint32_t, at++) = rejected->next_identity++;
}

Rejected *rejected_new(size_t size) {
    Rejected *rejected = g_new(Rejected, 1);
    *rejected =
        (Rejected){g_hash_table_new(NULL, NULL), g_array_new(false, false, sizeof(uint32_t))};
    append_fresh(rejected, size + 1);
    return rejected;
}

void rejected_free(Rejected *rejected) {
    g_hash_table_unref(rejected->keys);
    g_array_unref(rejected->identities);
    g_free(rejected);
}

static void *key_of(const Rejected *rejected, const Pass *pass, const Edits *edits,
                    size_t proposal) {
    const uint32_t *identities = (uint32_t *)rejected->identities->data;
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

void rejected_add(Rejected *rejected, const Pass *pass, const Edits *edits, size_t proposal) {
    g_hash_table_add(rejected->keys, key_of(rejected, pass, edits, proposal));
}

bool rejected_contain(const Rejected *rejected, const Pass *pass, const Edits *edits,
                      size_t proposal) {
    return g_hash_table_contains(rejected->keys, key_of(rejected, pass, edits, proposal));
}

void rejected_forget(Rejected *rejected) {
    g_hash_table_remove_all(rejected->keys);
}

void rejected_follow(Rejected *rejected, const GArray *replacements) {
    if (!replacements->len) return;
    g_autoptr(GArray) before = rejected->identities;
    const uint32_t *old = (uint32_t *)before->data;
    rejected->identities = g_array_sized_new(false, false, sizeof(uint32_t), before->len);
    size_t copied = 0;
    for (guint i = 0; i < replacements->len; i++) {
        const Replacement *next = &g_array_index(replacements, Replacement, i);
        if (next->start > copied)
            g_array_append_vals(rejected->identities, old + copied, next->start - copied);
        append_fresh(rejected, next->size);
        copied = MAX(copied, next->end);
    }
    g_array_append_vals(rejected->identities, old + copied, before->len - copied);
}
