/* HTML and XML, written so that text cannot become markup. */
#pragma once

#include <glib.h>

/* Like printf, with every argument escaped. Arguments must be printable (see text_printable). */
void markup_append(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "950", "12.5k", "3.1M". */
char *markup_quantity(double number);
