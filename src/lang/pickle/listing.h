/* The parts of a report that are made from the payload itself. */
#pragma once

#include "lang/pickle/site.h"

/* As a Python literal, cut off after `most` bytes. */
void listing_bytes(const char *bytes, size_t size, size_t most, GString *text);

/* A disassembly, with a column for how far each reader got and an arrow at `site`. */
char *listing_side_by_side(const GString *payload, const Readings *readings, const Site *site);
