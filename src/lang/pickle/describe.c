/* Fills in a finding: its name, each reader's outcome and state, and how to see it for oneself. */
#include "lang/pickle/listing.h"
#include "lang/pickle/reproducer.h"
#include "lang/pickle/scanning.h"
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
static void drop_repeats(const Readings *readings, const Discrepancy *discrepancy,
                         Readings *shown) {
    shown->count = 0;
    for (const Reading *r = readings->all; r < readings->all + readings->count; r++) {
        bool path = slice_starts(r->name, "_pickle") && r->name.size > strlen("_pickle");
        bool repeats = path && r != discrepancy->first && r != discrepancy->second &&
                       (!reading_counts(r) ||
                        (slice_equal(r->fields[FIELD_VALUE], r[-1].fields[FIELD_VALUE]) &&
                         slice_equal(r->fields[FIELD_ERROR], r[-1].fields[FIELD_ERROR])));
        if (!repeats) shown->all[shown->count++] = *r;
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

static void add_upstream(GKeyFile *upstream, Finding *finding) {
    g_auto(GStrv) addresses = g_key_file_get_groups(upstream, NULL);
    for (GStrv address = addresses; *address; address++) {
        g_autofree char *pattern = g_key_file_get_value(upstream, *address, "keys", NULL);
        if (g_regex_match_simple(pattern, finding->key, G_REGEX_RAW, 0))
            json_object_set_new(finding->details, "upstream", json_string(*address));
    }
}

/* Gives the finding its key, title and rank. */
static Cause identify(const ReaderPair *pair, Finding *finding) {
    GString *key = g_string_new("");
    g_autoptr(GString) words = g_string_new(""), title = g_string_new("");
    Cause cause = {pair->discrepancy, pair->results->test->text};
    if (pair->discrepancy.kind == DISCREPANCY_SCAN) {
        cause.site =
            scanning_identify(&cause.discrepancy, cause.payload, key, words, &finding->rank);
    } else {
        cause = cause_isolate(pair);
        cause_append_key(&cause, key);
        cause_append_title(&cause, words);
        finding->rank = cause_rank(&cause);
    }
    message_print((Slice){words->str, words->len}, title);
    finding_rename(finding, g_string_free(key, FALSE), g_utf8_make_valid(title->str, -1));
    return cause;
}

/* The cause's site in the case itself, which may have frames that the cause's payload lacks. */
static Site site_in_case(const Cause *cause, const GString *payload) {
    if (cause->payload == payload || !cause->site.in.opcode) return cause->site;
    size_t frames = 0;
    EACH_INSTRUCTION(in, payload) {
        if (in.code == OP_FRAME && !in.truncated)
            frames += in.end - in.start;
        else if (in.start - frames >= cause->site.in.start)
            return (Site){in};
    }
    return (Site){0};
}

static void add_readings(const ReaderPair *pair, const Readings *readings, const Cause *cause,
                         Finding *finding) {
    const State *state = pair->panel->state;
    const GString *payload = pair->results->test->text;
    g_autofree Readings *shown = g_new(Readings, 1);
    drop_repeats(readings, &pair->discrepancy, shown);
    json_t *outcomes = json_array(), *summary = json_object_get(finding->details, "summary");
    for (const Reading *r = shown->all; r < shown->all + shown->count; r++) {
        g_autofree char *reader = reader_name(pair->results, r);
        g_autofree char *line = sources_line(state->sources, r);
        add_reading(reader, line, r, discrepancy_is_over_state(&pair->discrepancy), outcomes,
                    summary);
    }
    json_object_set_new(finding->details, "outcomes", outcomes);
    Site site = site_in_case(cause, payload);
    g_autofree char *listing = listing_side_by_side(payload, shown, &site);
    finding_add_section(finding, "Disassembly", "text", listing);
}

/* A program cannot see the C loader's stack, so a difference there shows only in the payload that
 * was cut where the readers part. */
static void add_reproducer(const ReaderPair *pair, ReproducerPlan plan, const Experiment *parting,
                           Finding *finding) {
    plan.discrepancy = &pair->discrepancy;
    if (reproducer_add(pair->panel, pair->results, &plan, finding) || !parting ||
        !parting->discrepancy.kind)
        return;
    plan.payload = parting->payload;
    plan.discrepancy = &parting->discrepancy;
    reproducer_add(pair->panel, pair->results, &plan, finding);
}

/* A hang, or a process that fills its memory: by who does so, and the opcodes that it takes. */
static void identify_runaway(const Results *results, Finding *finding) {
    GString *key = g_string_new("pickle runaway");
    for (size_t side = 0; side < results->count; side++)
        if (results->outcomes[side].end > END_CLEAN)
            reading_append_series(results->implementations[side], g_string_append_c(key, ' '));
    bool has[256] = {0};
    EACH_INSTRUCTION(in, results->test->text) has[in.code] = true;
    for (size_t code = 0; code < G_N_ELEMENTS(has); code++)
        if (has[code] && pickle_opcodes[code].name)
            g_string_append_printf(key, " %s", pickle_opcodes[code].name);
    finding_rename(finding, g_string_free(key, FALSE), NULL);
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
    const Case *test = results->test;
    ReproducerPlan plan = {test, test->text, &readings, NULL, pickle_memory_cap(panel, test)};
    ReaderPair pair = {
        panel, results,
        discrepancy_find(&readings, test->text, panel_settings(panel)->adapters_only)};
    if (verdict->kind == VERDICT_CRASH || !all_finished(results) || !pair.discrepancy.kind) {
        if (verdict->kind != VERDICT_CRASH) identify_runaway(results, finding);
        if (results->fresh) reproducer_add(panel, results, &plan, finding);
        return;
    }
    g_auto(Cause) cause = identify(&pair, finding);
    add_upstream(((const State *)panel->state)->upstream, finding);
    add_readings(&pair, &readings, &cause, finding);
    if (results->fresh) add_reproducer(&pair, plan, cause.parting, finding);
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
