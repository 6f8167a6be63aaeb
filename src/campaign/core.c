#include "campaign/core.h"

#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

/* The core's own folder serves as its lock, for every user, and however the holder ends. */
static int lock_core(int core) {
    g_autofree char *path = g_strdup_printf("/sys/devices/system/cpu/cpu%d", core);
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0) return lock;
    close(lock);
    return -1;
}

int core_claim(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) < 0) return -1;
    int first = sched_getcpu(); /* where the scheduler saw most room */
    for (int i = 0; first >= 0 && i < CPU_SETSIZE; i++) {
        int core = (first + i) % CPU_SETSIZE;
        int lock = CPU_ISSET(core, &cores) ? lock_core(core) : -1;
        if (lock < 0) continue;
        CPU_ZERO(&cores);
        CPU_SET(core, &cores);
        sched_setaffinity(0, sizeof cores, &cores);
        return lock;
    }
    return -1;
}
