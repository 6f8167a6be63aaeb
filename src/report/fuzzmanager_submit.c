/* Sends each finding once. The store learns of a send before the server does, under a random
 * ticket, so that after a lost answer or a kill the server can be asked whether it arrived. */
#include "report/fuzzmanager.h"

#include <string.h>

#include "report/markdown.h"
#include "store/crash_entry.h"
#include "store/product.h"

#define MARK "submitted"

/* funfuzz's scale. */
enum { QUALITY_REDUCED = 0, QUALITY_FLAKY = 6, QUALITY_UNREDUCED = 10 };

/* The server refuses longer ones. */
enum { NAME_LIMIT = 63, VERSION_LIMIT = 127, CLIENT_LIMIT = 255 };

static void set_text(json_t *form, const char *key, const char *text) {
    json_object_set_new(form, key, json_of_text(text, -1));
}

static void set_name(json_t *form, const char *key, const char *text, glong limit) {
    g_autofree char *name = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), limit));
    set_text(form, key, name);
}

static void set_json(json_t *form, const char *key, const json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
    set_text(form, key, text);
}

static void set_logs(json_t *form, const Finding *finding) {
    g_autofree char *output = crash_entry_is_crash(finding)
                                  ? g_strdup(json_text_at(finding->details, "crash_stdout"))
                                  : report_markdown(finding);
    g_autofree char *log = crash_entry_stderr(finding), *data = crash_entry_data(finding);
    set_text(form, "rawStdout", output);
    set_text(form, "rawStderr", log);
    set_text(form, "rawCrashData", data);
}

static void set_case(json_t *form, const Finding *finding) {
    gsize size;
    const char *bytes = g_bytes_get_data(finding->reduced, &size);
    if (!size) return;
    /* The server trims the ends of text, which only a script can bear. */
    bool is_text = g_str_equal(finding->extension, ".js") &&
                   g_utf8_validate_len(bytes, size, NULL) && !g_ascii_isspace(*bytes);
    g_autofree char *text =
        is_text ? g_strndup(bytes, size) : g_base64_encode((guchar *)bytes, size);
    int quality = finding->unfinished ? QUALITY_UNREDUCED
                  : finding->flaky    ? QUALITY_FLAKY
                                      : QUALITY_REDUCED;
    set_text(form, "testcase", text);
    set_text(form, "testcase_isbinary", is_text ? "False" : "True");
    set_text(form, "testcase_ext", finding->extension + strspn(finding->extension, "."));
    json_object_set_new(form, "testcase_size", json_sprintf("%zu", size));
    json_object_set_new(form, "testcase_quality", json_sprintf("%d", quality));
}

json_t *fuzzmanager_form(const FuzzManager *server, const Finding *finding, const char *ticket) {
    g_autoptr(json_t) product = product_of(finding);
    json_t *metadata = json_object_get(product, "metadata");
    set_text(metadata, "quarrel_id", finding->id);
    set_text(metadata, "quarrel_title", finding->title);
    set_text(metadata, "quarrel_ticket", ticket);
    if (finding->settings && *finding->settings)
        set_text(metadata, "quarrel_settings", finding->settings);

    json_t *form = json_object();
    set_logs(form, finding);
    set_case(form, finding);
    set_name(form, "product", json_text_at(product, "product"), NAME_LIMIT);
    set_name(form, "product_version", json_text_at(product, "product_version"), VERSION_LIMIT);
    set_name(form, "platform", json_text_at(product, "platform"), NAME_LIMIT);
    set_name(form, "os", json_text_at(product, "os"), NAME_LIMIT);
    set_name(form, "client", server->client, CLIENT_LIMIT);
    set_name(form, "tool", server->tool, NAME_LIMIT);
    set_json(form, "args", json_object_get(product, "args"));
    set_json(form, "metadata", metadata);
    return form;
}

static const char *unanswered_ticket(const Finding *finding) {
    return json_string_value(json_object_get(json_object_get(finding->marks, MARK), "unanswered"));
}

bool fuzzmanager_has(const Finding *finding) {
    return json_object_get(finding->marks, MARK) && !unanswered_ticket(finding);
}

static Delivery record_arrival(const FuzzManager *server, Store *store, const Finding *finding,
                               const json_t *entry, GError **error) {
    json_int_t id = json_integer_value(json_object_get(entry, "id"));
    g_autoptr(json_t) mark =
        json_pack("{s:o}", "url", json_sprintf("%s/crashmanager/crashes/%lld/", server->url, id));
    return store_mark(store, finding->id, MARK, mark, error) ? DELIVERY_DONE : DELIVERY_FAILED;
}

/* The server's entries that carry `ticket`; NULL if it will not say. */
static json_t *find_entries(const FuzzManager *server, const char *ticket, GError **error) {
    g_autoptr(json_t) query = json_pack("{s:s,s:s}", "op", "AND", "metadata__contains", ticket);
    g_autofree char *text = json_dumps(query, JSON_COMPACT);
    g_autoptr(GString) path = g_string_new("crashes/?ignore_toolfilter=1&include_raw=0&query=");
    g_string_append_uri_escaped(path, text, NULL, FALSE);
    g_autoptr(GString) reply = g_string_new("");
    if (fuzzmanager_request(server, path->str, NULL, reply, error) != DELIVERY_DONE) return NULL;
    g_autoptr(json_t) page = json_loads(reply->str, 0, NULL);
    json_t *entries = json_object_get(page, "results");
    if (json_is_array(entries)) return json_incref(entries);
    error_set(error, "%s sent no list of crashes", server->url);
    return NULL;
}

static Delivery send_finding(const FuzzManager *server, Store *store, const Finding *finding,
                             GError **error) {
    g_autofree char *ticket = g_uuid_string_random();
    g_autoptr(json_t) intent = json_pack("{s:s}", "unanswered", ticket);
    if (!store_mark(store, finding->id, MARK, intent, error)) return DELIVERY_FAILED;

    g_autoptr(json_t) form = fuzzmanager_form(server, finding, ticket);
    g_autoptr(GString) reply = g_string_new("");
    Delivery delivery = fuzzmanager_request(server, "crashes/", form, reply, error);
    g_autoptr(json_t) entry = json_loads(reply->str, 0, NULL);
    if (delivery == DELIVERY_DONE) return record_arrival(server, store, finding, entry, error);
    if (delivery != DELIVERY_UNKNOWN)
        store_mark(store, finding->id, MARK, json_object_get(finding->marks, MARK), NULL);
    return delivery;
}

Delivery fuzzmanager_submit(const FuzzManager *server, Store *store, const Finding *finding,
                            bool again, GError **error) {
    const char *ticket = again ? NULL : unanswered_ticket(finding);
    if (!ticket) return send_finding(server, store, finding, error);
    g_autoptr(json_t) entries = find_entries(server, ticket, error);
    if (!entries) {
        g_prefix_error(error, "an earlier send may have arrived, so only --again repeats it: ");
        return DELIVERY_REJECTED;
    }
    if (json_array_size(entries) == 0) return send_finding(server, store, finding, error);
    return record_arrival(server, store, finding, json_array_get(entries, 0), error);
}
