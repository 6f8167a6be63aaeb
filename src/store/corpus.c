/* The corpus, which is a set of texts. */
#include <xxhash.h>

#include "store/tables.h"

guint64 store_corpus_digest(const void *text, size_t size) {
    return XXH3_64bits(text, size);
}

bool store_add_corpus(Store *store, const char *language, GBytes *tree, GBytes *text,
                      GError **error) {
    guint64 digest = store_corpus_digest(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    db_run(store, sql_put_corpus,
           DB_WITH(DB_TEXT(language), DB_INTEGER((gint64)digest), DB_BYTES(tree), DB_BYTES(text)));
    return db_check(store, error);
}

bool store_prune_corpus(Store *store, const char *language, guint64 digest, GError **error) {
    db_run(store, "DELETE FROM corpus WHERE language = ? AND digest = ?",
           DB_WITH(DB_TEXT(language), DB_INTEGER((gint64)digest)));
    return db_check(store, error);
}

/* Reads the case after `place`, and moves that on. */
static bool read_next(Store *store, const char *language, gint64 *place, GBytes **tree,
                      GBytes **text) {
    /* The plus keeps SQLite from using the index and then sorting every case. */
    sqlite3_stmt *rows = db_query(store,
                                  "SELECT rowid, tree, text FROM corpus WHERE +language = ? AND "
                                  "rowid > ? AND text IS NOT NULL ORDER BY rowid LIMIT 1",
                                  DB_WITH(DB_TEXT(language), DB_INTEGER(*place)));
    while (db_next(store, rows)) {
        *place = sqlite3_column_int64(rows, 0);
        *tree = db_column_bytes(rows, 1);
        *text = db_column_bytes(rows, 2);
    }
    return *text;
}

/* No query is open during a visit, since a live campaign's log grows for as long as one is. */
bool store_each_corpus(Store *store, const char *language, StoreCorpusVisitor visit, void *context,
                       GError **error) {
    for (gint64 place = 0;;) {
        g_autoptr(GBytes) tree = NULL, text = NULL;
        if (!read_next(store, language, &place, &tree, &text)) return db_check(store, error);
        visit(context, tree, text);
    }
}
