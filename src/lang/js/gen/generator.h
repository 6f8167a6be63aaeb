/* The state of the case being written, and what a rule written in C may do with it.
 *
 * Most of the grammar is text, in the .rules files of data/js; the README there gives the notation.
 * What needs state or arithmetic is a native: a C function, listed in natives.c, that a rule calls
 * as it would a menu. Natives call menus in turn, by name. */
#pragma once

#include "lang/js/generate.h"

/* What a row may need of the place where it stands. In a .rules file these are tags: the name in
 * lower case, without NEED_. What the target supports is no bit; see js_has(). */
enum {
    NEED_UNSTABLE =
        1 << 0,          /* may differ between runs or tiers of one engine: JS_AIM_CRASHES only */
    NEED_LOOSE = 1 << 1, /* the standard leaves it open: not for JS_AIM_ENGINES */
    NEED_COMPARED = 1 << 2, /* not for JS_AIM_CRASHES */
    NEED_TAINTS = 1 << 3,   /* may change a built-in, so the case gets the setting "fresh" */

    NEED_SLOPPY = 1 << 4,
    NEED_RETURN = 1 << 5,
    NEED_CONTINUE = 1 << 6,
    NEED_BREAK = 1 << 7,
    NEED_YIELD = 1 << 8,
    NEED_AWAIT = 1 << 9,
    NEED_ARGUMENTS = 1 << 10, /* `arguments` and `new.target` */
    NEED_THIS = 1 << 11,      /* `this` is an object that the case made */
    NEED_SUPER = 1 << 12,
    NEED_PRIVATE = 1 << 13, /* within a class that declares #a, #m() and the accessor #g */
    NEED_MODULE = 1 << 14,

    NEED_GUARDED = 1 << 15, /* something catches what it throws */
    NEED_ONCE = 1 << 16,    /* runs once a case, so it may be costly and may reset `fuel` */
    NEED_LOOP = 1 << 17,    /* there is room for one more short loop */

    NEED_FAULTS = 1 << 18, /* the function `faulty` is in sight; see faults.rules */
    NEED_ODD = 1 << 19,    /* and the value `odd` */

    NEED_ALONE = 1 << 20, /* changes the whole process, so the case gets one of its own */

    NEED_DEPTH = 1 << 21,  /* derived: the row has holes that can nest */
    NEED_ABSENT = 1 << 22, /* derived, and never allowed: the target lacks what the row uses */

    NEED_FIRST_DECLARED = 1 << 23, /* this and higher bits are for the grammar's own `scope`s */
};

/* A menu of the grammar. Some are types: menus of expressions, which variables can have. */
typedef struct Symbol Symbol;

typedef struct {
    uint32_t id;
    unsigned name; /* written as v and this number */
    const Symbol *type;
    bool constant; /* never assigned to */
} Variable;

enum { VARIABLES_MAX = 128, ROUTE_MAX = 14 };

typedef struct {
    const Symbol *menu;
    unsigned row;
} Step;

/* The rows that lead to what is in focus, the next one last; see focus.h. */
typedef struct {
    Step steps[ROUTE_MAX];
    unsigned length;
} Route;

/* All that js_leave() restores. */
typedef struct {
    uint64_t allowed;       /* NEED_ bits, for choice_pick() */
    unsigned first, end;    /* the variables in sight */
    const Variable *hidden; /* but for this one */
    unsigned loops, blocks; /* around this place */
    unsigned depth;         /* of the expression */
} Scope;

typedef struct {
    const JsDialect *dialect;
    const struct Grammar *grammar;
    const struct Fit *fit;
    JsAim aim;
    Choices *choices;
    Case *test;
    GString *out; /* the case's text */
    Scope scope;
    Variable variables[VARIABLES_MAX];
    unsigned *row_names;     /* for the alternatives that are about to be written */
    unsigned level;          /* of rows within rows */
    unsigned names;          /* given out so far */
    unsigned touches;        /* uses of values that could lead back into the case's own functions */
    const Symbol *disguised; /* the type of the hole that the menu `disguise` is filling */
    const struct Edit *edit; /* that is being made; see edit.c */
    Route route;
    const struct Rule *goal;     /* the row at its end */
    bool owes_focus;             /* the case is meant to have such a row, and has none yet */
    const char *wanted_built_in; /* for the next call without a rule */
    bool is_short, tainted, is_alone;
    struct {
        const char *name;
        size_t start, size; /* of the latest probe, in `out` */
    } focus;                /* see observe.h */
} Generator;

typedef void Native(Generator *g);

typedef struct {
    const char *name; /* NULL ends a table */
    Native *write;
    bool leaf; /* it calls no menu that can nest */
} NativeRow;

/* NULL if there is none of that name. */
Native *js_native(const char *name);

static inline void js_emit(Generator *g, const char *text) {
    g_string_append(g->out, text);
}

#define js_emitf(g, ...) g_string_append_printf((g)->out, __VA_ARGS__)

/* Writes text in which each @name is filled from that menu, type or native, and @@ is @:
 *
 *     js_write(g, "if (@boolean) { @statements }");
 *
 * Types: any, primitive, number, int, string, boolean, bigint, symbol, object, array, function,
 * constructor, iterable, typed, buffer, regexp and more. Other menus: statement, statements, block,
 * body (of a function, in braces), params, key, name (after a dot), small (0 to
 * 16), edge_number. */
void js_write(Generator *g, const char *text);

/* Turns what was written from `start` on into a string literal. */
void js_quote(Generator *g, size_t start);

/* Whether the target has a feature ("arrow"), a built-in ("Math.fround", "Array.prototype.at",
 * "gc") or a menu ("@bigint"). The name of a group tells whether that group is on. */
bool js_has(const Generator *g, const char *name);

/* Has the case run uncompared, in a process of its own with this flag, if the shell lists it. */
void js_add_flag(Generator *g, const char *flag);

static inline bool js_allows(const Generator *g, uint64_t needs) {
    return (g->scope.allowed & needs) == needs;
}

/* Opens a scope, and returns the outer one for js_leave(). The contexts are listed in scope.c:
 * "block", "loop", "function", "arrow", "generator", "async", "method", "try", "strict", "realm"
 * and more. */
Scope js_enter(Generator *g, const char *context);

static inline void js_leave(Generator *g, Scope outer) {
    g->scope = outer;
}

static inline unsigned js_new_name(Generator *g) {
    return g->names++;
}

void js_emit_name(Generator *g, unsigned name);

/* Brings a name into sight until the scope ends. It writes nothing. */
void js_declare(Generator *g, unsigned name, const char *type, bool constant);

/* One of the variables in sight that have this type, or NULL. */
const Variable *js_pick_variable(Generator *g, const char *type, bool assignable);

/* Whether a variable's type is `type` or one below it. */
bool js_variable_is(const Generator *g, const Variable *variable, const char *type);
