/* An output folder: quarrel.db, which is the truth, and the files written from it. One thread uses
 * a store at a time. */
#pragma once

#include "base/error.h"
#include "store/finding.h"

typedef struct Store Store;

typedef enum {
    STORE_READ,   /* it must exist; works during a campaign and in a read-only folder */
    STORE_UPDATE, /* it must exist; small changes, also during a campaign */
    STORE_OWN,    /* created if need be, and held against other campaigns until closed */
} StoreAccess;

/* Renders report.md. Views live on a higher floor, so whoever writes passes one in. */
typedef char *(*StoreReporter)(const Finding *finding);

/* `reporter` may be NULL with STORE_READ. */
Store *store_open(const char *folder, StoreAccess access, StoreReporter reporter, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Saves a finding and its folder. If its id is known, the counts add up, the better case stays
 * (finished, then reliable, then smaller) and the other may be kept as one of a few samples. */
bool store_add_finding(Store *store, const Finding *finding, bool *is_new, GError **error);

/* The cause was met `count` more times. */
bool store_count_finding(Store *store, const char *id, gint64 count, GError **error);

/* Two findings proved to be one: `old_id` becomes an alias of `id`, which takes its count. */
bool store_alias_finding(Store *store, const char *old_id, const char *id, GError **error);

/* All Findings, by rank and then by age. */
GPtrArray *store_findings(Store *store, GError **error);

/* By id, alias or unique prefix. */
Finding *store_finding(Store *store, const char *id, GError **error);

/* A campaign's totals over all its runs, a JSON object; empty in a new store. Saving also writes
 * stats.json and adds a point to the history that reports plot. */
json_t *store_stats(Store *store, GError **error);
bool store_save_stats(Store *store, const json_t *stats, GError **error);

/* The corpus: cases that reached something new, each once, with the tree that made it. */
bool store_add_corpus(Store *store, const char *language, GBytes *tree, GBytes *text,
                      GError **error);
typedef void (*StoreCorpusVisitor)(void *context, GBytes *tree, GBytes *text);
bool store_each_corpus(Store *store, const char *language, StoreCorpusVisitor visit, void *context,
                       GError **error);

/* Groups many small writes into one transaction. */
bool store_begin(Store *store, GError **error);
bool store_commit(Store *store, GError **error);
