/* All findings as JSON text. The stored objects are spliced in as they are, since parsing them and
 * writing them again would take ten times as long. */
#include <string.h>
#include <time.h>

#include "store/tables.h"

enum { BATCH_BYTES = 256 * 1024 };

/* As ASCII, whatever the bytes: the text may go to a terminal. */
static void append_string(GString *json, const char *text) {
    gsize start = json->len;
    g_string_append_c(json, '"');
    for (const char *at = text; *at; at++) {
        if (*at == '"' || *at == '\\' || *at == '\n') {
            g_string_append_c(json, '\\');
        } else if (!g_ascii_isprint(*at)) {
            g_autoptr(json_t) string = json_of_text(text, -1);
            g_autofree char *escaped = db_dump(string);
            g_string_append(g_string_truncate(json, start), escaped);
            return;
        }
        g_string_append_c(json, *at == '\n' ? 'n' : *at);
    }
    g_string_append_c(json, '"');
}

static void append_number(GString *json, long long number) {
    char text[24];
    g_string_append(json, sqlite3_snprintf(sizeof text, text, "%lld", number));
}

static void append_time(GString *json, time_t seconds) {
    struct tm time;
    char text[40] = "";
    if (gmtime_r(&seconds, &time)) strftime(text, sizeof text, "%FT%TZ", &time);
    append_string(json, text);
}

/* The members of a stored object, after a comma. */
static void append_members(GString *json, sqlite3_stmt *row, int column) {
    const char *object = sqlite3_column_blob(row, column);
    int size = sqlite3_column_bytes(row, column);
    if (size > 2) g_string_append_len(g_string_append_c(json, ','), object + 1, size - 2);
}

/* finding_to_json's own members, in the order of the query's columns. */
static const struct {
    const char *opening;
    enum { TEXT, NUMBER, TRUTH, TIME } type;
} members[] = {
    {"{\"id\":", TEXT},
    {",\"title\":", TEXT},
    {",\"kind\":", TEXT},
    {",\"language\":", TEXT},
    {",\"rank\":", NUMBER},
    {",\"flaky\":", TRUTH},
    {",\"unfinished\":", TRUTH},
    {",\"count\":", NUMBER},
    {",\"first_seen\":", TIME},
    {",\"key\":", TEXT},
    {",\"extension\":", TEXT},
    {",\"settings\":", TEXT},
    {",\"original_settings\":", TEXT},
};

static const char sql_members[] =
    "SELECT id, s.title, s.kind, s.language, s.rank, s.flaky, s.unfinished, count,"
    "  first_seen, key, extension, settings, original_settings, marks, details "
    "FROM findings JOIN samples AS s ON s.rowid = sample WHERE id = ?";

static void append_object(GString *json, sqlite3_stmt *row) {
    int column = 0;
    for (; column < (int)G_N_ELEMENTS(members); column++) {
        g_string_append(json, members[column].opening);
        switch (members[column].type) {
        case TEXT: append_string(json, db_column_text(row, column)); break;
        case NUMBER: append_number(json, sqlite3_column_int64(row, column)); break;
        case TRUTH:
            g_string_append(json, sqlite3_column_int(row, column) ? "true" : "false");
            break;
        case TIME: append_time(json, sqlite3_column_int64(row, column)); break;
        }
    }
    append_members(json, row, column);
    append_members(json, row, column + 1);
    g_string_append_len(json, "}", sizeof "}");
}

/* Fills `objects` with some, each ending in a NUL, and returns the ids that are left. */
static char **read_batch(Store *store, char **ids, GString *objects) {
    g_string_truncate(objects, 0);
    db_script(store, "BEGIN");
    for (; *ids && objects->len < BATCH_BYTES; ids++) {
        if (findings_is_hidden(store, *ids)) continue;
        sqlite3_stmt *rows = db_query(store, sql_members, DB_WITH(DB_TEXT(*ids)));
        while (db_next(store, rows)) append_object(objects, rows);
    }
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return ids;
}

/* A visit may wait for a pager, and a live campaign's log grows for as long as a query is open. So
 * the findings are read in batches, between visits. */
bool store_each_json(Store *store, StoreJsonVisitor visit, void *context, GError **error) {
    db_script(store, "PRAGMA mmap_size = 128000000"); /* copying pages would take half the time */
    g_auto(GStrv) ids =
        db_texts(store, "SELECT id FROM findings ORDER BY rank, first_seen, id", NULL);
    g_autoptr(GString) objects = g_string_new("");
    for (char **left = ids; *left && !store->failure;) {
        left = read_batch(store, left, objects);
        for (size_t at = 0, size; at < objects->len; at += size + 1) {
            size = strlen(objects->str + at);
            visit(context, objects->str + at, size);
        }
    }
    return db_check(store, error);
}
