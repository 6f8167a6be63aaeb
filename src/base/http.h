/* Transfers that give up when the other end stalls, or when a stop is requested. For one thread. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Writes what an http, https or file URL holds, following redirections. */
bool http_download(const char *url, FILE *file, GError **error);

typedef struct {
    long status;
    bool was_sent; /* the server may have acted on it, even if no answer came */
} HttpAnswer;

/* One request, sent at most once and never redirected: a POST of `form`, or a GET if that is NULL.
 * False unless an answer came, of whatever status. */
bool http_request(const char *url, const char *header, const char *form, GString *reply,
                  HttpAnswer *answer, GError **error);
