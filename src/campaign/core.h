/* A worker and its targets take turns, so they run best on one core: its caches stay warm, and no
 * other core has to be woken for each exchange. */
#pragma once

/* Binds the calling thread, and the processes that it will start, to a core that no other worker on
 * the machine holds. Returns a descriptor to close afterwards, or -1 if it stays unbound. */
int core_claim(void);
