/* What is known of why readers differ, and the key and the title that are made from that. */
#pragma once

#include "lang/pickle/anomaly.h"
#include "lang/pickle/experiment.h"

typedef enum {
    RANK_DIFFERENT_RESULT = 10, /* values or globals */
    RANK_LOADERS = 20,
    RANK_MEMORY = 25,
    RANK_OTHER_READERS = 30,
} Rank;

typedef enum {
    MEMO_SAME,
    MEMO_KEYS,  /* the memos hold different keys */
    MEMO_FETCH, /* and for that a GET gives different results */
} MemoDifference;

typedef struct {
    Discrepancy discrepancy;
    const GString *payload;
    Site site; /* where the readers part */
    Anomaly anomaly;
    MemoDifference memo;
    const char *types[2]; /* what each of them builds where the other does not; may be NULL */

    /* Only experiments tell these, and each may be NULL. */
    char *opcodes;       /* all at which the anomaly has this effect: "INT, LONG" */
    char *classes;       /* the stand-ins that it takes: "ListSubclass" */
    Experiment *parting; /* the payload up to the site, which the members above then describe */
} Cause;

void cause_clear(Cause *cause);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cause, cause_clear)

/* From the readings alone, which is quick enough for every case. */
Cause cause_guess(const Discrepancy *discrepancy, const GString *payload);

/* The same, given where the readers part. */
Cause cause_at(const Discrepancy *discrepancy, const GString *payload, Site site);

/* isolate.c: by experiment. */
Cause cause_isolate(const ReaderPair *pair);

/* A loader rejects for what no disassembler can know, such as an operand's type. */
bool cause_is_by_design(const Cause *cause);

Rank cause_rank(const Cause *cause);

/* cause_text.c. A key is "pickle acceptance pickle.py _pickle at=FLOAT given=space", and its title
 * "FLOAT: pickle.py accepts a space around the number, _pickle rejects it". */
void cause_append_key(const Cause *cause, GString *key);
void cause_append_title(const Cause *cause, GString *title);
