/* The grammar of cases, read from the files in data/pickler.
 *
 *     holder:                               a rule, and then its rows
 *         3 <lossy -big> $Self($value)      a weight, conditions, and the text
 *         | more text                       a further line
 *         ^ class $Self: pass               a line that goes to the top level, before the rest
 *
 * `$name` stands for a rule, `$name?` for at most one, `$name*` for any number and `$name+` for at
 * least one. Those alone on a line get a line each, and others are parted by commas. `$Self` is the
 * name that the nearest row with `^` lines declares. `$it` is the row's own new variable, and
 * `$shared` an earlier one.
 *
 * A row is on offer where its conditions hold. `+name` makes one hold within the row, and `-name`
 * ends it. A rule's first row is what reduction tries first, and must not lead back to the rule. */
#pragma once

#include "choice/choice.h"

#define CONDITIONS(X)                                                                              \
    X(lossy)    /* a value need not survive a round trip */                                        \
    X(wrong)    /* a class may break the rules of pickling */                                      \
    X(hooks)    /* methods may call hook(), which interferes */                                    \
    X(dumping)  /* the pickler is under test */                                                    \
    X(loading)  /* the unpickler is */                                                             \
    X(reuse)    /* a pickler may write more than one pickle */                                     \
    X(big)      /* a value may be large */                                                         \
    X(shared)   /* a variable is in scope */                                                       \
    X(unshared) /* the case has none, and so no cycle */                                           \
    X(room)     /* the rule is not deeply nested */                                                \
    X(py312)    /* from here on, traits of the interpreter */                                      \
    X(py315)                                                                                       \
    X(testcapi)                                                                                    \
    X(threads)

#define CONDITION_INDEX(name) CONDITION_##name,
enum { CONDITIONS(CONDITION_INDEX) CONDITION_COUNT };
#define CONDITION(name) (1ULL << CONDITION_##name)

/* The bit of a condition; 0 if there is none of that name. */
uint64_t condition_named(const char *name);

typedef struct {
    Option option;
    uint64_t grants, revokes;
    GString *text, *declaration; /* lines, each but the last with its newline */
} Production;

typedef struct {
    Menu menu; /* of Production */
    unsigned index;
} PicklerRule;

enum { RULES_MAX = 128 };

/* The grammar is read at first use, and lasts as long as the process. NULL if there is no such
 * rule. */
PicklerRule *grammar_rule(const char *name);
