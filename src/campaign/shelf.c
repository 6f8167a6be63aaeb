#include "campaign/shelf.h"

#include <unistd.h>

#include "target/scratch.h"

bool shelf_open(Shelf *shelf, GError **error) {
    *shelf = (Shelf){scratch_file(error)};
    return shelf->file >= 0;
}

void shelf_close(Shelf *shelf) {
    close(shelf->file);
}

bool shelf_put(Shelf *shelf, const Tree *tree, ShelfMark *mark) {
    ssize_t size = tree->count * sizeof(Item);
    *mark = (ShelfMark){atomic_fetch_add(&shelf->size, size), tree->count};
    return pwrite(shelf->file, tree->items, size, mark->offset) == size;
}

bool shelf_get(const Shelf *shelf, ShelfMark mark, Tree *tree) {
    ssize_t size = mark.items * sizeof(Item);
    tree_reserve(tree, mark.items);
    tree->count = mark.items;
    return pread(shelf->file, tree->items, size, mark.offset) == size;
}
