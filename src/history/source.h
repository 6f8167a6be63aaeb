/* Where a target comes from: a git or Mercurial repository, or an archive. Nothing here writes to
 * a user's repository. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "history/vcs.h"

typedef struct {
    char *location; /* as the user gave it */
    char *name;     /* for messages */
    const Vcs *vcs; /* NULL for an archive */
    char *folder;   /* the repository, or its mirror */
    bool is_mirror;
    char *checksums; /* an archive's SHA-256, or where a list that has it is */
} Source;

/* An archive has one revision, whose id is its checksum. */
typedef struct {
    char *id, *author, *subject;
} Revision;

void revision_free(Revision *revision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Revision, revision_free)

/* {revision, author, subject}, as in a finding's marks. */
json_t *revision_to_json(const Revision *revision);

/* A folder in a repository, or a URL (after "hg+" for Mercurial), mirrored under `cache`. */
Source *source_of_repository(const char *location, const char *cache, GError **error);
Source *source_of_archive(const char *location, const char *checksums);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Brings a mirror up to date. Other sources always are. */
bool source_update(const Source *source, GError **error);

/* By any name that the version control system knows; NULL for the current one. */
Revision *source_revision(const Source *source, const char *name, GError **error);

/* Up to `most` ids: `id`, its first parent, and so on. */
GStrv source_lineage(const Source *source, const char *id, unsigned most, GError **error);

/* The revision `name` and the few before it, which stand in for it if it does not build. */
GStrv source_recent(const Source *source, const char *name, GError **error);

/* A patch of what has changed since a revision, or over a range. Fails if nothing has. */
char *source_diff(const Source *source, const char *name, GError **error);

bool source_has_file(const Source *source, const char *id, const char *path);
bool source_is_ancestor(const Source *source, const char *older, const char *newer);

/* Writes a revision's files into the new folder `tree`. */
bool source_export(const Source *source, const char *id, const char *tree, GError **error);

/* The ids that one of the Vcs's lines prints in `folder`. */
GStrv source_ids(const char *script, const char *folder, const char *first, const char *second,
                 GError **error);
