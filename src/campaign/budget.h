/* How a worker divides its CPU time on a slow target. There a compared case may cost twenty that
 * are only run, and one examination thousands. On a fast target little is held back. */
#pragma once

#include "lang/case.h"

/* Zeroed, it is ready for use. The arrays are indexed by whether cases are compared. */
typedef struct {
    double cases[2], seconds[2];
    double yields[2];              /* in findings, with new coverage counting for a little */
    double examining, identifying; /* seconds */
    double hanging;                /* the same, in cases that were not compared */
} Budget;

void budget_count_case(Budget *budget, const Case *test, const Verdict *verdict, bool is_novel);
void budget_count_examination(Budget *budget, const Case *test, gint64 cpu_time, bool is_new);

/* Whatever the target, telling cases apart gets only a share of the time. */
void budget_count_identity(Budget *budget, gint64 microseconds);

/* Of a case, in microseconds; 0 until one is counted. */
double budget_mean_time(const Budget *budget);

/* Cases that hang do not make a target slow. */
bool budget_is_slow(const Budget *budget);

/* Compared cases get time in proportion to what they have found. */
bool budget_allows_comparing(const Budget *budget);

/* Whether a failure that probably has a known cause may be examined. */
bool budget_allows_reexamining(const Budget *budget);

/* The microseconds after which a case that is not compared is cut short; 0 for never. On a debug
 * build, or among mutated tests, the slowest few would take a third of the time and more, and find
 * next to nothing. */
gint64 budget_cutoff(const Budget *budget);
