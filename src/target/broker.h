/* Keeps signals inside the sandbox where Landlock cannot, which is before Linux 6.12. A seccomp
 * filter cannot tell whose a pid is, so it holds the call and asks this thread, which allows what
 * stays in the caller's process group. gdb needs that, and so does abort() behind a script. */
#pragma once

#include <stdbool.h>

/* Starts the thread unless it runs already. Sets errno on failure. */
bool broker_start(void);

/* Hands over a filter's listener. For a child before exec: makes only system calls. */
bool broker_adopt(int listener);
