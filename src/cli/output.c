#include <errno.h>
#include <stdio.h>

#include "base/stop.h"
#include "base/text.h"
#include "cli/cli.h"

G_GNUC_PRINTF(2, 0) static void print_safely(FILE *stream, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *printable = text_printable(text, -1);
    if (fputs(printable, stream) == EOF && errno == EPIPE) stop_for_good(); /* as in `| head` */
}

void cli_print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_safely(stdout, format, arguments);
    va_end(arguments);
}

void cli_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_safely(stderr, format, arguments);
    va_end(arguments);
}

void cli_print_json(const json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    puts(text);
}

void cli_warn_of(const Panel *panel) {
    for (guint i = 0; i < panel->warnings->len; i++)
        cli_note("warning: %s\n", (char *)panel->warnings->pdata[i]);
}
