/* Finds out by experiment what a reduced case is an example of. */
#pragma once

#include "triage/oracle.h"

static inline bool generalize_applies(const Finding *finding, const Syntax *syntax) {
    return finding->needs_parts && syntax->list_parts;
}

/* The normal form of the oracle's reduced case: whatever can be something plainer is so, and the
 * wrong value is shown where it arises. */
GString *generalize_case(Oracle *oracle);

/* Completes a finding's key, and its evidence, with what this text is made of. */
void generalize_finding(Finding *finding, const Syntax *syntax, const GString *text);

/* Tries the flags that switch off one part of the engine each, and notes those that cure it. */
void generalize_find_remedies(Oracle *oracle, Trial *trial, Finding *finding);

/* Whether the oracle's case has all these parts, and stops failing without any one of them. */
bool generalize_needs_parts(Oracle *oracle, char *const *parts);

/* The text with one of its parts taken out. */
GString *generalize_without(const Syntax *syntax, const GString *text, const char *part);
