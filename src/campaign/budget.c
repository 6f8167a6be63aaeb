#include "campaign/budget.h"

static const double slow_case = 0.01;   /* seconds */
static const double half_life = 600;    /* seconds, of what was found and spent */
static const double novel_case = 0.003; /* findings */
static const double comparing_least = 0.12, comparing_most = 0.9, examining_most = 0.1;
static const double identifying_most = 0.2;
static const double cutoff_ratio = 4, cutoff_least = 0.2; /* times the mean; seconds */

static double fuzzing(const Budget *budget) {
    return budget->seconds[false] + budget->seconds[true];
}

static void forget_half(Budget *budget) {
    for (int compared = 0; compared < 2; compared++) {
        budget->cases[compared] /= 2;
        budget->seconds[compared] /= 2;
        budget->yields[compared] /= 2;
    }
    budget->examining /= 2;
    budget->identifying /= 2;
}

void budget_count_case(Budget *budget, const Case *test, const Verdict *verdict, bool is_novel) {
    budget->cases[test->comparable]++;
    budget->seconds[test->comparable] += (double)verdict->cpu_time / G_USEC_PER_SEC;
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
    return fuzzing(budget) * G_USEC_PER_SEC / MAX(budget->cases[false] + budget->cases[true], 1);
}

bool budget_is_slow(const Budget *budget) {
    return budget_mean_time(budget) > slow_case * G_USEC_PER_SEC;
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
    double mean = budget->seconds[false] / MAX(budget->cases[false], 1);
    if (mean <= slow_case) return 0;
    return (gint64)(MAX(cutoff_ratio * mean, cutoff_least) * G_USEC_PER_SEC);
}
