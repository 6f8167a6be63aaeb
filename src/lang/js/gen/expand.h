/* Writes the rows of the grammar. */
#pragma once

#include "lang/js/gen/dialect.h"

/* What was written. */
typedef struct {
    const Symbol *type; /* the narrowest that is known; NULL if it is no expression */
    bool loose;
} Written;

/* Fills a hole, in a node of its own. */
Written expand_hole(Generator *g, const Symbol *symbol, HoleFlags flags);

/* Writes the next element of the list that is open, which has `done` so far. False at its end. */
bool expand_element(Generator *g, const Symbol *symbol, unsigned done, Length length);

/* A row of the menu that may stand here, or NULL. */
const Rule *expand_pick(Generator *g, const Symbol *menu);

/* `subject`, unless NULL, fills the part that rule_subject() names. */
Written expand_rule(Generator *g, const Rule *rule, const Variable *subject);

void scope_declare(Generator *g, unsigned name, const Symbol *type, bool constant);
const Variable *scope_pick(Generator *g, const Symbol *type, bool assignable);
