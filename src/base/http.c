/* libcurl is loaded on first use. With the thirty libraries behind it, it would otherwise be most
 * of what every quick command costs. */
#include "base/http.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include "base/stop.h"

enum { REPLY_LIMIT = 512 << 20 };
static const long stall_seconds = 60;

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(easy_init) X(easy_reset) X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_strerror)
#define DECLARE(name) __typeof__(curl_##name) *(name);
#define LOOK_UP(name) curl.name = dlsym(library, "curl_" #name);
// clang-format on

static struct {
    FUNCTIONS(DECLARE)
    CURL *handle; /* kept for its certificates, addresses and TLS sessions */
    char reason[CURL_ERROR_SIZE];
} curl;

#define SET(option, value) curl.easy_setopt(curl.handle, CURLOPT_##option, value)

static bool load(GError **error) {
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library) return error_set(error, "%s; install libcurl", dlerror());
    FUNCTIONS(LOOK_UP)
    curl.handle = curl.easy_init();
    return curl.handle || error_set(error, "libcurl does not start");
}

static int should_abort(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t total,
                        G_GNUC_UNUSED curl_off_t done, G_GNUC_UNUSED curl_off_t upload_total,
                        G_GNUC_UNUSED curl_off_t upload_done) {
    return stop_requested();
}

static bool prepare(const char *url, GError **error) {
    if (!curl.handle && !load(error)) return false;
    curl.easy_reset(curl.handle);
    SET(URL, url);
    SET(PROTOCOLS_STR, "https,http,file");
    SET(USERAGENT, "quarrel/" QUARREL_VERSION);
    SET(ERRORBUFFER, curl.reason);
    SET(FORBID_REUSE, 1L); /* libcurl sends a request again if an old connection breaks under it */
    SET(CONNECTTIMEOUT, stall_seconds);
    SET(LOW_SPEED_LIMIT, 1L);
    SET(LOW_SPEED_TIME, stall_seconds);
    SET(NOPROGRESS, 0L);
    SET(XFERINFOFUNCTION, should_abort);
    return true;
}

static bool perform(GError **error) {
    CURLcode code = curl.easy_perform(curl.handle);
    return code == CURLE_OK ||
           error_set(error, "%s", *curl.reason ? curl.reason : curl.easy_strerror(code));
}

bool http_download(const char *url, FILE *file, GError **error) {
    if (!prepare(url, error)) return false;
    SET(FOLLOWLOCATION, 1L);
    SET(FAILONERROR, 1L);
    SET(WRITEDATA, file);
    return perform(error);
}

static size_t keep_reply(char *bytes, size_t size, size_t count, void *context) {
    GString *reply = context;
    g_string_append_len(reply, bytes, (gssize)(size * count));
    return reply->len > REPLY_LIMIT ? 0 : size * count;
}

bool http_request(const char *url, const char *header, const char *form, GString *reply,
                  HttpAnswer *answer, GError **error) {
    *answer = (HttpAnswer){0};
    if (!prepare(url, error)) return false;
    struct curl_slist headers = {(char *)header};
    SET(HTTPHEADER, &headers);
    if (form) SET(POSTFIELDS, form);
    SET(WRITEFUNCTION, keep_reply);
    SET(WRITEDATA, reply);
    bool answered = perform(error);
    long sent = 0;
    curl.easy_getinfo(curl.handle, CURLINFO_RESPONSE_CODE, &answer->status);
    curl.easy_getinfo(curl.handle, CURLINFO_REQUEST_SIZE, &sent);
    answer->was_sent = sent;
    return answered;
}
