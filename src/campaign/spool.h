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
} Spool;

typedef struct {
    off_t offset;
    uint32_t items;
} SpoolMark;

bool spool_open(Spool *spool, GError **error);
void spool_close(Spool *spool);

/* False if the disk is full. */
bool spool_put(Spool *spool, const Tree *tree, SpoolMark *mark);
bool spool_get(const Spool *spool, SpoolMark mark, Tree *tree);
