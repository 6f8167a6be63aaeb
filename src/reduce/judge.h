/* Puts candidates to the test: never twice, never a short one that cannot parse, several at once.
 */
#pragma once

#include "reduce/reduce.h"

typedef struct Judge Judge;

Judge *judge_new(const Reducer *reducer);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

/* Takes `text` as interesting, and says whether it parses. If so, short candidates must too. */
bool judge_admit(Judge *judge, const GString *text);

/* Keeps the reduction from coming back to a text that it has left behind. */
void judge_retire(Judge *judge, const GString *text);

/* Gives the candidate a lane, unless its fate is known without a run. INTEREST_YES means that it
 * is known to be interesting. */
Interest judge_offer(Judge *judge, const GString *candidate);

unsigned judge_waiting(const Judge *judge);
bool judge_is_full(const Judge *judge);

/* Tests those that have a lane, so that their fate is known. False once the test has given up. */
bool judge_run(Judge *judge);
