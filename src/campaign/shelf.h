/* Trees kept in a nameless file, so that memory does not grow with a corpus. Any thread may put
 * and get. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "base/error.h"
#include "choice/tree.h"

typedef struct {
    int file;
    _Atomic off_t size;
} Shelf;

typedef struct {
    off_t offset;
    uint32_t items;
} ShelfMark;

bool shelf_open(Shelf *shelf, GError **error);
void shelf_close(Shelf *shelf);

/* False if the disk is full. */
bool shelf_put(Shelf *shelf, const Tree *tree, ShelfMark *mark);
bool shelf_get(const Shelf *shelf, ShelfMark mark, Tree *tree);
