/* Fills in a finding: its name, each reader's outcome and state, and how to see it for oneself. */
#include "lang/pickle/listing.h"
#include "lang/pickle/state.h"
#include "lang/pickle/value.h"

enum { PAYLOAD_SHOWN = 60, BRIEF_MAX = 120, FIELD_SHOWN = 2000 };

static void append_value(GString *text, Slice value, size_t most) {
    size_t start = text->len;
    value_print(value, text);
    if (text->len > start + most) g_string_append(g_string_truncate(text, start + most), "...");
}

/* "returns 1", "ValueError: ..." */
static void append_result(GString *text, const Reading *reading, size_t most) {
    const Slice *fields = reading->fields;
    if (!reading_counts(reading)) {
        message_print(fields[FIELD_UNSUPPORTED], g_string_append(text, "unsupported: "));
    } else if (fields[FIELD_FLAGGED].text) {
        message_print(fields[FIELD_FLAGGED], g_string_append(text, "flags it: "));
    } else if (!reading_accepts(reading)) {
        message_print(fields[FIELD_ERROR], text);
        if (!fields[FIELD_REFUSED].text && g_str_has_suffix(text->str, ": "))
            g_string_truncate(text, text->len - 2);
        if (fields[FIELD_REFUSED].text)
            g_string_append_printf(text, "asked for %.*s bytes",
                                   SLICE_FORMAT(fields[FIELD_REFUSED]));
    } else {
        g_string_append(text, fields[FIELD_VALUE].text ? "returns " : "accepts");
        append_value(text, fields[FIELD_VALUE], most);
    }
}

static void append_fields(GString *text, const Reading *reading, const char *separator, Field first,
                          size_t most) {
    for (Field field = first; field <= FIELD_PERSISTENT; field++) {
        if (!reading->fields[field].text) continue;
        g_string_append_printf(text, "%s%s: ", separator, field_name(field));
        append_value(text, reading->fields[field], most);
    }
}

static char *reader_name(const Results *results, const Reading *reading) {
    bool several = results->count > 1 && results->implementations[1]->role != DRIVER_ADAPTER &&
                   !reading_is_adapted(reading);
    return g_strdup_printf("%.*s%s%s", SLICE_FORMAT(reading->name), several ? " of " : "",
                           several ? reading->implementation->name : "");
}

/* The C loader's other input paths are left out where they only repeat it. */
static void drop_echoes(const Readings *readings, const Dispute *dispute, Readings *shown) {
    shown->count = 0;
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
        bool path = slice_starts(r->name, "_pickle") && r->name.size > strlen("_pickle");
        bool echo = path && r != dispute->first && r != dispute->second &&
                    (!reading_counts(r) ||
                     (slice_equal(r->fields[FIELD_VALUE], r[-1].fields[FIELD_VALUE]) &&
                      slice_equal(r->fields[FIELD_ERROR], r[-1].fields[FIELD_ERROR])));
        if (!echo) shown->all[shown->count++] = *r;
    }
}

static void add_reading(const char *name, const char *line, const Reading *reading, bool with_state,
                        json_t *outcomes, json_t *summary) {
    g_autoptr(GString) brief = g_string_new(""), full = g_string_new("");
    g_string_printf(brief, "%-12s ", name);
    append_result(brief, reading, BRIEF_MAX);
    append_result(full, reading, FIELD_SHOWN);
    if (*line) g_string_append_printf(brief, " (%s)", line);
    if (*line) g_string_append_printf(full, " (%s)", line);
    append_fields(brief, reading, "; ", with_state ? FIELD_MEMO : FIELD_GLOBALS, BRIEF_MAX);
    append_fields(full, reading, "\n", FIELD_MEMO, FIELD_SHOWN);
    json_array_append_new(summary, json_of_text(brief->str, -1));
    const char *end = !reading_counts(reading)   ? "unsupported"
                      : reading_accepts(reading) ? "clean"
                                                 : "threw";
    json_array_append_new(outcomes, json_pack("{so ss? ss so}", "name", json_of_text(name, -1),
                                              "version", reading->implementation->version, "end",
                                              end, "output", json_of_text(full->str, -1)));
}

static void add_settings(const Case *test, json_t *details) {
    const char *encoding = test->settings.encoding;
    const char *buffers = test->settings.buffers;
    json_t *list = buffers ? json_array() : json_null();
    g_auto(GStrv) each = g_strsplit(buffers ? buffers : "", ",", 0);
    for (GStrv hex = each; hex[0] && hex[1]; hex++)
        json_array_append_new(list, json_of_text(*hex, -1));
    json_object_set_new(details, "encoding", json_of_text(encoding ? encoding : "ASCII", -1));
    json_object_set_new(details, "buffers", list);
}

