/* `quarrel reduce`: the job that both of its kinds of test work on. */
#pragma once

#include "cli/cli.h"
#include "reduce/reduce.h"

typedef struct {
    const Options *options;
    const char *input, *output;
    const Language *language; /* NULL for a file of no known language */
    gint64 deadline;          /* 0 for none */

    GString *original, *best;
    _Atomic guint64 runs;
    gint64 started, shown;
    bool finished;
    GError *error; /* from writing the output */
} Job;

typedef Interest (*JobTest)(void *context, unsigned lane, const GString *candidate);

/* Reduces the original into `best`, showing progress and keeping the output file up to date. */
void job_reduce(Job *job, unsigned lanes, JobTest test, void *context);

/* False, passing the error on, if the output could not be written. */
bool job_succeeded(Job *job, GError **error);

/* Lithium's conditions. All that are set must hold; with none, the command must exit with 0. */
typedef struct {
    gboolean crashes, hangs;
    char *text, *pattern;
    char *flags[2];
    int repeats;
} Conditions;

/* The test is the command after "--". */
bool reduce_by_command(Job *job, const Conditions *conditions, GError **error);

/* The test is the file's finding on the -t targets. */
bool reduce_by_finding(Job *job, GError **error);
