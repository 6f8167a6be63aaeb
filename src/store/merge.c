/* Merging: the union of each table, streamed one shard at a time, and then the derived tables. */
#include "base/stop.h"
#include "store/tables.h"

static const struct {
    const char *select, *insert;
} unions[] = {
    {"SELECT " SQL_SAMPLE_COLUMNS " FROM samples", sql_put_sample},
    {"SELECT * FROM counts", "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE "
                             "SET count = max(count, ?3), first_seen = min(first_seen, ?4)"},
    {"SELECT * FROM marks", sql_put_mark},
    {"SELECT * FROM history", "INSERT INTO history VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
                              "SET time = ?3, cases = ?4, features = ?5 WHERE ?3 > time"},
    {"SELECT * FROM corpus ORDER BY rowid", sql_put_corpus},
};

/* Refused now, since a finding whose files can never be written would block the store for good. */
static void check_samples(Store *shard) {
    sqlite3_stmt *rows = db_query(shard,
                                  "SELECT cause, extension, typeof(reduced) = 'blob' AND "
                                  "typeof(original) = 'blob' FROM samples",
                                  NULL);
    while (db_next(shard, rows))
        if (!files_can_name(db_column_text(rows, 0), db_column_text(rows, 1)) ||
            !sqlite3_column_int(rows, 2))
            db_fail_damaged(shard);
}

static void take_runs(Store *store, Store *shard) {
    if (schema_version(shard) == 1) {
        stats_take_format_1(store, shard, "SELECT * FROM runs");
        return;
    }
    db_copy(shard, "SELECT * FROM runs", store, sql_put_run);
    db_copy(shard, "SELECT * FROM counter_names", store, sql_put_counter_names);
}

static void take_shard(Store *store, Store *shard) {
    /* Pages are read once, and from one snapshot even if the campaign is live. */
    db_script(shard, "PRAGMA cache_size = 16; BEGIN");
    check_samples(shard);
    for (size_t i = 0; i < G_N_ELEMENTS(unions); i++)
        db_copy(shard, unions[i].select, store, unions[i].insert);
    take_runs(store, shard);
    for (sqlite3_stmt *rows = db_query(shard, "SELECT * FROM aliases", NULL); db_next(shard, rows);)
        findings_alias(store, db_column_text(rows, 0), db_column_text(rows, 1));
    g_auto(GStrv) causes = db_texts(shard, "SELECT DISTINCT cause FROM samples", NULL);
    for (char **cause = causes; *cause; cause++) findings_trim(store, *cause);
    if (!store->failure) db_check(shard, &store->failure);
}

bool store_merge(Store *store, char *const *shards, GError **error) {
    db_begin(store);
    for (; *shards && !store->failure; shards++) {
        g_autoptr(Store) shard = store_open(*shards, STORE_READ, NULL, &store->failure);
        if (shard) take_shard(store, shard);
        if (stop_requested() && !store->failure)
            error_set(&store->failure, "interrupted; nothing was merged");
    }
    g_auto(GStrv) causes = db_texts(store, "SELECT DISTINCT cause FROM samples", NULL);
    for (char **cause = causes; *cause; cause++) findings_settle(store, *cause);
    stats_settle(store);
    return store_commit(store, error);
}
