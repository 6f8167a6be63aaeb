#include "campaign/budget.h"

static const double slow_case = 0.01;   /* seconds */
static const double half_life = 600;    /* seconds, of what was found and spent */
static const double novel_case = 0.003; /* findings */
static const double comparing_least = 0.12, comparing_most = 0.9, examining_most = 0.1;
static const double identifying_most = 0.2;
static const double hanging_most = 0.1;
static const double cutoff_ratio = 4;                       /* times the mean */
static const double cutoff_least = 0.2, cutoff_fast = 0.03; /* seconds */

static double fuzzing(const Budget *budget) {
    return budget->seconds[false] + budget->seconds[true];
}

static double all_cases(const Budget *budget) {
    return budget->cases[false] + budget->cases[true];
}

static void forget_half(Budget *budget) {
    for (int compared = 0; compared < 2; compared++) {
        budget->cases[compared] /= 2;
        budget->seconds[compared] /= 2;
        budget->yields[compared] /= 2;
    }
    budget->examining /= 2;
    budget->identifying /= 2;
    budget->hanging /= 2;
}

void budget_count_case(Budget *budget, const Case *test, const Verdict *verdict, bool is_novel) {
    double seconds = (double)verdict->cpu_time / G_USEC_PER_SEC;
    budget->cases[test->comparable]++;
    budget->seconds[test->comparable] += seconds;
    if (verdict->kind == VERDICT_HANG && !test->comparable) budget->hanging += seconds;
    budget->yields[test->comparable] += is_novel * novel_case;
    if (fuzzing(budget) > 2 * half_life) forget_half(budget);
}

void budget_count_examination(Budget *budget, const Case *test, gint64 cpu_time, bool is_new) {
    budget->yields[test->comparable] += is_new;
    if (!is_new) budget->examining += (double)cpu_time / G_USEC_PER_SEC;
}

void budget_count_identity(Budget *budget, gint64 microseconds) {
    budget->identifying += (double)microseconds / G_USEC_PER_SEC;
}

double budget_mean_time(const Budget *budget) {
    return fuzzing(budget) * G_USEC_PER_SEC / MAX(all_cases(budget), 1);
}

bool budget_is_slow(const Budget *budget) {
    return fuzzing(budget) - budget->hanging > slow_case * all_cases(budget);
}

bool budget_allows_comparing(const Budget *budget) {
    if (!budget->cases[false] || budget->seconds[true] <= slow_case * budget->cases[true])
        return true;
    double earned = (budget->yields[true] + 1) / (budget->yields[true] + budget->yields[false] + 2);
    return budget->seconds[true] < CLAMP(earned, comparing_least, comparing_most) * fuzzing(budget);
}

bool budget_allows_reexamining(const Budget *budget) {
    if (budget->identifying > identifying_most * fuzzing(budget)) return false;
    return !budget_is_slow(budget) || budget->examining < examining_most * fuzzing(budget);
}

gint64 budget_cutoff(const Budget *budget) {
    double cases = MAX(budget->cases[false], 1), mean = budget->seconds[false] / cases;
    if (mean - budget->hanging / cases > slow_case)
        return (gint64)(MAX(cutoff_ratio * mean, cutoff_least) * G_USEC_PER_SEC);
    return budget->hanging > hanging_most * fuzzing(budget) ? (gint64)(cutoff_fast * G_USEC_PER_SEC)
                                                            : 0;
}
