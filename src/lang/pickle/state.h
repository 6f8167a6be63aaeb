/* What the pickle language keeps on a panel, and the parts of its Language. */
#pragma once

#include "lang/language.h"
#include "lang/pickle/generator.h"
#include "lang/pickle/source.h"

typedef struct {
    Settings settings;
    Seeds seeds;
    GKeyFile *upstream;
    Sources *sources;
} State;

enum { TALLY_OPCODES, TALLY_UNSUPPORTED };

static inline const Settings *panel_settings(const Panel *panel) {
    return &((const State *)panel->state)->settings;
}

/* targets.c */
bool pickle_probe_targets(Panel *panel, GError **error);
void pickle_diagnose(const Panel *panel, GString *text);

/* request.c */

/* The largest single allocation that the payload may cause. */
guint64 pickle_memory_cap(const Panel *panel, const Case *test);
void pickle_encode(const Panel *panel, const Implementation *implementation, const Case *test,
                   RequestKind kind, GString *request);

/* compare.c */
void pickle_compare(const Panel *panel, const Results *results, Verdict *verdict);

/* describe.c */
void pickle_describe(const Panel *panel, const Results *results, const Verdict *verdict,
                     Finding *finding);
void pickle_trace(const Panel *panel, const Results *results, GString *text);

/* file.c */
bool pickle_read(const Panel *panel, const char *path, GPtrArray *cases, GPtrArray *names,
                 GError **error);

/* passes.c */
extern const Syntax pickle_syntax;
