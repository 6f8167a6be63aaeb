/* An engine is a target that has been probed: its family, its flags and what it understands. */
#pragma once

#include "lang/js/generate.h"
#include "target/runner.h"

/* A way to run an engine, from the [tiers] group of its profile. */
typedef struct {
    char *name;
    GStrv flags; /* those that the binary accepts */
} Tier;

typedef struct {
    char *name;    /* unique on the panel */
    char *version; /* never NULL */
    const Profile *profile;
    int preference; /* the lower, the more trusted where no majority decides */

    Implementation *base; /* the target with its driver, and no flags of any tier */
    Tier interpreter;     /* without flags if it has no tiers */
    GArray *tiers;        /* Tier: the optimizing ones, the main one first */
    GPtrArray *flag_pool; /* for --random-flags */
    char *abilities;      /* what it printed for js_dialect_probe() */
    JsDialect *dialect;

    bool is_es5;         /* it predates ES2015 */
    bool has_realms;     /* else its driver has only the one that it runs in */
    bool reads_lines;    /* else requests are typed at its prompt */
    size_t longest_line; /* that its driver can read; 0 for any */
    GRegex *uncaught;    /* begins the report of an uncaught error, if that goes to the output */
    GRegex *rejection;   /* in the log, for a rejected promise that nothing handled */
} Engine;

/* The built-in profiles, the most trusted first. */
GPtrArray *js_engine_profiles(void);

/* Finds the family and the version, which takes one or two runs. */
Engine *js_engine_detect(const Target *target, const Limits *limits, GError **error);

/* Finds the rest. */
bool js_engine_probe(Engine *engine, const Limits *limits, GError **error);

/* Drops what it lacks without its JIT, as JavaScriptCore does WebAssembly's SIMD. */
void js_engine_keep_to_interpreter(Engine *engine, const Limits *limits);

void js_engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, js_engine_free)

static inline bool js_engine_has_tiers(const Engine *engine) {
    return engine->tiers->len > 0;
}
