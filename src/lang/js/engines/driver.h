/* The scripts that run inside a shell, and the requests and replies of the persistent one. */
#pragma once

#include "lang/js/engines/engine.h"
#include "lang/js/engines/exhaustion.h"

/* The letters are those of drivers/js/serve.js. */
typedef enum {
    REALM_SHARED = 's',
    REALM_LAST = 'l',
    REALM_OWN = 'o',
    REALM_BARE = 'b',
    REALM_MENDED = 'm',
} Realm;

/* Appends a string literal in ASCII. */
void js_append_literal(GString *out, const char *text, size_t size);

/* Appends a profile's list of names as an array literal. */
void js_append_names(GString *out, const Profile *profile, const char *group, const char *key);

/* Writes the engine's driver, and makes `implementation` start it with the words `serve`. */
bool js_driver_install(const Engine *engine, char *const *serve, Implementation *implementation,
                       GError **error);

void js_driver_request(const Engine *engine, const GString *source, Realm realm, GString *request);

/* A command that runs the file @@ between `before` and `after`; NULL if the shell has none. */
GStrv js_driver_command(const Profile *profile, const char *before, const char *after);

/* A command that runs the file @@ as a module; NULL if the shell has none. */
GStrv js_driver_module_command(const Profile *profile);

/* Appends an expression that runs `source` as a script. */
void js_append_evaluation(GString *script, const Profile *profile, const GString *source);

/* Some bytes of an outcome. */
typedef struct {
    const char *start;
    size_t size;
} Printed;

/* What the case itself printed, without the words of the shell or of the driver. */
Printed js_printed(const Engine *engine, const Outcome *outcome);
