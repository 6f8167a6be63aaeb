/* The faults of a grammar that no one line shows. */
#include "lang/js/gen/grammar.h"

typedef enum { UNSEEN, OPEN, DONE } Visit;

static void blame(Grammar *grammar, const Symbol *symbol, const char *fault) {
    grammar->place = symbol->place;
    grammar_fault(grammar, "%s %s", symbol->name, fault);
}

/* First rows are what a case falls back on, so they must come to an end. */
static void follow_first_rows(Grammar *grammar, const Symbol *symbol, Visit *visits) {
    if (visits[symbol->index] == OPEN)
        blame(grammar, symbol, "has a first row that leads back to it");
    if (visits[symbol->index] != UNSEEN || !symbol->rules->len) return;
    visits[symbol->index] = OPEN;
    const Rule *first = symbol_rule(symbol, 0);
    for (const Part *part = first->parts; part < first->parts + first->part_count; part++)
        if (part->symbol && part->kind != PART_DECLARE)
            follow_first_rows(grammar, part->symbol, visits);
    visits[symbol->index] = DONE;
}

static void follow_parents(Grammar *grammar, const Symbol *type, Visit *visits) {
    if (!type->is_type) blame(grammar, type, "stands above a type, but is none");
    if (visits[type->index] == OPEN) blame(grammar, type, "stands above itself");
    if (visits[type->index] != UNSEEN || !type->is_type) return;
    visits[type->index] = OPEN;
    for (guint i = 0; i < type->parents->len; i++)
        follow_parents(grammar, type->parents->pdata[i], visits);
    visits[type->index] = DONE;
}

void grammar_check(Grammar *grammar) {
    g_autofree Visit *by_rows = g_new0(Visit, grammar->symbols->len);
    g_autofree Visit *by_parents = g_new0(Visit, grammar->symbols->len);
    for (guint i = 0, types = 0; i < grammar->symbols->len; i++) {
        const Symbol *symbol = grammar->symbols->pdata[i];
        if (!symbol->defined) blame(grammar, symbol, "is no menu; define it with ::=");
        if (symbol->name) follow_first_rows(grammar, symbol, by_rows);
        if (!symbol->is_type) continue;
        follow_parents(grammar, symbol, by_parents);
        if (++types > TYPES_MAX) blame(grammar, symbol, "is one type too many");
    }
}
