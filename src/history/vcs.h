/* A version control system is a table of shell lines (see script.h). They run in the repository
 * and only read it, but for `pull`, which is for quarrel's own mirrors, and the bisection's, which
 * run in a scratch copy. Ids come one to a line. */
#pragma once

typedef struct {
    const char *marker; /* what its repositories have at their top */
    const char *tip;    /* the name of the current revision */

    const char *mirror; /* copies the URL $1 into the folder $2 */
    const char *pull;
    const char *describe;    /* $1's id, author and subject, a line each */
    const char *has_file;    /* succeeds if revision $1 has the file $2 */
    const char *is_ancestor; /* succeeds if $1 is one of $2 */
    const char *lineage;     /* $1 and its first parents, newest first, $2 at most */
    const char *range;       /* what the revision or range $1 covers */
    const char *diff;        /* the work tree against $1, or the ends of that range */
    const char *export;      /* writes the files of revision $1 into the new folder $2 */

    const char *share;    /* makes the scratch copy $1 */
    const char *start;    /* $1 is the old end and $2 the new */
    const char *mark;     /* $2 is $1: good (like the old end), bad (like the new) or skip */
    const char *skip;     /* every id in the file $1 */
    const char *next;     /* what to try; something already marked when nothing is left */
    const char *suspects; /* those that may be the first bad one, newest first */
} Vcs;

extern const Vcs vcs_git, vcs_mercurial;
