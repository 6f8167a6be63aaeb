/* A target is what the user names with -t. A language probes it and makes one or more
 * implementations of it: ways to run a case, such as the same shell with and without its JIT. */
#pragma once

#include "target/profile.h"

typedef struct {
    char *text;        /* as given to -t */
    char *name;        /* short, for titles: "js102" */
    char *program;     /* absolute */
    GStrv flags;       /* the user's own */
    GStrv environment; /* from "env NAME=VALUE PROGRAM" */
    char *prefix;      /* "reprl" for 'reprl:./host', else NULL */
    Profile *profile;  /* only when the user named a profile file */
} Target;

/* "js102", "./js --ion-eager", "reprl:./host --reprl", "engine.ini --flag", "engine.ini ./js". */
Target *target_parse(const char *text, GError **error);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Whether a target's words are a profile and then a program to use in place of the profile's. */
bool target_pairs_profile(char *const *words);

/* The programs of a language's profiles that are on PATH, as Targets, in the profiles' order. */
GPtrArray *target_search(const char *language);

typedef enum {
    CHANNEL_PROCESS, /* one process a case, run as `command` */
    CHANNEL_PIPE,    /* a persistent driver; runner.h has the protocol */
    CHANNEL_REPRL,   /* a persistent instrumented build, with edge coverage */
} ChannelKind;

/* Immutable once on a panel, and shared by all workers. Every field is owned, but for `profile`. */
typedef struct {
    char *name;    /* "js102 interpreter" */
    char *version; /* as the target reports it */
    const Profile *profile;
    ChannelKind channel;

    /* A command line is `launcher`, then `flags`, then `serve` or `command`. */
    GStrv launcher;
    GStrv flags;          /* reduced to those that a finding needs; each is split as by a shell */
    GStrv serve;          /* starts the persistent process */
    GStrv command;        /* runs the case file @@ without quarrel; NULL if nothing can */
    GStrv module_command; /* the same for a module; NULL if nothing can */
    GStrv environment;    /* NAME=VALUE; nothing else is inherited but PATH and LD_LIBRARY_PATH */

    GStrv serve_environment; /* more of it, for `serve` alone; may be NULL */

    const char *writable; /* a folder that `command` may write to though confined; not owned */

    guint32 counters;    /* of edges, if it is built as counter_map.h says and they are wanted */
    bool seeks_counters; /* a run of `command` is to find out how many it has */

    GString *greeting;      /* the first request to a new driver, if any */
    const char *renewal;    /* makes it answer the next request as a new one would; not owned */
    unsigned restart_after; /* cases a process; 0 for no limit */
    bool holds_replies;     /* the driver flushes only when it runs out of requests */
    gint64 start_up;        /* microseconds that are ample for `command` to start; 0 if unknown */
    bool lacks_realms;      /* the driver isolates cases only roughly, but `command` is quick */
    bool only_compares;     /* skips cases that are not comparable */
    int role;               /* for the language's own use */
} Implementation;

/* Reference-counted. It starts as one process a case, with empty lists and no `command`. */
Implementation *implementation_new(const char *name);
Implementation *implementation_copy(const Implementation *implementation);
Implementation *implementation_ref(Implementation *implementation);
void implementation_unref(Implementation *implementation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Implementation, implementation_unref)

static inline bool implementation_has_edges(const Implementation *implementation) {
    return implementation->channel == CHANNEL_REPRL || implementation->counters;
}

/* The whole command line that ends in `tail`, with `file` for @@ unless it is NULL. */
GStrv implementation_line(const Implementation *implementation, char *const *tail,
                          const char *file);
