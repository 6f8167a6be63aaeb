/* What probing found, and the grammar as it is on offer to such a target. */
#pragma once

#include "lang/js/gen/grammar.h"

/* A built-in function that probing found. */
typedef struct {
    const char *path;       /* "Map.prototype.get" */
    const char *owner;      /* for a method, its constructor: "Map"; else NULL */
    const Symbol *receiver; /* for a method, a type that has it; else NULL */
} BuiltIn;

typedef struct {
    Option option;
    const Rule *rule;
} Offer;

typedef struct Fit {
    Menu *menus;                   /* of Offers, by Symbol.index */
    GArray *built_ins;             /* BuiltIn; first those that no rule uses */
    uint32_t *built_in_ids;        /* hashes of their paths */
    unsigned unlisted;             /* how many those are */
    GHashTable *globals, *members; /* the last words of their paths */
} Fit;

typedef struct Focus Focus;

struct JsDialect {
    GHashTable *names;          /* of its features and built-ins, and of the groups that are on */
    GPtrArray *functions;       /* the paths of its built-in functions, sorted */
    GPtrArray *shell_functions; /* ShellFunction; NULL unless the shell describes them */
    const Listing *listing;     /* may be NULL, as may the pool */
    GStrv flag_pool;
    GStrv memory_limit;    /* flags that leave a process a few megabytes; may be NULL */
    Focus *focus;          /* may be NULL */
    struct JsSeeds *seeds; /* NULL until there is one */
    Fit *fit;              /* made at first use */
};

bool dialect_has(const JsDialect *dialect, const char *name);
const Fit *dialect_fit(const JsDialect *dialect);

/* A fit is never freed, since the steering refers to its menus for good. Dialects that
 * offer the same therefore share one, or each round of a bot would leave its own behind. */
Fit *fit_get(const JsDialect *dialect);

static inline const Offer *fit_offer(const Fit *fit, const Symbol *symbol, size_t row) {
    return (const Offer *)fit->menus[symbol->index].rows + row;
}

static inline uint64_t fit_needs(const Fit *fit, const Symbol *symbol, size_t row) {
    return fit_offer(fit, symbol, row)->option.needs;
}

static inline bool fit_has(const Fit *fit, const Symbol *symbol) {
    return symbol->native || !(fit_needs(fit, symbol, 0) & NEED_ABSENT);
}
