/* The build cache: a folder for each entry, whose result.json is written last. Any number of
 * processes may share it. An entry is locked while it is made or used, and the least recently used
 * of the others make room. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    char *folder;
    json_t *result; /* NULL if the entry is empty, and the holder's to fill */
    int lock;
} CacheEntry;

/* Waits for any other process that is filling the entry. `keep` may refuse a result. */
CacheEntry *cache_acquire(const char *cache, const char *name, bool (*keep)(const json_t *result),
                          GError **error);
void cache_release(CacheEntry *entry);

/* Completes the entry, adding its size to `result`. */
bool cache_fill(CacheEntry *entry, json_t *result, GError **error);

void cache_trim(const char *cache, guint64 limit);
