/* --focus: most cases are led to a row that uses one of the named groups or built-ins. A route is
 * the rows that lead there from a statement. It only suggests them, so all else is drawn as ever,
 * and a choice tree means the same with a focus or without. A case that was led
 * in vain, since its kind or its target has no room for the row, gives way to another. */
#pragma once

#include "lang/js/gen/dialect.h"

void focus_free(Focus *focus);

/* As a case begins from this menu, and before each of its statements. */
void focus_start(Generator *g, const char *first_menu);
void focus_renew(Generator *g);

/* Whether the route's next step is a row of this menu. */
static inline bool focus_awaits(const Generator *g, const Symbol *menu) {
    return g->route.length && g->route.steps[g->route.length - 1].menu == menu;
}

/* If so, suggests that row for the pick that follows. */
void focus_lead(Generator *g, const Symbol *menu);
