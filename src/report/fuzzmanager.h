/* A FuzzManager server's crash API, set up as its own clients are. */
#pragma once

#include "store/store.h"

typedef struct {
    char *url; /* "https://host:443" */
    char *token, *client, *tool;
    char *signature_folder; /* NULL if the settings name none */
} FuzzManager;

/* Without a `path`, the settings are in $FM_CONFIG_PATH or ~/.fuzzmanagerconf. */
FuzzManager *fuzzmanager_new(const char *path, GError **error);
void fuzzmanager_free(FuzzManager *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FuzzManager, fuzzmanager_free)

typedef enum {
    DELIVERY_DONE,
    DELIVERY_REJECTED, /* the server would not take this request, but may take another */
    DELIVERY_FAILED,   /* it did not arrive, and nor would another */
    DELIVERY_UNKNOWN,  /* it was sent, and no answer came */
} Delivery;

/* One request under /crashmanager/rest/: a POST of the strings in `form`, or else a GET. No error
 * holds the token. */
Delivery fuzzmanager_request(const FuzzManager *server, const char *path, json_t *form,
                             GString *reply, GError **error);

/* The fields that describe a finding to the server. `ticket` names this one submission. */
json_t *fuzzmanager_form(const FuzzManager *server, const Finding *finding, const char *ticket);

/* Whether the server is known to have the finding. */
bool fuzzmanager_has(const Finding *finding);

/* Sends a finding and remembers so in the store. If an earlier send was never answered, it asks
 * the server first, unless told to send `again`. */
Delivery fuzzmanager_submit(const FuzzManager *server, Store *store, const Finding *finding,
                            bool again, GError **error);

/* Makes the signatures in `folder` those of the server. Returns how many, or -1. */
int fuzzmanager_download(const FuzzManager *server, const char *folder, GError **error);
