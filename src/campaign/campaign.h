/* A campaign: workers that generate, judge, reduce and store until told to stop. */
#pragma once

#include "campaign/progress.h"
#include "coverage/changed_code.h"
#include "store/ignore.h"
#include "store/store.h"

typedef struct {
    guint64 seed;
    guint64 cases;   /* stop after this many; 0 for no limit */
    gint64 duration; /* microseconds; 0 for no limit */
    unsigned workers;
    char **inputs;              /* files and folders of existing cases; may be NULL */
    const char *dropped_folder; /* gets some cases for each reason to drop one; may be NULL */
    const char *sync_folder;    /* shared with other shards; may be NULL */
    bool no_feedback, stop_on_finding;
    const IgnoreList *ignored; /* may be NULL */
    ChangedCode *change;       /* to aim at; may be NULL */
} CampaignOptions;

/* Called on the thread that runs the campaign. Any may be NULL. */
typedef struct {
    void (*progress)(void *context, const Progress *progress); /* several times a second */
    void (*found)(void *context, const Finding *finding);      /* a cause new to the store */
    void (*trace)(void *context, const char *text);            /* for a verbose panel */
    void *context;
} CampaignObserver;

/* Continues whatever campaign `store` holds. */
bool campaign_run(Panel *panel, Store *store, const CampaignOptions *options,
                  const CampaignObserver *observer, Progress *result, GError **error);
