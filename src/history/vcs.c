#include "history/vcs.h"

/* git bisect exits with 2 when only skipped commits are left, which is an answer. */
#define OR_ONLY_SKIPPED " || test $? = 2"

const Vcs vcs_git = {
    .marker = ".git",
    .tip = "HEAD",
    .mirror = "git clone --quiet --mirror -- \"$1\" \"$2\"",
    .pull = "git fetch --quiet --prune",
    .describe = "id=$(git rev-parse --verify --end-of-options \"$1^{commit}\"); "
                "git log -1 --no-show-signature --format='%H%n%an%n%s' $id --",
    .has_file = "git cat-file -e \"$1:$2\"",
    .is_ancestor = "git merge-base --is-ancestor $1 $2",
    .lineage = "git rev-list --first-parent --max-count=$2 $1 --",
    .range = "git rev-list --no-walk --end-of-options \"$1\" --",
    .diff = "git diff --no-color --no-ext-diff --no-textconv --no-relative --unified=0 "
            "--src-prefix=a/ --dst-prefix=b/ --end-of-options \"$1\" --",
    /* Not git archive, which leaves out what .gitattributes says. */
    .export = "git clone --quiet --shared --no-checkout . \"$2\"; "
              "git -C \"$2\" checkout --quiet --detach $1",

    .share = "git clone --quiet --shared --bare . \"$1\"",
    .start = "git bisect start --no-checkout $2 $1 --",
    .mark = "git bisect $1 $2" OR_ONLY_SKIPPED,
    .skip = "sed 's|.*|update refs/bisect/skip-& &|' \"$1\" | git update-ref --stdin; "
            "git bisect next" OR_ONLY_SKIPPED,
    .next = "git rev-parse BISECT_HEAD",
    .suspects = "git rev-list refs/bisect/bad --not --glob='refs/bisect/good-*' --",
};

#define HG_IDS "hg log --template '{node}\\n' --rev "
#define HG_BISECT "hg bisect --noupdate "

const Vcs vcs_mercurial = {
    .marker = ".hg",
    .tip = ".",
    .mirror = "hg clone --quiet --noupdate -- \"$1\" \"$2\"",
    .pull = "hg pull --quiet",
    /* A repository without a work tree stands at the null revision. */
    .describe = "name=$1; test \"$1\" != . || name='first(. - null + present(default))'; "
                "hg log --template '{node}\\n{author|person}\\n{desc|firstline}' "
                "--rev \"last($name)\"",
    .has_file = "hg files --rev $1 \"path:$2\"",
    .is_ancestor = HG_IDS "\"$1 and ::$2\" | grep -q .",
    .lineage = HG_IDS "\"limit(reverse(_firstancestors($1)), $2)\"",
    .range = HG_IDS "\"$1\"",
    .diff = "hg diff --git --unified 0 --rev \"$1\"",
    .export = "hg archive --type files --rev $1 \"$(printf %s \"$2\" | sed 's/%/%%/g')\"",

    .share = "hg --config extensions.share= share --quiet --noupdate . \"$1\"",
    /* Left to itself, Mercurial stops at the merge of a branch that forked before the old end. */
    .start = HG_BISECT "--good \"$1 + (parents(only($2, $1)) and ::$1)\"; " HG_BISECT "--bad $2",
    .mark = HG_BISECT "--$1 $2",
    .skip = "xargs -n 2000 <\"$1\" | tr ' ' + | xargs -n 1 " HG_BISECT "--skip",
    .next = HG_IDS "'first(bisect(current) + bisect(bad))'",
    .suspects = HG_IDS "'reverse(only(min(bisect(bad)), bisect(good)))'",
};
