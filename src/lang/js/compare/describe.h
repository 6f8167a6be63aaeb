/* The parts of a JavaScript finding's report. */
#pragma once

#include "lang/js/compare/compare.h"

/* subject.c: what a title calls a case. */
typedef struct {
    char *words;        /* "`0 in [,]`", or for a long one "a case with Reflect.get and bind" */
    bool is_expression; /* the case does nothing but print its value */
} CaseSubject;

/* With `sheds_try`, a try statement around the whole case is left out. */
CaseSubject js_case_subject(const GString *text, bool sheds_try);

/* answer.c: what a side did where the sides differ. */
typedef struct {
    const char *verb; /* "print" or "throw" */
    char *object;     /* "\"a\"", "TypeError"; NULL if it does not throw and the other does */
} SideAnswer;

/* `side` is 0 for the odd one and 1 for the witness. */
SideAnswer js_side_answer(const Panel *panel, const Results *results, const Mismatch *mismatch,
                          int side);

/* That line, or if it is long, the part around the difference; NULL if the output has ended. */
char *js_differing_line(const Difference *difference, int side);

/* The line that names an uncaught error; NULL if the run ended well. */
char *js_uncaught_error(const Engine *engine, const Outcome *outcome);

/* title.c: sets the title and the summary. Only if a vote has `decided` is `odd` called wrong. */
void js_add_title(const Panel *panel, const Results *results, const Mismatch *mismatch,
                  const char *odd, bool decided, Finding *finding);

/* "duk and js102". */
char *js_names_of(const Results *results, uint32_t sides);

/* The rest start processes, so they are only for a finding that is being confirmed. */

/* fewest_flags.c: cuts the finding's commands down to the flags that they need. */
void js_shorten_commands(const Panel *panel, const Results *results, Finding *finding);

/* other_shells.c: these add to `other_shells` in its details. `mismatch` is NULL for a crash. */
void js_try_other_versions(const Panel *panel, const Results *results, size_t side,
                           const Mismatch *mismatch, Finding *finding);
void js_try_other_engines(const Panel *panel, const Results *results, const Mismatch *mismatch,
                          Finding *finding);

/* rerun.c: runs the case by this implementation's command. False if that cannot start. */
bool js_rerun(const Panel *panel, const Results *results, Implementation *implementation,
              Outcome *outcome);

/* Whether `outcome`, from `engine`, is what the side gave: the same crash, or else the same output
 * and the same type of uncaught error. */
bool js_is_same_outcome(const Panel *panel, const Results *results, size_t side,
                        const Engine *engine, const Outcome *outcome);