static void append_payload(GString *text, const Case *test, size_t most) {
    g_string_append_printf(text, "%-12s ", "payload");
    listing_bytes(test->text->str, test->text->len, most, text);
    g_autofree char *words = case_settings_to_words(&test->settings);
    if (*words) g_string_append_printf(text, " with %s", words);
}

static void add_section(json_t *details, const char *heading, const char *syntax, char *text) {
    if (!json_object_get(details, "sections"))
        json_object_set_new(details, "sections", json_array());
    json_array_append_new(json_object_get(details, "sections"),
                          json_pack("{ss ss so}", "heading", heading, "syntax", syntax, "text",
                                    json_of_text(text, -1)));
    g_free(text);
}

static void add_upstream(GKeyFile *upstream, const char *title, json_t *details) {
    g_auto(GStrv) addresses = g_key_file_get_groups(upstream, NULL);
    for (GStrv address = addresses; *address; address++) {
        g_autofree char *pattern = g_key_file_get_value(upstream, *address, "titles", NULL);
        if (g_regex_match_simple(pattern, title, G_REGEX_ANCHORED, 0))
            json_object_set_new(details, "upstream", json_string(*address));
    }
}

static void rename_finding(Finding *finding, const char *name) {
    g_free(finding->key);
    g_free(finding->title);
    finding->key = g_strdup(name);
    g_autoptr(GString) title = g_string_new("");
    message_print((Slice){name, strlen(name)}, title);
    finding->title = g_utf8_make_valid(title->str, -1);
}

static void describe_dispute(const State *state, const Results *results, const Readings *readings,
                             const Dispute *dispute, json_t *summary, Finding *finding) {
    const Case *test = results->test;
    g_autoptr(GString) name = g_string_new("");
    Cause cause = cause_name(dispute, test->text, true, name);
    rename_finding(finding, name->str);
    finding->rank = cause.rank;
    g_autofree Readings *shown = g_new(Readings, 1);
    drop_echoes(readings, dispute, shown);
    json_t *outcomes = json_array();
    for (const Reading *r = shown->all; r < shown->all + shown->count; r++) {
        g_autofree char *reader = reader_name(results, r), *line = sources_line(state->sources, r);
        add_reading(reader, line, r, dispute_is_over_state(dispute), outcomes, summary);
    }
    json_object_set_new(finding->details, "outcomes", outcomes);
    add_section(finding->details, "Disassembly", "text",
                listing_side_by_side(test->text, shown, &cause.site));
    add_section(finding->details, "Reproducer", "python",
                listing_reproducer(test, readings, dispute));
    add_upstream(state->upstream, finding->title, finding->details);
}

static bool all_finished(const Results *results) {
    for (size_t side = 0; side < results->count; side++)
        if (results->outcomes[side].end != END_CLEAN && results->outcomes[side].end != END_SKIPPED)
            return false;
    return true;
}

void pickle_describe(const Panel *panel, const Results *results, const Verdict *verdict,
                     Finding *finding) {
    g_autoptr(GString) payload = g_string_new("");
    append_payload(payload, results->test, PAYLOAD_SHOWN);
    json_t *summary = json_pack("[o]", json_of_text(payload->str, -1));
    json_object_set_new(finding->details, "summary", summary);
    add_settings(results->test, finding->details);
    Readings readings;
    readings_parse(&readings, results);
    Dispute dispute =
        dispute_find(&readings, results->test->text, panel_settings(panel)->adapters_only);
    if (verdict->kind == VERDICT_CRASH || !all_finished(results) || !dispute.kind) {
        add_section(finding->details, "Reproducer", "python",
                    listing_reproducer(results->test, &readings, NULL));
        return;
    }
    describe_dispute(panel->state, results, &readings, &dispute, summary, finding);
}

void pickle_trace(G_GNUC_UNUSED const Panel *panel, const Results *results, GString *text) {
    Readings readings;
    readings_parse(&readings, results);
    append_payload(text, results->test, G_MAXSIZE);
    for (const Reading *r = readings.all; r < readings.all + readings.count; r++) {
        g_autofree char *name = reader_name(results, r);
        g_string_append_printf(text, "\n  %-14s ", name);
        append_result(text, r, FIELD_SHOWN);
        append_fields(text, r, "; ", FIELD_MEMO, FIELD_SHOWN);
    }
    g_string_append_c(text, '\n');
}
