/* Statistics. A campaign sees only totals; the store also keeps each run's share of them, so that
 * a merge counts every run once. */
#include <math.h>
#include <xxhash.h>

#include "store/counters.h"
#include "store/tables.h"

/* Rewriting finding.json for every new count would cost more than the fuzzing. */
enum { COUNTS_INTERVAL = 30 * G_USEC_PER_SEC };

/* Figures that do not add up. A merge takes the highest. */
static bool is_level(const char *name) {
    static const char *const levels[] = {"edges", "features",      "corpus", "findings", "ignored",
                                         "seeds", "seeds_skipped", "seed",   "workers",  NULL};
    return g_strv_contains(levels, name);
}

static json_t *add_numbers(const json_t *left, const json_t *right, int sign) {
    if (json_is_real(left) || json_is_real(right))
        return json_real(json_number_value(left) + sign * json_number_value(right));
    guint64 sum = (guint64)json_integer_value(left) + (guint64)sign * json_integer_value(right);
    return json_integer((json_int_t)sum);
}

static void add_run(json_t *totals, json_t *run) {
    const char *name;
    json_t *value;
    json_object_foreach(run, name, value) {
        json_t *total = json_object_get(totals, name);
        bool are_numbers = json_is_number(total) && json_is_number(value);
        if (are_numbers && !is_level(name))
            json_object_set_new(totals, name, add_numbers(total, value, 1));
        else if (!are_numbers || json_number_value(value) > json_number_value(total))
            json_object_set(totals, name, value);
    }
}

static json_t *share_of(json_t *totals, const json_t *earlier) {
    json_t *share = json_object(), *value;
    const char *name;
    json_object_foreach(totals, name, value) {
        const json_t *before = json_object_get(earlier, name);
        if (json_is_number(value) && !is_level(name))
            json_object_set_new(share, name, add_numbers(value, before, -1));
        else if (!json_is_object(value))
            json_object_set(share, name, value);
    }
    return share;
}

static json_t *read_totals(Store *store) {
    g_autofree char *text = db_text(store, "SELECT stats FROM totals", NULL);
    return db_parse(text);
}

static void set_count(Store *store, json_t *totals, const char *name, const char *sql) {
    json_object_set_new(totals, name, json_integer(db_integer(store, sql, NULL)));
}

static void write_totals(Store *store, const json_t *stats) {
    g_autoptr(json_t) totals = json_copy((json_t *)stats);
    set_count(store, totals, "findings", "SELECT count(*) FROM findings");
    g_autofree char *text = db_dump(totals);
    db_run(store, "INSERT OR REPLACE INTO totals VALUES (1, ?)", DB_WITH(DB_TEXT(text)));
    files_write_json(store, "stats.json", totals);
}

static void add_point(Store *store, gint64 step, gint64 time, gint64 cases, gint64 features) {
    db_run(store, "INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?)",
           DB_WITH(DB_TEXT(store->run), DB_INTEGER(step), DB_INTEGER(time), DB_INTEGER(cases),
                   DB_INTEGER(features)));
}

/* Steps last a second at first and then 1% of the run's age, so a week leaves 900 points. */
static void extend_history(Store *store, const json_t *share, gint64 now) {
    double seconds = fmax(0, json_number_value(json_object_get(share, "seconds")));
    gint64 step = 1 + (gint64)(100 * log1p(seconds / 100));
    if (!store->saved) add_point(store, 0, now - (gint64)(seconds * G_USEC_PER_SEC), 0, 0);
    const char *coverage = json_object_get(share, "edges") ? "edges" : "features";
    add_point(store, step, now, json_integer_value(json_object_get(share, "cases")),
              json_integer_value(json_object_get(share, coverage)));
}

static void put_run(Store *store, const char *run, gint64 time, const char *share,
                    const Counters *counters) {
    gint64 digest = (gint64)XXH3_64bits(counters->names->str, counters->names->len);
    db_run(store, sql_put_counter_names,
           DB_WITH(DB_INTEGER(digest), DB_TEXT(counters->names->str)));
    db_run(store, sql_put_run,
           DB_WITH(DB_TEXT(run), DB_INTEGER(time), DB_TEXT(share), DB_INTEGER(digest),
                   DB_TEXT(counters->values->str)));
}

