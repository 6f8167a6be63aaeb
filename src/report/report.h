/* Views of a whole store, each one file. */
#pragma once

#include "store/ignore.h"
#include "store/store.h"

/* A self-contained HTML page. */
GString *report_html(Store *store, const IgnoreList *ignored, GError **error);

/* JUnit XML: a failed test for each finding, skipped if it is ignored, and passed if fixed. */
GString *report_junit(Store *store, const IgnoreList *ignored, GError **error);
