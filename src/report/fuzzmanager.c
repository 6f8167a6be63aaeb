/* The settings, and the HTTP exchange. */
#include "report/fuzzmanager.h"

#include <string.h>

#include "base/file.h"
#include "base/http.h"
#include "store/product.h"

enum { QUOTE_LIMIT = 200 };

static const char *setting(const json_t *main, const char *key, const char *otherwise) {
    const char *value = json_text_at(main, key);
    return *value ? value : otherwise;
}

static char *path_setting(const json_t *main, const char *key) {
    const char *path = setting(main, key, NULL);
    if (!path || !g_str_has_prefix(path, "~/")) return g_strdup(path);
    return g_build_filename(g_get_home_dir(), path + 2, NULL);
}

static char *read_token(const json_t *main, const char *path, GError **error) {
    g_autofree char *file = path_setting(main, "serverauthtokenfile");
    g_autofree char *token = g_strdup(setting(main, "serverauthtoken", file ? NULL : ""));
    if (!token) token = file_read_text(file, error);
    if (!token) return NULL;
    if (*g_strstrip(token) && !strpbrk(token, " \t\r\n")) return g_steal_pointer(&token);
    error_set(error, "%s needs a serverauthtoken or serverauthtokenfile with one word in it", path);
    return NULL;
}

static char *read_url(const json_t *main, const char *path, GError **error) {
    const char *scheme = setting(main, "serverproto", "https");
    const char *host = setting(main, "serverhost", NULL);
    const char *port = setting(main, "serverport", g_str_equal(scheme, "http") ? "80" : "443");
    if (!host || strpbrk(host, "/@ "))
        error_set(error, "%s needs a serverhost under [Main]: a name, without https://", path);
    else if (!g_str_equal(scheme, "http") && !g_str_equal(scheme, "https"))
        error_set(error, "%s: serverproto must be https or http", path);
    else if (!g_ascii_string_to_unsigned(port, 10, 1, G_MAXUINT16, NULL, NULL))
        error_set(error, "%s: serverport must be a number from 1 to 65535", path);
    else
        return g_strdup_printf("%s://%s:%s", scheme, host, port);
    return NULL;
}

FuzzManager *fuzzmanager_new(const char *path, GError **error) {
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".fuzzmanagerconf", NULL);
    if (!path) path = g_getenv("FM_CONFIG_PATH");
    if (!path) path = usual;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_set(error,
                  "there is no %s; write one with serverhost and serverauthtoken under [Main]",
                  path);
        return NULL;
    }
    g_autoptr(json_t) settings = product_read_settings(path, error);
    if (!settings) return NULL;
    const json_t *main = json_object_get(settings, "Main");
    g_autoptr(FuzzManager) server = g_new0(FuzzManager, 1);
    server->client = g_strdup(setting(main, "clientid", g_get_host_name()));
    server->tool = g_strdup(setting(main, "tool", "quarrel"));
    server->signature_folder = path_setting(main, "sigdir");
    server->url = read_url(main, path, error);
    if (server->url) server->token = read_token(main, path, error);
    return server->token ? g_steal_pointer(&server) : NULL;
}

void fuzzmanager_free(FuzzManager *server) {
    g_free(server->url);
    g_free(server->token);
    g_free(server->client);
    g_free(server->tool);
    g_free(server->signature_folder);
    g_free(server);
}

static char *encode_form(json_t *form) {
    GString *body = g_string_new("");
    const char *name;
    json_t *value;
    json_object_foreach(form, name, value) {
        g_string_append_printf(body, "%s%s=", body->len ? "&" : "", name);
        g_string_append_uri_escaped(body, json_string_value(value), NULL, FALSE);
    }
    return g_string_free(body, FALSE);
}

static Delivery refusal(const FuzzManager *server, long status, GString *reply, GError **error) {
    g_string_replace(reply, server->token, "(token)", 0);
    g_string_truncate(reply, QUOTE_LIMIT);
    const char *advice = status == 401 || status == 403   ? "; check serverauthtoken"
                         : status / 100 == 3              ? "; check serverproto and serverhost"
                         : status == 429 || status >= 500 ? "; try again later"
                                                          : "";
    error_set(error, "%s answered %ld %s%s", server->url, status,
              g_strstrip(g_strdelimit(reply->str, "\r\n", ' ')), advice);
    if (status == 504) return DELIVERY_UNKNOWN; /* a proxy gave up waiting for the server */
    return status == 400 || status == 413 || status == 500 ? DELIVERY_REJECTED : DELIVERY_FAILED;
}

/* Redirections are not followed, so the token goes to the configured server alone. */
Delivery fuzzmanager_request(const FuzzManager *server, const char *path, json_t *form,
                             GString *reply, GError **error) {
    g_autofree char *url = g_strconcat(server->url, "/crashmanager/rest/", path, NULL);
    g_autofree char *authorization = g_strconcat("Authorization: Token ", server->token, NULL);
    g_autofree char *body = form ? encode_form(form) : NULL;
    HttpAnswer answer;
    if (!http_request(url, authorization, body, reply, &answer, error)) {
        g_prefix_error(error, "no answer from %s: ", server->url);
        return answer.was_sent ? DELIVERY_UNKNOWN : DELIVERY_FAILED;
    }
    if (answer.status == (form ? 201 : 200)) return DELIVERY_DONE;
    return refusal(server, answer.status, reply, error);
}
