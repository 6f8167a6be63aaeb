/* JUnit XML, in the dialect that Jenkins, GitLab and GitHub's reporters all read. */
#include "base/text.h"
#include "report/markup.h"
#include "report/report.h"
#include "report/writeup.h"

typedef struct {
    GString *xml;
    unsigned failures, skipped;
} Suite;

static void add_test(Suite *suite, const Finding *finding, const IgnoreList *ignored) {
    g_autofree char *file = g_strdup_printf("findings/%s/case%s", finding->id, finding->extension);
    g_autoptr(Writeup) writeup = writeup_new(finding, file);
    g_autofree char *kind = text_printable(finding->kind, -1);
    g_autofree char *id = text_printable(finding->id, -1);
    markup_append(suite->xml, "    <testcase classname=\"quarrel.%s\" name=\"%s %s\">\n", kind, id,
                  writeup->title);
    if (ignore_matches(ignored, finding)) {
        markup_append(suite->xml, "      <skipped message=\"ignored\"/>\n");
        suite->skipped++;
    } else if (!json_object_get(finding->marks, "fixed")) {
        g_autofree char *text = writeup_text(writeup);
        markup_append(suite->xml, "      <failure type=\"%s\" message=\"%s\">%s</failure>\n", kind,
                      writeup->title, text);
        suite->failures++;
    }
    markup_append(suite->xml, "    </testcase>\n");
}

GString *report_junit(Store *store, const IgnoreList *ignored, GError **error) {
    g_autoptr(json_t) stats = store_stats(store, error);
    g_autoptr(GPtrArray) findings = stats ? store_headlines(store, error) : NULL;
    if (!findings) return NULL;
    g_autoptr(GString) tests = g_string_new("");
    Suite suite = {tests};
    for (guint i = 0; i < findings->len; i++) {
        const Finding *headline = findings->pdata[i];
        g_autoptr(Finding) finding = store_finding(store, headline->id, error);
        if (!finding) return NULL;
        add_test(&suite, finding, ignored);
    }

    /* Some CI servers take a suite with no tests for a failure, so the campaign is one. */
    double seconds = json_number_value(json_object_get(stats, "seconds"));
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    markup_append(xml,
                  "  <testsuite name=\"quarrel\" tests=\"%u\" failures=\"%u\" errors=\"0\" "
                  "skipped=\"%u\" time=\"%.0f\">\n"
                  "    <testcase classname=\"quarrel\" name=\"campaign\" time=\"%.0f\">\n"
                  "      <system-out>%lld cases</system-out>\n    </testcase>\n",
                  findings->len + 1, suite.failures, suite.skipped, seconds, seconds,
                  json_integer_value(json_object_get(stats, "cases")));
    g_string_append(xml, tests->str);
    return g_string_append(xml, "  </testsuite>\n</testsuites>\n");
}
