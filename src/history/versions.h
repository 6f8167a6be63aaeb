/* The installed version at which a finding came or went. */
#pragma once

#include "history/retest.h"
#include "store/store.h"

/* `programs` go from old to new. They need no building, so every one is tried. Returns the marks
 * "introduced" and, if the newest lacks it, "fixed", which it also sets unless `store` is NULL. */
json_t *versions_compare(const Retest *retest, char *const *programs, Store *store,
                         void (*note)(const char *format, ...) G_GNUC_PRINTF(1, 2), GError **error);
