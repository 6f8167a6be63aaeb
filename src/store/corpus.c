/* The corpus, which is a set of texts. */
#include <xxhash.h>

#include "store/tables.h"

bool store_add_corpus(Store *store, const char *language, GBytes *tree, GBytes *text,
                      GError **error) {
    guint64 digest = XXH3_64bits(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    db_run(store, sql_put_corpus,
           DB_WITH(DB_TEXT(language), DB_INTEGER((gint64)digest), DB_BYTES(tree), DB_BYTES(text)));
    return db_check(store, error);
}

bool store_each_corpus(Store *store, const char *language, StoreCorpusVisitor visit, void *context,
                       GError **error) {
    /* The plus keeps SQLite from using the index and then sorting every case. */
    sqlite3_stmt *rows =
        db_query(store, "SELECT tree, text FROM corpus WHERE +language = ? ORDER BY rowid",
                 DB_WITH(DB_TEXT(language)));
    while (db_next(store, rows)) {
        g_autoptr(GBytes) tree = db_column_bytes(rows, 0);
        g_autoptr(GBytes) text = db_column_bytes(rows, 1);
        if (text) visit(context, tree, text);
    }
    return db_check(store, error);
}
