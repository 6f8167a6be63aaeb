/* The time axis leaves out the pauses between runs, and runs that overlap, as shards do, add up. */
#include "report/plot.h"

#include <math.h>

#include "base/text.h"
#include "report/markup.h"

enum { BINS = 100, LEFT = 44, TOP = 8, WIDTH = 300, HEIGHT = 110 };
enum { POINT_TIME, POINT_CASES, POINT_FEATURES };

typedef struct {
    double start, end; /* Unix time */
    double earlier;    /* the seconds in all the spans before it */
} Interval;

typedef struct {
    GArray *busy; /* Interval: when some run was going, in order and apart */
    double seconds;
    double rate[BINS], features[BINS], findings[BINS];
} Course;

static double field(const json_t *run, size_t point, size_t name) {
    return json_number_value(json_array_get(json_array_get(run, point), name));
}

static void add_span(GArray *busy, const json_t *run) {
    Interval span = {field(run, 0, POINT_TIME), field(run, json_array_size(run) - 1, POINT_TIME)};
    Interval *last = busy->len ? &g_array_index(busy, Interval, busy->len - 1) : NULL;
    if (last && span.start <= last->end) {
        last->end = fmax(last->end, span.end);
        return;
    }
    if (last) span.earlier = last->earlier + fmax(0, last->end - last->start);
    g_array_append_val(busy, span);
}

static double busy_until(const GArray *busy, double time) {
    if (!busy->len) return 0;
    guint low = 0;
    for (guint high = busy->len; high - low > 1;) {
        guint middle = (low + high) / 2;
        if (g_array_index(busy, Interval, middle).start <= time)
            low = middle;
        else
            high = middle;
    }
    const Interval *span = &g_array_index(busy, Interval, low);
    return span->earlier + fmax(0, fmin(time, span->end) - span->start);
}

/* From 0 to BINS. */
static double place_of(const Course *course, double time) {
    return busy_until(course->busy, time) / course->seconds * BINS;
}

static int bin_at(double place) {
    return (int)fmin(place, BINS - 1);
}

static void add_run(Course *course, const json_t *run) {
    double from = place_of(course, field(run, 0, POINT_TIME));
    for (size_t i = 1; i < json_array_size(run); i++) {
        double to = place_of(course, field(run, i, POINT_TIME));
        double cases = field(run, i, POINT_CASES) - field(run, i - 1, POINT_CASES);
        for (int bin = bin_at(from); to > from && bin <= bin_at(to); bin++) {
            double share = (fmin(to, bin + 1) - fmax(from, bin)) / (to - from);
            course->rate[bin] += fmax(0, cases) * share * BINS / course->seconds;
        }
        double *level = &course->features[bin_at(to)];
        *level = fmax(*level, field(run, i, POINT_FEATURES));
        from = to;
    }
}

static double highest_of(const double *values) {
    double highest = 0;
    for (int bin = 0; bin < BINS; bin++) highest = fmax(highest, values[bin]);
    return highest;
}

/* The next round number: 1, 2, 4, 6 or 8 times a power of ten, so that its half is round too. */
static double ceiling_of(const double *values) {
    double highest = fmax(2, highest_of(values));
    double step = 2 * pow(10, floor(log10(highest)));
    return highest == step / 2 ? highest : ceil(highest / step) * step;
}

static void draw_grid(GString *page, double ceiling, double seconds) {
    for (int half = 0; half <= 2; half++) {
        int y = TOP + HEIGHT - half * HEIGHT / 2, x = LEFT + half * WIDTH / 2;
        g_autofree char *value = markup_quantity(ceiling * half / 2);
        g_autofree char *time = text_duration((gint64)(seconds * half / 2 * G_USEC_PER_SEC));
        markup_append(page,
                      "<path class=\"grid\" d=\"M%d %dh%d\"/>"
                      "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>"
                      "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>",
                      LEFT, y, WIDTH, LEFT - 6, y + 4, value, x, TOP + HEIGHT + 16,
                      (const char *[]){"start", "middle", "end"}[half], time);
    }
}

static void draw(GString *page, const char *title, const double *values, double seconds) {
    if (highest_of(values) <= 0) return;
    double ceiling = ceiling_of(values);
    markup_append(page,
                  "<figure><figcaption>%s</figcaption>"
                  "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s over time\">",
                  title, LEFT + WIDTH + 4, TOP + HEIGHT + 22, title);
    draw_grid(page, ceiling, seconds);
    g_string_append(page, "<polyline points=\"");
    for (int bin = 0; bin < BINS; bin++)
        g_string_append_printf(page, "%d,%ld ", LEFT + bin * WIDTH / (BINS - 1),
                               lround(TOP + HEIGHT - values[bin] / ceiling * HEIGHT));
    g_string_append(page, "\"/></svg></figure>\n");
}

void plot_course(GString *page, const json_t *history, const GPtrArray *findings) {
    g_autoptr(GArray) busy = g_array_new(FALSE, FALSE, sizeof(Interval));
    for (size_t i = 0; i < json_array_size(history); i++)
        add_span(busy, json_array_get(history, i));
    Course course = {busy, busy_until(busy, INFINITY)};
    if (course.seconds <= 0) return;

    for (size_t i = 0; i < json_array_size(history); i++)
        add_run(&course, json_array_get(history, i));
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        course.findings[bin_at(place_of(&course, (double)finding->first_seen))]++;
    }
    for (int bin = 1; bin < BINS; bin++) {
        course.findings[bin] += course.findings[bin - 1];
        course.features[bin] = fmax(course.features[bin], course.features[bin - 1]);
    }
    g_string_append(page, "<section class=\"plots\">\n");
    draw(page, "Cases a second", course.rate, course.seconds);
    draw(page, "Coverage (features reached)", course.features, course.seconds);
    draw(page, "Findings", course.findings, course.seconds);
    g_string_append(page, "</section>\n");
}
