/* How much stack and memory a script gets differs from tier to tier, so a run that met such a limit
 * is never compared. */
#pragma once

/* What engines say then. It reads the same to JavaScript and to GRegex, and ignores case. */
#define JS_EXHAUSTION                                                                              \
    "InternalError|stack (size|overflow)|out of memory|alloc(?!ated)|too (long|large|many|big)|"   \
    "string length|limit"

/* The line that a generated case prints when it has caught such an error. */
#define JS_EXHAUSTED "ran out of stack or memory"
