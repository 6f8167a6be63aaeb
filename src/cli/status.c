#include "cli/status.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cli.h"

enum {
    RATE_WINDOW = 3 * G_USEC_PER_SEC,
    LINE_LEAST = 5 * G_USEC_PER_SEC,
    LINE_MOST = 300 * G_USEC_PER_SEC,

    /* Less than one case in so many, and than this share of the time, is not worth a mention. */
    TRACE_RARITY = 1000,
    TRACE_PERCENT = 2,
};

typedef struct {
    char text[32];
} Figure;

static Figure grouped(guint64 number) {
    Figure figure;
    if (number < 1000) {
        snprintf(figure.text, sizeof figure.text, "%u", (unsigned)number);
    } else {
        snprintf(figure.text, sizeof figure.text, "%.24s,%03u", grouped(number / 1000).text,
                 (unsigned)(number % 1000));
    }
    return figure;
}

static double percent(guint64 part, guint64 whole) {
    return whole ? 100.0 * part / whole : 0;
}

static double rate_of(guint64 cases, gint64 microseconds) {
    return cases * 1e6 / MAX(microseconds, 1);
}

Status status_new(const CampaignOptions *options) {
    bool on_terminal = isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (Status){options, on_terminal, .next_line = LINE_LEAST};
}

char *status_line(const Progress *progress) {
    g_autofree char *elapsed = text_duration(progress->elapsed);
    GString *line = g_string_new("");
    g_string_printf(line, "%s case%s in %s (%s a second), %.0f%% clean",
                    grouped(progress->cases).text, text_plural(progress->cases), elapsed,
                    grouped(rate_of(progress->cases, progress->elapsed)).text,
                    percent(progress->clean, progress->cases));
    if (progress->edges)
        g_string_append_printf(line, ", %s edges", grouped(progress->features).text);
    g_string_append_printf(line, ", %u finding%s", progress->findings,
                           text_plural(progress->findings));
    if (progress->ignored) g_string_append_printf(line, " and %u ignored", progress->ignored);
    return g_string_free(line, FALSE);
}

static bool is_notable(const Progress *progress, guint64 count) {
    return count && count * TRACE_RARITY >= progress->cases;
}

static void append_if_notable(GString *line, const Progress *progress, guint64 count,
                              const char *what) {
    if (is_notable(progress, count))
        g_string_append_printf(line, ", %s %s", grouped(count).text, what);
}

static void append_timeouts(GString *line, const Progress *progress) {
    guint64 count = progress->timeouts;
    double share = percent(progress->timeout_time, progress->target_time);
    if (share < TRACE_PERCENT && !is_notable(progress, count)) return;
    g_string_append_printf(line, ", %s timeout%s", grouped(count).text, text_plural(count));
    if (share >= TRACE_PERCENT) g_string_append_printf(line, " (%.0f%% of the time)", share);
}

char *status_last_line(const Progress *progress, const Language *language) {
    g_autofree char *start = status_line(progress);
    GString *line = g_string_new(start);
    guint64 dropped = progress_dropped(progress);
    append_timeouts(line, progress);
    append_if_notable(line, progress, progress->out_of_memory, "out of memory");
    append_if_notable(line, progress, dropped,
                      dropped == 1 ? "mismatch dropped" : "mismatches dropped");
    for (size_t i = 0; i < TALLIES_MAX; i++)
        if (g_strcmp0(language->tallies[i], "unsupported") == 0)
            append_if_notable(line, progress, progress->tallies[i], "unsupported");
    return g_string_free(line, FALSE);
}

/* By whichever limit comes first. */
static char *time_left(const Status *status, const Progress *progress) {
    const CampaignOptions *options = status->options;
    if (options->cases && progress->cases >= options->cases) return g_strdup("no cases left");
    gint64 left = options->duration ? options->duration - progress->elapsed : G_MAXINT64;
    if (options->cases && status->rate > 0)
        left = MIN(left, (options->cases - progress->cases) / status->rate * 1e6);
    if (!options->duration && !(options->cases && status->rate > 0))
        return g_strdup("Ctrl-C stops");
    g_autofree char *duration = text_duration(MAX(left, 0));
    return g_strconcat(duration, " left", NULL);
}

static const char *activity(const Progress *progress) {
    return progress->reducing ? "; reducing" : "";
}

static void draw(Status *status, const Progress *progress) {
    g_autofree char *elapsed = text_duration(progress->elapsed);
    g_autofree char *left = time_left(status, progress);
    g_autoptr(GString) block = g_string_new("\n");
    g_string_append_printf(block, "  time      %s, %s%s\n", elapsed, left, activity(progress));
    g_string_append_printf(block, "  cases     %s, %s a second\n", grouped(progress->cases).text,
                           grouped(status->rate).text);
    g_string_append_printf(block, "  valid     %.0f%% compiled, %.0f%% clean, %s timed out\n",
                           percent(progress->compiled, progress->cases),
                           percent(progress->clean, progress->cases),
                           grouped(progress->timeouts).text);
    if (progress->edges)
        g_string_append_printf(block, "  coverage  %s of %s edges, %s cases kept\n",
                               grouped(progress->features).text, grouped(progress->edges).text,
                               grouped(progress->corpus).text);
    g_string_append_printf(block, "  findings  %u, and %u ignored\n", progress->findings,
                           progress->ignored);
    status_erase(status);
    for (const char *at = block->str; *at; at++) status->lines_drawn += *at == '\n';
    printf("\033[?7l%s\033[?7h", block->str); /* unwrapped, so that the lines can be counted */
    fflush(stdout);
}

void status_erase(Status *status) {
    if (status->lines_drawn) printf("\r\033[%uA\033[J", status->lines_drawn);
    status->lines_drawn = 0;
}

void status_show(Status *status, const Progress *progress) {
    gint64 window = progress->elapsed - status->earlier.elapsed;
    if (window >= RATE_WINDOW || !status->earlier.elapsed)
        status->rate = rate_of(progress->cases - status->earlier.cases, window);
    if (window >= RATE_WINDOW) status->earlier = *progress;

    if (status->on_terminal) {
        draw(status, progress);
    } else if (progress->elapsed >= status->next_line) {
        status->next_line += CLAMP(progress->elapsed / 4, LINE_LEAST, LINE_MOST);
        g_autofree char *line = status_line(progress);
        g_autofree char *left = time_left(status, progress);
        cli_print("%s; %s%s\n", line, left, activity(progress));
    }
}
