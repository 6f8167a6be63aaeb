/* How much stack and memory a script gets differs from tier to tier and from engine to engine. The
 * profiles have the very words in which each engine says that it has met such a limit. */
#pragma once

#include "target/profile.h"

/* A generated case does not know its engine. If an error that it catches may be about a limit, it
 * prints the mark and the error's text, on a line that is not compared. The pattern ignores case.
 */
#define JS_EXHAUSTION_HINT                                                                         \
    "stack|recursion|memory|alloc|too (long|large|many|big|deep)|string "                          \
    "(length|size)|limit|exceeded"
#define JS_EXHAUSTION_MARK "(limit?) "

/* Why such a run is not compared, as words that follow "it". */
#define JS_EXHAUSTED "ran out of stack or memory"

typedef enum { LIMIT_STACK, LIMIT_SIZE, LIMIT_KINDS } LimitKind;

/* It reads the same to JavaScript and to GRegex. A profile without one gets those of all others. */
char *js_limit_pattern(const Profile *profile, LimitKind kind);

/* Appends the patterns of all kinds, as an array of strings. */
void js_append_exhaustion(GString *script, const Profile *profile);
