/* Statements are prepared once for each connection and kept. */
#include "store/db.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

static void fail(Store *store, const char *problem) {
    if (!store->failure) error_set(&store->failure, "%s %s", store->path, problem);
}

void db_fail_damaged(Store *store) {
    g_autofree char *command =
        text_shell_line((char *[]){"quarrel", "merge", store->folder, "-o", store->folder, NULL});
    g_autofree char *problem = g_strconcat(
        "is damaged; move it aside, and this rebuilds it from findings/: ", command, NULL);
    fail(store, problem);
}

/* A quota or a limit on file size shows only as a failed write. */
static bool is_out_of_space(Store *store) {
    int code = sqlite3_extended_errcode(store->db);
    return code == SQLITE_FULL || code == SQLITE_IOERR_SHMSIZE || code == SQLITE_IOERR_WRITE ||
           sqlite3_system_errno(store->db) == ENOSPC;
}

void db_fail(Store *store) {
    int code = sqlite3_errcode(store->db) & 0xff;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        db_fail_damaged(store);
    } else if (is_out_of_space(store)) {
        fail(store, "cannot grow: the disk is full or over its quota; free some space and run "
                    "again to continue");
    } else if (code == SQLITE_READONLY) {
        fail(store, "is read-only; allow writing to it and its folder, or choose another with -o");
    } else if (code == SQLITE_BUSY) {
        fail(store, "is locked by another program; try again when that has finished");
    } else {
        g_autofree char *problem = g_strdup_printf(
            "cannot be used: %s; check its disk and permissions", sqlite3_errmsg(store->db));
        fail(store, problem);
    }
}

bool db_check(Store *store, GError **error) {
    if (!store->failure) return true;
    if (store->depth) sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    store->depth = 0;
    g_propagate_error(error, g_steal_pointer(&store->failure));
    return false;
}

static int bind_value(sqlite3_stmt *statement, int place, const DbValue *value) {
    if (value->type == DB_IS_INTEGER) return sqlite3_bind_int64(statement, place, value->integer);
    if (value->type == DB_IS_TEXT || !value->pointer)
        return sqlite3_bind_text(statement, place, value->pointer, -1, SQLITE_STATIC);
    gsize size;
    const void *bytes = g_bytes_get_data((GBytes *)value->pointer, &size);
    return sqlite3_bind_blob64(statement, place, size ? bytes : "", size, SQLITE_STATIC);
}

sqlite3_stmt *db_query(Store *store, const char *sql, const DbValue *values) {
    if (store->failure) return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (!statement) {
        if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK) {
            db_fail(store);
            return NULL;
        }
        g_hash_table_insert(store->statements, (char *)sql, statement);
    }
    for (int i = 0; values && values[i].type != DB_END; i++)
        if (bind_value(statement, i + 1, &values[i]) != SQLITE_OK) db_fail(store);
    return statement;
}

bool db_next(Store *store, sqlite3_stmt *rows) {
    int result = store->failure ? SQLITE_DONE : sqlite3_step(rows);
    if (result == SQLITE_ROW) return true;
    if (result != SQLITE_DONE) db_fail(store);
    sqlite3_reset(rows);
    return false;
}

int db_run(Store *store, const char *sql, const DbValue *values) {
    sqlite3_stmt *rows = db_query(store, sql, values);
    while (db_next(store, rows)) continue;
    return store->failure ? 0 : sqlite3_changes(store->db);
}

void db_script(Store *store, const char *sql) {
    if (!store->failure && sqlite3_exec(store->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        db_fail(store);
}

void db_begin(Store *store) {
    if (store->depth++) return;
    int moved = 0; /* SQLite would go on writing to a file that nobody can find */
    if (!store->failure) sqlite3_file_control(store->db, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        fail(store, "was moved or removed during the run; run again, with -o for its new place");
    db_run(store, "BEGIN IMMEDIATE", NULL);
}

void db_commit(Store *store) {
    if (store->depth == 1) db_run(store, "COMMIT", NULL);
    if (store->depth && !store->failure) store->depth--;
}

gint64 db_integer(Store *store, const char *sql, const DbValue *values) {
    gint64 integer = 0;
    for (sqlite3_stmt *rows = db_query(store, sql, values); db_next(store, rows);)
        integer = sqlite3_column_int64(rows, 0);
    return integer;
}

GStrv db_texts(Store *store, const char *sql, const DbValue *values) {
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (sqlite3_stmt *rows = db_query(store, sql, values); db_next(store, rows);)
        g_strv_builder_add(texts, db_column_text(rows, 0));
    return g_strv_builder_end(texts);
}

char *db_text(Store *store, const char *sql, const DbValue *values) {
    g_auto(GStrv) texts = db_texts(store, sql, values);
    return g_strdup(texts[0]);
}

void db_copy(Store *from, const char *select, Store *to, const char *insert, GHashTable *changed) {
    for (sqlite3_stmt *rows = db_query(from, select, NULL); db_next(from, rows);) {
        sqlite3_stmt *statement = db_query(to, insert, NULL);
        for (int i = 0; statement && i < sqlite3_column_count(rows); i++)
            sqlite3_bind_value(statement, i + 1, sqlite3_column_value(rows, i));
        db_next(to, statement);
        if (changed && sqlite3_changes(to->db))
            g_hash_table_add(changed, g_strdup(db_column_text(rows, 0)));
    }
}

const char *db_column_text(sqlite3_stmt *rows, int column) {
    const char *text = (const char *)sqlite3_column_text(rows, column);
    return text ? text : "";
}

GBytes *db_column_bytes(sqlite3_stmt *rows, int column) {
    if (sqlite3_column_type(rows, column) == SQLITE_NULL) return NULL;
    const void *bytes = sqlite3_column_blob(rows, column);
    return g_bytes_new(bytes, sqlite3_column_bytes(rows, column));
}

char *db_dump(const json_t *object) {
    return json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
}

json_t *db_parse(const char *text) {
    json_t *object = text && strlen(text) > 2 ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
    if (json_is_object(object)) return object;
    json_decref(object);
    return json_object();
}
