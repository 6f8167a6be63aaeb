/* What a scanner owes: to list every global that pickle.load asks for, in any pickle of the payload
 * and even before an error, or else to flag the payload. It need not validate. */
#pragma once

#include "lang/pickle/cause.h"

Discrepancy scanning_judge(const Readings *readings, const Reading *scanner,
                           const GString *payload);

/* The verdict's key, for a DISCREPANCY_SCAN. */
void scanning_append_symptom(const Discrepancy *scan, const GString *payload, GString *symptom);

/* The same for its finding. Returns the opcode that asks for the global, and `rank` gets the rank.
 */
Site scanning_identify(const Discrepancy *scan, const GString *payload, GString *key,
                       GString *title, int *rank);
