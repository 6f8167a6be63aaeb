/* All that one file of a user's shows: its verdict, and every crash that any run of it met. */
#pragma once

#include "trial/trial.h"

/* The file gets up to `looks` runs in which to show something. Adds its Findings to `findings`, the
 * one that `verdict` is about first. It takes over the trial's observer. */
bool trial_review(Trial *trial, const Case *test, unsigned looks, Verdict *verdict,
                  GPtrArray *findings, GError **error);
