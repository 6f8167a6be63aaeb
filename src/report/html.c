/* The page is complete without its script, which only sorts and filters. Its policy allows that
 * one script and one style sheet, by their hashes, and no request at all. */
#include "base/asset.h"
#include "base/text.h"
#include "base/words.h"
#include "report/markup.h"
#include "report/plot.h"
#include "report/report.h"
#include "report/writeup.h"
#include "target/crash/pattern.h"

static char *policy_hash(const char *text) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static void add_head(GString *page, const char *folder, const char *script) {
    const char *style = asset_find("data/report/page.css")->text;
    g_autofree char *style_hash = policy_hash(style), *script_hash = policy_hash(script);
    g_autofree char *name = text_printable(folder, -1);
    markup_append(page,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width\">\n"
                  "<title>quarrel: %s</title>\n",
                  style_hash, script_hash, name);
    g_string_append_printf(page, "<style>%s</style>\n", style);
    markup_append(page, "<h1>quarrel <span>%s</span></h1>\n", name);
}

/* Takes `figure`. */
static void add_total(GString *page, const char *label, char *figure) {
    markup_append(page, "<div><dt>%s</dt><dd>%s</dd></div>\n", label, figure);
    g_free(figure);
}

static double stat_of(const json_t *stats, const char *name) {
    return json_number_value(json_object_get(stats, name));
}

static char *share_of_cases(const json_t *stats, const char *name) {
    return g_strdup_printf("%.0f%%", 100 * stat_of(stats, name) / MAX(1, stat_of(stats, "cases")));
}

static void add_totals(GString *page, const json_t *stats, unsigned findings) {
    g_string_append(page, "<dl class=\"totals\">\n");
    add_total(page, "findings", g_strdup_printf("%u", findings));
    add_total(page, "cases", markup_quantity(stat_of(stats, "cases")));
    add_total(page, "spent fuzzing",
              text_duration((gint64)(stat_of(stats, "seconds") * G_USEC_PER_SEC)));
    add_total(page, "ran to the end", share_of_cases(stats, "clean"));
    add_total(page, "timeouts", markup_quantity(stat_of(stats, "timeouts")));
    add_total(page, "in the corpus", markup_quantity(stat_of(stats, "corpus")));
    g_string_append(page, "</dl>\n");
}

static void add_facts(GString *page, const GArray *facts) {
    g_string_append(page, "<dl>");
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        markup_append(page, "<dt>%s</dt><dd>%s</dd>", fact->label, fact->text);
    }
    g_string_append(page, "</dl>");
}

static void add_blocks(GString *page, const Block *blocks, size_t count) {
    bool in_row = false;
    for (const Block *block = blocks; block < blocks + count; block++) {
        if (block->is_outcome != in_row)
            g_string_append(page, in_row ? "</div>" : "<div class=\"sides\">");
        in_row = block->is_outcome;
        /* A parser drops the first newline in a pre, so that one must be ours. */
        markup_append(page, "<section><h3>%s</h3><pre>\n%s</pre></section>", block->heading,
                      block->text);
    }
    if (in_row) g_string_append(page, "</div>");
}

/* The end of the case, on one line, since its helpers come first. */
static void add_preview(GString *page, const char *text) {
    enum { PREVIEW_LENGTH = 130 };
    PATTERN(spaces, "[ \\t\\n]+");
    g_autofree char *line = g_strstrip(pattern_replace(&spaces, text, " "));
    glong extra = g_utf8_strlen(line, -1) - PREVIEW_LENGTH;
    markup_append(page, "<samp>%s%s</samp>", extra > 0 ? "..." : "",
                  g_utf8_offset_to_pointer(line, MAX(extra, 0)));
}

static void add_summary(GString *page, const Finding *finding, const Writeup *writeup,
                        bool is_ignored) {
    g_autofree char *time = writeup_time(finding->first_seen), *marks = writeup_status(finding);
    g_autofree char *status = text_printable(marks, -1), *id = text_printable(finding->id, -1);
    g_autofree char *kind = text_printable(finding->kind, -1);
    markup_append(page,
                  "<details id=\"%s\" data-kind=\"%s\"><summary><code>%s</code><b>%s</b>"
                  "<span class=\"count\">%" G_GINT64_FORMAT "</span><time>%s</time><span>%s",
                  id, kind, id, kind, finding->count, time, writeup->title);
    if (*status) markup_append(page, " <i>%s</i>", status);
    if (is_ignored) g_string_append(page, " <i>ignored</i>");
    add_preview(page, g_array_index(writeup->blocks, Block, 0).text);
    g_string_append(page, "</span></summary>");
}

static void add_finding(GString *page, const Finding *finding, const IgnoreList *ignored) {
    g_autofree char *file = g_strconcat("case", finding->extension, NULL);
    g_autoptr(Writeup) writeup = writeup_new(finding, file);
    add_summary(page, finding, writeup, ignore_matches(ignored, finding));
    g_string_append(page, "<article>");
    writeup_render(writeup, &(WriteupSyntax){add_facts, add_blocks}, page);
    g_string_append(page, "</article></details>\n");
}

static void add_name(GStrv *names, const char *name) {
    if (*name && !words_contain(*names, name)) words_add(names, name);
}

static void add_versions(GStrv *names, const Finding *finding) {
    const json_t *outcomes = json_object_get(finding->details, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++)
        add_name(names, json_text_at(json_array_get(outcomes, i), "version"));
}

static void add_targets(GString *page, char *const *names) {
    g_autofree char *list = words_in_prose(names), *text = text_printable(list, -1);
    if (*names) markup_append(page, "<p id=\"targets\">Targets: %s</p>\n", text);
}

static const char controls[] =
    "<form><input id=\"search\" type=\"search\" placeholder=\"Filter by any text\" "
    "aria-label=\"Filter\"><select id=\"kind\" aria-label=\"Kind\"><option value=\"\">All kinds"
    "<option>crash<option>mismatch<option>hang<option>memory</select>"
    "<output id=\"shown\"></output></form>\n"
    "<div id=\"columns\"><button>ID</button><button>Kind</button>"
    "<button class=\"count\">Count</button><button>First seen (UTC)</button><button>Title</button>"
    "</div>\n";

GString *report_html(Store *store, const IgnoreList *ignored, GError **error) {
    g_autoptr(json_t) stats = store_stats(store, error);
    g_autoptr(json_t) history = stats ? store_history(store, error) : NULL;
    g_autoptr(GPtrArray) findings = history ? store_headlines(store, error) : NULL;
    if (!findings) return NULL;

    /* The statistics name the latest run's targets, and the findings those of any other. */
    g_auto(GStrv) targets = json_to_words(json_object_get(stats, "targets"));
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < findings->len; i++) {
        const Finding *headline = findings->pdata[i];
        g_autoptr(Finding) finding = store_finding(store, headline->id, error);
        if (!finding) return NULL;
        add_finding(list, finding, ignored);
        add_versions(&targets, finding);
    }

    const char *script = asset_find("data/report/page.js")->text;
    GString *page = g_string_new("");
    add_head(page, store_folder(store), script);
    add_targets(page, targets);
    add_totals(page, stats, findings->len);
    plot_course(page, history, findings);
    if (!findings->len) return g_string_append(page, "<p>No findings.</p>\n</html>\n");
    g_string_append(g_string_append(page, controls), "<main id=\"findings\">\n");
    g_string_append_len(page, list->str, (gssize)list->len);
    g_string_append_printf(page, "</main>\n<script>%s</script>\n</html>\n", script);
    return page;
}
