/* The JavaScript generator, as the rest of the language sees it. */
#pragma once

#include "base/error.h"
#include "choice/choice.h"
#include "lang/case.h"
#include "lang/js/engines/listing.h"

/* Reads the grammar, with a user's own .rules files after it. Only the first call counts, and it
 * must come before anything else here. `paths` may be NULL. */
bool js_grammar_load(char *const *paths, GError **error);

/* What a target understands: its syntax, built-ins and testing hooks. Probed, never assumed. */
typedef struct JsDialect JsDialect;

/* A standalone ES5 script that prints what the engine supports. Unless `survives` is NULL, it is
 * offered a script for each feature, and those for which it says no are left out. */
char *js_dialect_probe(bool (*survives)(void *context, const char *script), void *context);

/* Reads the probe's output; NULL if it is not that. */
JsDialect *js_dialect_read(const char *output);
void js_dialect_free(JsDialect *dialect);

/* A script that prints what the shell's own functions say of themselves, and of wrong arguments.
 * `help` is an expression for the usage and help text of the function `f`. */
char *js_dialect_probe_functions(const char *help);
void js_dialect_read_functions(JsDialect *dialect, const GString *output);

/* A case that has a process of its own may have any flag in the listing, and draws some from
 * `pool`, which the dialect takes. */
void js_dialect_take_flags(JsDialect *dialect, const Listing *listing, GStrv pool);

/* For what no script can find out by itself. Rules ask for it with `has:`. */
void js_dialect_add(JsDialect *dialect, const char *name);

/* With `flags`, which the dialect takes, allocations fail after a few megabytes. */
void js_dialect_take_memory_limit(JsDialect *dialect, GStrv flags);

/* Keeps only what `other` has too. */
void js_dialect_intersect(JsDialect *dialect, const JsDialect *other);

/* Switches feature groups off, or all others off: comma-separated names, or NULL. */
bool js_dialect_select(JsDialect *dialect, const char *without, const char *only, GError **error);

/* Leads most cases to these groups and built-ins, given with commas between. Adds to the set
 * `matched` a copy of each name that means something here. */
void js_dialect_focus(JsDialect *dialect, const char *list, GHashTable *matched);

/* The built-in that a function of an engine's source seems to be named after, or NULL. */
const char *js_dialect_hint(const JsDialect *dialect, const char *function);

/* Cases will share realms, so one costs next to nothing to start, and most may be short. */
void js_dialect_start_cheaply(JsDialect *dialect);

/* Language.add_seed: from now on, cases also splice and mutate this test. */
bool js_dialect_add_seed(JsDialect *dialect, const char *path, GBytes *text);

void js_dialect_describe(const JsDialect *dialect, GString *text);

typedef enum {
    JS_AIM_CRASHES, /* anything goes, and nothing is compared */
    JS_AIM_TIERS,   /* prints the same in every tier and build of one engine */
    JS_AIM_ENGINES, /* prints only what the standard fixes */
    JS_AIM_BUILDS,  /* prints as JS_AIM_TIERS does, but spends no time on warming code up */
    JS_AIM_TRACES,  /* a case for JS_AIM_CRASHES, traced so that builds can be compared on it */
} JsAim;

/* A case is a standalone script that needs nothing from its host but print(oneString). */
void js_generate(const JsDialect *dialect, JsAim aim, Choices *choices, Case *test);