/* A run meets new rules as it goes, and leaves its earlier names behind. */
static void drop_unused_names(Store *store) {
    db_run(
        store,
        "DELETE FROM counter_names WHERE NOT EXISTS (SELECT 1 FROM runs WHERE runs.names = digest)",
        NULL);
}

void stats_take_format_1(Store *store, Store *from, const char *select) {
    for (sqlite3_stmt *rows = db_query(from, select, NULL); db_next(from, rows);) {
        g_auto(Counters) counters = counters_of_format_1(db_column_text(rows, 3));
        put_run(store, db_column_text(rows, 0), sqlite3_column_int64(rows, 1),
                db_column_text(rows, 2), &counters);
    }
}

void stats_save(Store *store, const json_t *stats) {
    if (!store->earlier_stats) store->earlier_stats = read_totals(store);
    g_autoptr(json_t) share = share_of((json_t *)stats, store->earlier_stats);
    g_autofree char *text = db_dump(share);
    g_auto(Counters) counters = counters_since(stats, store->earlier_stats);
    gint64 now = MAX(g_get_real_time(), store->saved + 1);
    put_run(store, store->run, now, text, &counters);
    drop_unused_names(store);
    extend_history(store, share, now);
    write_totals(store, stats);
    store->saved = now;
}

static void add_counters(Store *store, json_t *totals, gint64 digest, const char *names) {
    g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(guint64));
    const DbValue *key = DB_WITH(DB_INTEGER(digest));
    for (sqlite3_stmt *rows = db_query(store, "SELECT counters FROM runs WHERE names = ?", key);
         db_next(store, rows);)
        counters_sum(sums, db_column_text(rows, 0));
    counters_add(totals, names, sums);
}

void stats_settle(Store *store) {
    g_autoptr(json_t) totals = json_object();
    sqlite3_stmt *rows = db_query(store, "SELECT stats FROM runs ORDER BY run", NULL);
    while (db_next(store, rows)) {
        g_autoptr(json_t) run = db_parse(db_column_text(rows, 0));
        add_run(totals, run);
    }
    drop_unused_names(store);
    for (rows = db_query(store, "SELECT * FROM counter_names", NULL); db_next(store, rows);)
        add_counters(store, totals, sqlite3_column_int64(rows, 0), db_column_text(rows, 1));
    set_count(store, totals, "corpus", "SELECT count(*) FROM corpus");
    write_totals(store, totals);
}

json_t *store_stats(Store *store, GError **error) {
    g_autoptr(json_t) totals = read_totals(store);
    return db_check(store, error) ? g_steal_pointer(&totals) : NULL;
}

bool store_save_stats(Store *store, const json_t *stats, GError **error) {
    db_begin(store);
    stats_save(store, stats);
    if (!store_commit(store, error)) return false;
    gint64 now = g_get_monotonic_time();
    if (!store->depth && now - store->counts_written >= COUNTS_INTERVAL) {
        files_update(store, STALE_COUNT);
        store->counts_written = now;
    }
    return db_check(store, error);
}

json_t *store_history(Store *store, GError **error) {
    g_autoptr(json_t) runs = json_array();
    json_t *points = NULL;
    sqlite3_stmt *rows = db_query(store,
                                  "SELECT h.step, h.time / 1e6, h.cases, h.features "
                                  "FROM history AS first JOIN history AS h USING (run) "
                                  "WHERE first.step = 0 ORDER BY first.time, run, h.step",
                                  NULL);
    while (db_next(store, rows)) {
        if (sqlite3_column_int(rows, 0) == 0) json_array_append_new(runs, points = json_array());
        json_array_append_new(points, json_pack("[fII]", sqlite3_column_double(rows, 1),
                                                sqlite3_column_int64(rows, 2),
                                                sqlite3_column_int64(rows, 3)));
    }
    return db_check(store, error) ? g_steal_pointer(&runs) : NULL;
}
