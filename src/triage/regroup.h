/* Gathers the evidence on stored cases anew, and files each where that puts it. */
#pragma once

#include "lang/language.h"
#include "store/store.h"

/* Does so for the cases of one finding, and gives the ids that they have now, the best case's
 * first. A case that the panel no longer shows stays as it is. Once a finding has no case left, its
 * id is an alias of the first. */
GStrv regroup_finding(const Panel *panel, Store *store, const char *id, GError **error);
