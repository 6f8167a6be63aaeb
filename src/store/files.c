/* The files that are written from the database. A change marks its finding stale in the same
 * transaction, and the mark goes only once the files are in place, so a run that is killed between
 * the two leaves work for the next one. The database's write lock guards the files too. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/enclosure.h"
#include "base/file.h"
#include "store/tables.h"

enum { FILE_LIMIT = 1000 * 1000 * 1000 };

/* ext4 waits for the disk when a file is renamed over another, but not when the two swap. */
static bool put_in_place(const char *draft, const char *path) {
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_EXCHANGE) == 0) return remove(draft) == 0;
    return rename(draft, path) == 0;
}

static bool already_holds(const char *path, const void *bytes, size_t size) {
    g_autoptr(GString) present = file_read(path, size, NULL);
    return present && present->len == size && (!size || memcmp(present->str, bytes, size) == 0);
}

/* One name for every draft, so that no kill leaves more than one behind; and no fsync, since the
 * database is the truth. */
static void write_file(Store *store, const char *folder, const char *name, const void *bytes,
                       size_t size) {
    if (store->failure) return;
    g_autofree char *draft = g_build_filename(store->folder, ".draft", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (already_holds(path, bytes, size)) return;
    FILE *file = fopen(draft, "we");
    bool written = file && (!size || fwrite(bytes, size, 1, file) == 1);
    if (file && fclose(file) != 0) written = false;
    if (written && put_in_place(draft, path)) return;
    error_set(&store->failure, "cannot write %s: %s; fix that and run again to continue", path,
              g_strerror(errno));
    unlink(draft);
}

static void write_json(Store *store, const char *folder, const char *name, const json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    write_file(store, folder, name, line, strlen(line));
}

void files_write_json(Store *store, const char *name, const json_t *value) {
    write_json(store, store->folder, name, value);
}

static void write_case(Store *store, const char *folder, const char *stem, const Finding *finding,
                       GBytes *text) {
    g_autofree char *name = g_strconcat(stem, finding->extension, NULL);
    write_file(store, folder, name, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
}

static void write_enclosures(Store *store, const char *folder, GBytes *text) {
    g_autoptr(json_t) files = enclosures_of(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    const char *name;
    json_t *content;
    json_object_foreach(files, name, content)
        write_file(store, folder, name, json_string_value(content), json_string_length(content));
}

static char *folder_of(const Store *store, const char *id) {
    return g_build_filename(store->folder, "findings", id, NULL);
}

bool files_can_name(const char *id, const char *extension) {
    return finding_is_safe_name(id) && extension[0] == '.' && finding_is_safe_name(extension + 1);
}

static void remove_aliased(Store *store, const char *id) {
    g_auto(GStrv) aliases =
        db_texts(store, "SELECT old FROM aliases WHERE id = ?", DB_WITH(DB_TEXT(id)));
    for (char **old = aliases; *old; old++) {
        g_autofree char *folder = folder_of(store, *old);
        if (finding_is_safe_name(*old)) file_remove_tree(folder);
    }
}

static void write_finding(Store *store, const char *id) {
    g_autoptr(Finding) finding = findings_load(store, id);
    if (!finding || !finding->reduced || !finding->original ||
        !files_can_name(finding->id, finding->extension))
        db_fail_damaged(store);
    g_autofree char *folder = folder_of(store, id);
    if (!finding || store->failure || !file_make_folder(folder, &store->failure)) return;

    if (db_integer(store, "SELECT stale FROM findings WHERE id = ?", DB_WITH(DB_TEXT(id))) ==
        STALE_ALL) {
        g_autofree char *report = store->reporter(finding);
        write_case(store, folder, "case", finding, finding->reduced);
        write_enclosures(store, folder, finding->reduced);
        write_case(store, folder, "original", finding, finding->original);
        write_file(store, folder, "report.md", report, strlen(report));
        remove_aliased(store, id);
    }
    g_autoptr(json_t) object = finding_to_json(finding);
    write_json(store, folder, "finding.json", object);
    db_run(store, "UPDATE findings SET stale = 0 WHERE id = ?", DB_WITH(DB_TEXT(id)));
}

void files_update(Store *store, Staleness least) {
    const char *sql = "SELECT id FROM findings WHERE stale > 0 AND stale >= ?";
    g_auto(GStrv) ids = db_texts(store, sql, DB_WITH(DB_INTEGER(least)));
    store->unwritten = false;
    if (!ids[0]) return;
    db_begin(store);
    /* Asked again under the lock, since another process may have been quicker. */
    g_auto(GStrv) still = db_texts(store, sql, DB_WITH(DB_INTEGER(least)));
    for (char **id = still; *id && !store->failure; id++) write_finding(store, *id);
    db_commit(store);
}

/* A power cut can leave a file empty. */
static bool has_file(const char *folder, const char *stem, const char *extension) {
    g_autofree char *path = g_strconcat(folder, "/", stem, extension, NULL);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

void files_audit(Store *store) {
    db_begin(store);
    sqlite3_stmt *rows = db_query(
        store, "SELECT id, extension FROM findings JOIN samples ON samples.rowid = sample", NULL);
    while (db_next(store, rows)) {
        const char *id = db_column_text(rows, 0), *extension = db_column_text(rows, 1);
        g_autofree char *folder = folder_of(store, id);
        if (!has_file(folder, "finding", ".json") || !has_file(folder, "report", ".md") ||
            !has_file(folder, "case", extension) || !has_file(folder, "original", extension))
            db_run(store, "UPDATE findings SET stale = ?2 WHERE id = ?1",
                   DB_WITH(DB_TEXT(id), DB_INTEGER(STALE_ALL)));
    }
    db_commit(store);
}

static GBytes *read_case(const char *folder, const char *stem, const Finding *finding) {
    g_autofree char *path = g_strconcat(folder, "/", stem, finding->extension, NULL);
    GString *text = file_read(path, FILE_LIMIT, NULL);
    return text ? g_string_free_to_bytes(text) : NULL;
}

static json_t *read_json(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = file_read_text(path, NULL);
    return db_parse(text);
}

static void recover_finding(Store *store, const char *folder) {
    g_autoptr(json_t) object = read_json(folder, "finding.json");
    g_autoptr(Finding) finding = finding_from_json(object);
    if (!finding || !files_can_name(finding->id, finding->extension)) return;
    finding->reduced = read_case(folder, "case", finding);
    finding->original = read_case(folder, "original", finding);
    if (!finding->reduced) return;
    findings_add(store, finding);
    const char *name;
    json_t *mark;
    json_object_foreach(finding->marks, name, mark) findings_mark(store, finding->id, name, mark);
}

void files_recover(Store *store) {
    g_autofree char *findings = folder_of(store, NULL);
    g_autoptr(GDir) entries = g_dir_open(findings, 0, NULL);
    for (const char *id; entries && (id = g_dir_read_name(entries));) {
        g_autofree char *folder = folder_of(store, id);
        recover_finding(store, folder);
    }
    g_autoptr(json_t) stats = read_json(store->folder, "stats.json");
    if (!json_object_size(stats)) return;
    if (entries || json_object_get(stats, "cases"))
        stats_save(store, stats);
    else if (!store->failure)
        error_set(&store->failure,
                  "%s holds another program's stats.json; choose another folder with -o",
                  store->folder);
}
