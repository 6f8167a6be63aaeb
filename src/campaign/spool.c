#include "campaign/spool.h"

#include <unistd.h>

#include "target/scratch.h"

bool spool_open(Spool *spool, GError **error) {
    *spool = (Spool){scratch_file(error)};
    return spool->file >= 0;
}

void spool_close(Spool *spool) {
    close(spool->file);
}

bool spool_put(Spool *spool, const Tree *tree, SpoolMark *mark) {
    ssize_t size = tree->count * sizeof(Item);
    *mark = (SpoolMark){atomic_fetch_add(&spool->size, size), tree->count};
    return pwrite(spool->file, tree->items, size, mark->offset) == size;
}

bool spool_get(const Spool *spool, SpoolMark mark, Tree *tree) {
    ssize_t size = mark.items * sizeof(Item);
    tree_reserve(tree, mark.items);
    tree->count = mark.items;
    return pread(spool->file, tree->items, size, mark.offset) == size;
}
