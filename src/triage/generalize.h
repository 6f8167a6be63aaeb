/* Finds out by experiment what a reduced case is an example of. */
#pragma once

#include "triage/oracle.h"

static inline bool generalize_applies(const Finding *finding, const Syntax *syntax) {
    return finding->needs_parts && syntax->list_parts;
}

/* A case in which whatever can be something plainer is so, and the wrong value is shown where it
 * arises. */
typedef struct {
    GString *text;
    Verdict verdict;
} NormalForm;

/* Of the oracle's case, which has been reduced. */
NormalForm *generalize_case(Oracle *oracle);
void normal_form_free(NormalForm *normal);

/* An edit may have led to something that is allowed to differ, which only fresh processes and their
 * controls can tell. If so, the reduced case has to serve as it is. */
void generalize_verify(Oracle *oracle, NormalForm *normal);

/* Completes a finding's key, and its evidence, with what this text is made of. */
void generalize_finding(Finding *finding, const Syntax *syntax, const GString *text);

/* Tries the flags that switch off one part of the engine each, and notes those that cure it. */
void generalize_find_remedies(Oracle *oracle, Finding *finding);

/* Whether the oracle's case has all these parts, and stops failing without any one of them. */
bool generalize_needs_parts(Oracle *oracle, char *const *parts);

/* The text with one of its parts taken out. */
GString *generalize_without(const Syntax *syntax, const GString *text, const char *part);
