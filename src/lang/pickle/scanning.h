/* What a scanner owes: to list every global that pickle.load asks for, in any pickle of the payload
 * and even before an error, or else to flag the payload. It need not validate. */
#pragma once

#include "lang/pickle/cause.h"

Dispute scanning_judge(const Readings *readings, const Reading *scanner, const GString *payload);

/* As cause_name, for a DISPUTE_SCAN. */
Cause scanning_name(const Dispute *dispute, const GString *payload, bool reduced, GString *name);
