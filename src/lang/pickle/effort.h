/* What a request asks of a Python driver, beyond running its two loaders. */
#pragma once

enum {
    EFFORT_PATHS = 1 << 0,       /* the C loader's other input paths */
    EFFORT_DISASSEMBLE = 1 << 1, /* pickletools */
    EFFORT_ISOLATE = 1 << 2,     /* use no object that an earlier case has used */
    EFFORT_EXPLAIN = 1 << 3,     /* every reader, with source lines and the state after an error */
    EFFORT_RENEW = 1 << 4,       /* no payload: the next is for a process that has loaded none */
    EFFORT_FOLLOW = 1 << 5,      /* load the pickles after the first as well */

    EFFORT_EVERY_READER = EFFORT_PATHS | EFFORT_DISASSEMBLE,
    EFFORT_CANDIDATE = EFFORT_EVERY_READER | EFFORT_ISOLATE, /* in a reduction */
};

#define RENEWAL "0 16 0\n"
