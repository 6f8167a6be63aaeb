#include "history/source.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "history/archive.h"
#include "history/script.h"

enum { STAND_INS = 8 };

void revision_free(Revision *revision) {
    if (!revision) return;
    g_free(revision->id);
    g_free(revision->author);
    g_free(revision->subject);
    g_free(revision);
}

json_t *revision_to_json(const Revision *revision) {
    return json_pack("{so so so}", "revision", json_of_text(revision->id, -1), "author",
                     json_of_text(revision->author, -1), "subject",
                     json_of_text(revision->subject, -1));
}

void source_free(Source *source) {
    if (!source) return;
    g_free(source->location);
    g_free(source->name);
    g_free(source->folder);
    g_free(source->checksums);
    g_free(source);
}

static bool has_entry(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return access(path, F_OK) == 0;
}

static const Vcs *vcs_at(const char *folder) {
    bool is_bare = has_entry(folder, "HEAD") && has_entry(folder, "objects");
    if (is_bare || has_entry(folder, vcs_git.marker)) return &vcs_git;
    return has_entry(folder, vcs_mercurial.marker) ? &vcs_mercurial : NULL;
}

static bool find_repository(Source *source, GError **error) {
    source->folder = g_canonicalize_filename(source->location, NULL);
    if (!g_file_test(source->folder, G_FILE_TEST_IS_DIR))
        return error_set(error, "%s is not a folder; give --repo a repository or its URL",
                         source->location);
    while (!(source->vcs = vcs_at(source->folder))) {
        if (g_str_equal(source->folder, "/"))
            return error_set(error,
                             "%s is not in a git or Mercurial repository; name one with --repo",
                             source->location);
        g_autofree char *child = source->folder;
        source->folder = g_path_get_dirname(child);
    }
    return true;
}

static const char *url_of(const Source *source) {
    return source->location + (source->vcs == &vcs_mercurial ? strlen("hg+") : 0);
}

static void place_mirror(Source *source, const char *cache) {
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, source->location, -1);
    source->vcs = g_str_has_prefix(source->location, "hg+") ? &vcs_mercurial : &vcs_git;
    source->folder = g_strdup_printf("%s/mirrors/%.16s", cache, digest);
    source->is_mirror = true;
}

static Source *source_new(const char *location) {
    Source *source = g_new(Source, 1);
    *source = (Source){g_strdup(location), location_shown(location)};
    return source;
}

Source *source_of_repository(const char *location, const char *cache, GError **error) {
    g_autoptr(Source) source = source_new(location);
    if (strchr(location, ':') && access(location, F_OK) < 0)
        place_mirror(source, cache);
    else if (!find_repository(source, error))
        return NULL;
    return g_steal_pointer(&source);
}

Source *source_of_archive(const char *location, const char *checksums) {
    Source *source = source_new(location);
    source->checksums = g_strdup(checksums);
    return source;
}

/* The mirror gets its name only when whole. If another process was quicker, that one stays. */
static bool create_mirror(const Source *source, GError **error) {
    g_autofree char *parent = g_path_get_dirname(source->folder);
    g_autofree char *draft = g_strdup_printf("%s.%d", source->folder, getpid());
    bool done = file_make_folder(parent, error) &&
                script_run(source->vcs->mirror, NULL, url_of(source), draft, error);
    if (!done || rename(draft, source->folder) < 0) file_remove_tree(draft);
    return done;
}

bool source_update(const Source *source, GError **error) {
    if (!source->is_mirror) return true;
    bool done = vcs_at(source->folder)
                    ? script_run(source->vcs->pull, source->folder, NULL, NULL, error)
                    : create_mirror(source, error);
    if (!done) g_prefix_error(error, "cannot fetch %s: ", source->name);
    return done;
}

static Revision *revision_new(const char *id, const char *author, const char *subject) {
    Revision *revision = g_new(Revision, 1);
    *revision = (Revision){g_strdup(id), g_strdup(author), g_strdup(subject)};
    return revision;
}

static Revision *archive_revision(const Source *source, const char *name, GError **error) {
    g_autofree char *checksum =
        name ? g_strdup(name) : archive_checksum(source->location, source->checksums, error);
    g_autofree char *file = archive_file_name(source->location);
    return checksum ? revision_new(checksum, "", file) : NULL;
}

Revision *source_revision(const Source *source, const char *name, GError **error) {
    if (!source->vcs) return archive_revision(source, name, error);
    if (!name) name = source->vcs->tip;
    g_autoptr(GError) problem = NULL;
    g_autofree char *text =
        script_output(source->vcs->describe, source->folder, name, NULL, &problem);
    if (!text || !*text) {
        error_set(error, "cannot find the revision '%s' in %s: %s", name, source->name,
                  problem ? problem->message : "nothing matches it");
        return NULL;
    }
    g_autofree char *padded = g_strconcat(text, "\n\n", NULL);
    g_auto(GStrv) lines = g_strsplit(padded, "\n", 4);
    return revision_new(lines[0], lines[1], lines[2]);
}

GStrv source_ids(const char *script, const char *folder, const char *first, const char *second,
                 GError **error) {
    g_autofree char *text = script_output(script, folder, first, second, error);
    return text ? g_strsplit(text, "\n", -1) : NULL;
}

GStrv source_lineage(const Source *source, const char *id, unsigned most, GError **error) {
    if (!source->vcs) return g_strdupv((char *[]){(char *)id, NULL});
    g_autofree char *count = g_strdup_printf("%u", most);
    return source_ids(source->vcs->lineage, source->folder, id, count, error);
}

GStrv source_recent(const Source *source, const char *name, GError **error) {
    g_autoptr(Revision) tip = source_revision(source, name, error);
    return tip ? source_lineage(source, tip->id, 1 + STAND_INS, error) : NULL;
}

char *source_diff(const Source *source, const char *name, GError **error) {
    g_autofree char *patch = script_output(source->vcs->diff, source->folder, name, NULL, error);
    if (patch && *patch) return g_strconcat(patch, "\n", NULL);
    if (patch)
        error_set(error,
                  "nothing in %s has changed since then; name the revision before the change",
                  source->folder);
    else
        g_prefix_error(error, "it is neither a file nor a revision in %s: ", source->folder);
    return NULL;
}

bool source_has_file(const Source *source, const char *id, const char *path) {
    return source->vcs && script_run(source->vcs->has_file, source->folder, id, path, NULL);
}

bool source_is_ancestor(const Source *source, const char *older, const char *newer) {
    return source->vcs && script_run(source->vcs->is_ancestor, source->folder, older, newer, NULL);
}

bool source_export(const Source *source, const char *id, const char *tree, GError **error) {
    if (!source->vcs) return archive_unpack(source->location, id, tree, error);
    if (script_run(source->vcs->export, source->folder, id, tree, error)) return true;
    g_prefix_error(error, "cannot check out %.12s: ", id);
    return false;
}
