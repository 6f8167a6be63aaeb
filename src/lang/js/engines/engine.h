/* An engine is a target that has been probed: its family, its flags and what it understands. */
#pragma once

#include "lang/js/engines/exhaustion.h"
#include "lang/js/engines/listing.h"
#include "lang/js/generate.h"
#include "target/runner.h"

/* A way to run an engine, from the [tiers] or [stress] group of its profile. */
typedef struct {
    char *name;
    GStrv flags;    /* those that the binary accepts */
    GStrv left_out; /* of the flags for every run; may be NULL */
} Tier;

typedef struct {
    char *name;    /* unique on the panel */
    char *version; /* never NULL */
    const Profile *profile;
    int preference; /* the lower, the more trusted where no majority decides */

    Implementation *base; /* the target with its driver, and no flags of any tier */
    Tier interpreter;     /* without flags if it has no tiers */
    GArray *tiers;        /* Tier: the optimizing ones, the main one first */
    char *abilities;      /* what it printed for js_dialect_probe() */
    JsDialect *dialect;

    /* Cases that are not compared can have what would make results vary. */
    GArray *stress;            /* Tier: the ways to run those, the usual one first; may be empty */
    GStrv stress_launcher;     /* the base's, without the flags that are for comparing */
    GStrv features;            /* flags that switch on what is still experimental */
    JsDialect *stress_dialect; /* NULL until cases are to be generated, or without `stress` */

    Listing *listing;
    GStrv flag_pool, compared_flag_pool; /* for --random-flags; the second changes no result */
    GPtrArray *losses;                   /* sentences on what it should have and does not */

    bool is_es5;         /* it predates ES2015 */
    bool has_realms;     /* else its driver has only the one that it runs in */
    bool reads_lines;    /* else requests are typed at its prompt */
    size_t longest_line; /* that its driver can read; 0 for any */
    char *banner;        /* what it prints before any script does */
    GRegex *uncaught;    /* begins the report of an uncaught error, if that goes to the output */
    GRegex *rejection;   /* in the log, for a rejected promise that nothing handled */
    GRegex *limits[LIMIT_KINDS]; /* what it says when it meets one */

    /* With one process a case: the exit statuses for an uncaught error and a syntax error. */
    int failure_statuses[2];
} Engine;

/* The built-in profiles, the most trusted first. */
GPtrArray *js_engine_profiles(void);

/* Finds the family and the version, which takes one or two runs. */
Engine *js_engine_detect(const Target *target, const Limits *limits, GError **error);

/* Takes from its profile how to run a file and to read the outcome, which needs no run. */
bool js_engine_read_profile(Engine *engine, GError **error);

/* That, and finds the rest. */
bool js_engine_probe(Engine *engine, const Limits *limits, GError **error);

/* tiers.c: the part of that which settles its flags. */
bool js_engine_probe_flags(Engine *engine, const Limits *limits, GError **error);

/* Finds what only the generator needs to know. `stressed` is the first of its stress sides. */
void js_engine_probe_stress(Engine *engine, Implementation *stressed, const Limits *limits);

/* About how many times slower than a release build it runs a case: 1, 2, 4 or 8. */
unsigned js_engine_slowdown(const Engine *engine, const Limits *limits);

/* The sentence starts with the engine's name, and goes on with `format`. */
void js_engine_note_loss(Engine *engine, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Drops what it lacks without its JIT. */
void js_engine_keep_to_interpreter(Engine *engine, const Limits *limits);

void js_engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, js_engine_free)

static inline bool js_engine_has_tiers(const Engine *engine) {
    return engine->tiers->len > 0;
}

/* A copy of one of its sides without the profile's flags for comparing; NULL if there are none. */
Implementation *js_engine_unaided(const Engine *engine, const Implementation *side);

/* For cases that are not compared. */
static inline JsDialect *js_engine_widest_dialect(const Engine *engine) {
    return engine->stress_dialect ? engine->stress_dialect : engine->dialect;
}
