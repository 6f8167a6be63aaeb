#include "base/http.h"

#include "base/stop.h"

static const long stall_seconds = 60;

static int should_abort(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t total,
                        G_GNUC_UNUSED curl_off_t done, G_GNUC_UNUSED curl_off_t upload_total,
                        G_GNUC_UNUSED curl_off_t upload_done) {
    return stop_requested();
}

CURL *http_new(const char *url) {
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "quarrel/" QUARREL_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall_seconds);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_abort);
    return curl;
}
