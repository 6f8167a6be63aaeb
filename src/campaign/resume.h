/* Takes up what earlier runs left in the store. */
#pragma once

#include "campaign/shared.h"

/* Tells the buckets the known causes, and queues the reductions that were cut short. */
bool resume_findings(Shared *shared, Store *store, GError **error);

/* Queues the stored trees that still give their stored text. The others are from another version of
 * the generator, or for another target, and their texts become seeds. */
bool resume_corpus(Shared *shared, Panel *panel, Store *store, GError **error);
