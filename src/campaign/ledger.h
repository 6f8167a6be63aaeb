/* What a campaign knows of its findings, shared by all workers.
 *
 * A symptom is a coarse key; a cause is a finding. One symptom may have several causes, and only
 * reduction tells which one a case has. Reducing every case would eat the budget, so each symptom
 * keeps one suspect waiting, and those that have been yielding new causes are examined first. The
 * other cases are counted toward the cause that they resemble. */
#pragma once

#include "campaign/suspect.h"
#include "choice/steering.h"
#include "store/ignore.h"

typedef struct Ledger Ledger;

/* `ignored` may be NULL. */
Ledger *ledger_new(const IgnoreList *ignored);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* A finding of an earlier run. */
void ledger_recall(Ledger *ledger, const Finding *finding);

typedef struct {
    bool wanted;           /* it would make a better suspect than the one waiting */
    Fingerprint resembles; /* of a known cause; zero if none */
} Notice;

/* Counts a case with a verdict against it. */
Notice ledger_note(Ledger *ledger, const Case *test, const Tree *tree, const Verdict *verdict);

/* Takes the suspect. */
void ledger_offer(Ledger *ledger, Suspect *suspect);

typedef enum {
    URGENCY_ANY,
    URGENCY_NEW, /* a symptom that has never been examined */
    URGENCY_NEW_CRASH,
} Urgency;

/* The most promising suspect that is at least this urgent, or NULL. */
Suspect *ledger_take(Ledger *ledger, Urgency least);

/* The same among the suspects that need proof, which ledger_take leaves. */
Suspect *ledger_take_unproven(Ledger *ledger, Urgency least);

/* Whether a suspect's shrunk tree is plainly a known cause, which makes further work needless. */
bool ledger_dismiss(Ledger *ledger, const Suspect *suspect, const Tree *shrunk);

/* Whether a finding is new, or better than the one known, and so needs confirming. */
bool ledger_lacks(Ledger *ledger, const Finding *finding);

/* Closes an examination, taking its finding (NULL if it came to nothing). True for a new cause. */
bool ledger_close(Ledger *ledger, const Suspect *suspect, Finding *finding,
                  Fingerprint fingerprint);

typedef struct {
    Finding *finding;
    char *id;
    gint64 count;
} LedgerEntry;

/* The findings to store since the last call, each with the id of any that it replaces. */
GArray *ledger_take_findings(Ledger *ledger);

/* The ids met again since the last call, with their counts. */
GArray *ledger_take_counts(Ledger *ledger);

/* The causes met in this run. */
void ledger_count(Ledger *ledger, unsigned *findings, unsigned *ignored);
