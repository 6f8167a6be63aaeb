/* A case with a verdict against it, waiting to be examined. */
#pragma once

#include "choice/tree.h"
#include "lang/case.h"
#include "store/finding.h"

/* Every field is owned. */
typedef struct {
    Case test;
    Verdict verdict;
    Tree tree;                  /* empty if the case is from the store */
    GPtrArray *implementations; /* that it ran on */
    bool familiar;              /* it looks like a known cause */
    bool is_incidental;         /* it was met while another was examined */
    bool is_flaky;              /* it is known to show only now and then */
    bool is_sample;             /* its key tells its cause, so it is kept as it is */

    /* For a crash: what the process had run, ending with this case, and the finding as it stood. */
    GPtrArray *history;
    Finding *as_found;

    Finding *unfinished; /* the stored finding whose reduction this takes up again */
} Failure;

Failure *failure_new(const Case *test, const Verdict *verdict, GPtrArray *implementations);

/* Takes the finding. */
Failure *failure_of_unfinished(Finding *finding, GPtrArray *implementations);
void failure_free(Failure *failure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Failure, failure_free)
