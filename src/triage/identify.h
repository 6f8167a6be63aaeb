/* The identity of a case that is reported as it stands: a user's file, or a stored one. */
#pragma once

#include "store/ignore.h"
#include "trial/trial.h"

/* Gives the case's finding the id that its reduced form has. */
bool identify_finding(Trial *trial, const Case *test, const Verdict *verdict, Finding *finding,
                      GError **error);

/* A verdict tells of the first difference only. So if the case's finding is accepted, this looks
 * for one that is not, in the case without each of that finding's parts. NULL if there is none. */
Finding *identify_hidden(Trial *trial, const Case *test, const Finding *accepted,
                         const IgnoreList *ignored, GError **error);
