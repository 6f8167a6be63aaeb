/* libcurl transfers that give up when the other end stalls, or when a stop is requested. */
#pragma once

#include <curl/curl.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

CURL *http_new(const char *url);
