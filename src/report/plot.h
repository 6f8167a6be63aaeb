/* A campaign's course as three small SVG figures: rate, coverage and findings. */
#pragma once

#include "store/finding.h"

/* `history` is from store_history. Appends nothing if it spans no time. */
void plot_course(GString *page, const json_t *history, const GPtrArray *findings);
