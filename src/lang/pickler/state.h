/* What the pickler language keeps on a panel, and the parts of its Language. */
#pragma once

#include "lang/language.h"

typedef struct {
    uint64_t traits; /* the conditions that the interpreters meet */
} PicklerState;

/* targets.c */
bool pickler_probe_targets(Panel *panel, GError **error);
void pickler_diagnose(const Panel *panel, GString *text);

/* generate.c */
void pickler_generate(const Panel *panel, Choices *choices, Case *test);

/* compare.c */

/* An error without the values in it, so that one `raise` gives one text. */
char *error_gist(const char *error);

/* Judges one interpreter's outcome. Unless it is NULL, `title` gets the verdict in words. */
void pickler_judge(const Outcome *outcome, Verdict *verdict, GString *title);
void pickler_compare(const Panel *panel, const Results *results, Verdict *verdict);

/* describe.c */
void pickler_describe(const Panel *panel, const Results *results, const Verdict *verdict,
                      Finding *finding);

/* passes.c */
extern const Syntax pickler_syntax;
