/* The engines on a panel, and the sides that are made of them: an implementation is one engine,
 * run in one way. */
#pragma once

#include "lang/js/engines/engine.h"
#include "lang/language.h"

typedef enum {
    SIDE_MAIN,        /* runs every case, and speaks for the engine when engines are compared */
    SIDE_INTERPRETER, /* what its tiers must agree with */
    SIDE_TIER,        /* another optimizing configuration, for a share of the cases */
    SIDE_UNCOLLECTED, /* the main side, with hooks that collect no garbage */
    SIDE_FLAT,        /* runs the case inside one function */
    SIDE_NESTED,      /* runs it inside many scopes */
    SIDE_STRESS,      /* where there are such, they share out the cases that are not compared */
} SideKind;

typedef struct {
    const Engine *engine;
    SideKind kind;
    int reference;        /* the side that it must agree with, or -1 */
    char *before, *after; /* what goes around a case; NULL for nothing */
    GRegex *concerns;     /* it runs only the cases that match; a stress side gets those first */
} Side;

typedef struct {
    bool compare_tiers, insist_on_tiers, random_flags;
    const char *flags_file, *without, *only, *focus;
} JsOptions;

typedef struct {
    JsOptions wanted;
    GPtrArray *engines; /* Engine */
    GArray *sides;      /* Side, in the panel's order; Implementation.role is the index */

    /* Builds of one version of one engine are kin, and agree even where the standard is silent. */
    GPtrArray *kinships; /* Engine: the first of each kin within which something is compared */
    JsDialect *shared;   /* what all engines understand; NULL if they are all kin */
    JsDialect *modern;   /* and all but the ES5 engines, if there are some and others to compare */
} JsSetup;

/* Probes the panel's targets, and fills in its implementations and its state. */
bool js_setup_open(Panel *panel, const JsOptions *wanted, GError **error);
bool js_setup_prepare(Panel *panel, GError **error);
void js_setup_close(Panel *panel);

static inline bool js_setup_compares(const JsSetup *setup) {
    return setup->shared || setup->kinships->len;
}

static inline const Side *js_side(const Panel *panel, size_t index) {
    return &g_array_index(((const JsSetup *)panel->state)->sides, Side, index);
}

static inline bool js_are_kin(const Engine *one, const Engine *other) {
    return one == other ||
           (g_str_equal(one->version, other->version) && !g_str_equal(one->profile->name, "shell"));
}

/* sides.c: these append the implementations of one engine. */
void js_sides_add(Panel *panel, const Engine *engine, bool compare_tiers);
void js_sides_add_stress(Panel *panel, const Engine *engine, bool compare_tiers);

/* The one of an engine's stress sides that a campaign gives this case to. */
int js_stress_side_for(const Panel *panel, const Engine *engine, const Case *test);

/* flags.c */
GStrv js_flags_offered(const Engine *engine); /* by its profile and its listing; not yet tried */
bool js_flags_gather(Engine *engine, const Limits *limits, const char *file, bool is_compared,
                     GError **error);
GPtrArray *js_flags_vary(const Panel *panel, Rng *rng);

/* alone.c: adds to the dialects. */
void js_probe_lone_cases(const JsSetup *setup, const Limits *limits);

/* diagnose.c */
void js_diagnose(const Panel *panel, GString *text);
