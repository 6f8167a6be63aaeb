#include "history/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/stop.h"

enum { POLL_MICROSECONDS = 100 * 1000, BLOCK_BYTES = 512 };

/* Locks lie apart from the entries and are never removed, since that would race with takers. */
static int open_lock(const char *cache, const char *name, GError **error) {
    g_autofree char *folder = g_build_filename(cache, "locks", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!file_make_folder(folder, error)) return -1;
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        error_set(error, "cannot write to %s: %s; choose another with --cache", cache,
                  g_strerror(errno));
    return lock;
}

static char *result_path(const char *folder) {
    return g_build_filename(folder, "result.json", NULL);
}

/* The result goes first, so that a half-removed entry never looks whole. */
static void remove_entry(const char *folder) {
    g_autofree char *path = result_path(folder);
    unlink(path);
    file_remove_tree(folder);
}

static bool try_to_take(CacheEntry *entry, bool (*keep)(const json_t *result)) {
    if (flock(entry->lock, LOCK_SH | LOCK_NB) < 0) return false;
    g_autofree char *path = result_path(entry->folder);
    g_autoptr(json_t) result = json_load_file(path, 0, NULL);
    if (result && keep(result)) {
        entry->result = g_steal_pointer(&result);
        utimensat(AT_FDCWD, path, NULL, 0);
        return true;
    }
    if (flock(entry->lock, LOCK_EX | LOCK_NB) == 0) return true;
    flock(entry->lock, LOCK_UN);
    return false;
}

static bool take(CacheEntry *entry, bool (*keep)(const json_t *result), GError **error) {
    while (!try_to_take(entry, keep)) {
        if (stop_requested()) return error_set(error, "interrupted");
        g_usleep(POLL_MICROSECONDS);
    }
    if (entry->result) return true;
    remove_entry(entry->folder);
    return file_make_folder(entry->folder, error);
}

CacheEntry *cache_acquire(const char *cache, const char *name, bool (*keep)(const json_t *result),
                          GError **error) {
    CacheEntry *entry = g_new0(CacheEntry, 1);
    entry->folder = g_build_filename(cache, "builds", name, NULL);
    entry->lock = open_lock(cache, name, error);
    if (entry->lock >= 0 && take(entry, keep, error)) return entry;
    cache_release(entry);
    return NULL;
}

void cache_release(CacheEntry *entry) {
    if (!entry) return;
    if (entry->lock >= 0) close(entry->lock);
    json_decref(entry->result);
    g_free(entry->folder);
    g_free(entry);
}

static gint64 disk_use(char *folder) {
    gint64 bytes = 0;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *file; walk && (file = fts_read(walk));)
        if (file->fts_info == FTS_F || file->fts_info == FTS_D)
            bytes += file->fts_statp->st_blocks * BLOCK_BYTES;
    if (walk) fts_close(walk);
    return bytes;
}

bool cache_fill(CacheEntry *entry, json_t *result, GError **error) {
    json_object_set_new(result, "bytes", json_integer(disk_use(entry->folder)));
    g_autofree char *path = result_path(entry->folder);
    g_autofree char *text = json_dumps(result, JSON_INDENT(2));
    if (!file_write(path, text, strlen(text), error)) return false;
    entry->result = json_incref(result);
    flock(entry->lock, LOCK_SH);
    return true;
}

typedef struct {
    char *name;
    gint64 used; /* 0 for the remains of an interrupted build */
    guint64 bytes;
} Tenant;

static Tenant read_tenant(const char *builds, const char *name) {
    g_autofree char *folder = g_build_filename(builds, name, NULL);
    g_autofree char *path = result_path(folder);
    g_autoptr(json_t) result = json_load_file(path, 0, NULL);
    struct stat status = {0};
    stat(path, &status);
    return (Tenant){g_strdup(name),
                    status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000,
                    json_integer_value(json_object_get(result, "bytes"))};
}

static int latest_first(const void *left, const void *right) {
    gint64 one = ((const Tenant *)left)->used, other = ((const Tenant *)right)->used;
    return (one < other) - (one > other);
}

static void evict(const char *cache, const char *name) {
    int lock = open_lock(cache, name, NULL);
    if (lock < 0) return;
    g_autofree char *folder = g_build_filename(cache, "builds", name, NULL);
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) remove_entry(folder);
    close(lock);
}

/* --cache may name a folder that has a builds/ of its own. Only what has a lock is an entry. */
static bool is_entry(const char *cache, const char *name) {
    g_autofree char *lock = g_build_filename(cache, "locks", name, NULL);
    return access(lock, F_OK) == 0;
}

void cache_trim(const char *cache, guint64 limit) {
    g_autofree char *builds = g_build_filename(cache, "builds", NULL);
    g_autoptr(GDir) names = g_dir_open(builds, 0, NULL);
    g_autoptr(GArray) tenants = g_array_new(FALSE, FALSE, sizeof(Tenant));
    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (!is_entry(cache, name)) continue;
        Tenant tenant = read_tenant(builds, name);
        g_array_append_val(tenants, tenant);
    }
    g_array_sort(tenants, latest_first);
    guint64 total = 0;
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        total += tenant->bytes;
        if (total > limit || !tenant->used) evict(cache, tenant->name);
        g_free(tenant->name);
    }
}
