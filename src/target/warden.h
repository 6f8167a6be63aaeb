/* A small process that outlives quarrel by a moment. However quarrel ends, even by SIGKILL, the
 * warden kills every process group still listed with it and removes the scratch folder. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* The scratch folder, made if it is missing. The first call starts the warden. */
const char *warden_folder(GError **error);

/* A new name for shm_open(), under which the warden removes whatever is left. */
char *warden_shared_memory_name(GError **error);

/* A place in the warden's list, where a new child writes its own pid before it runs anything. Zero
 * gives the place back. */
_Atomic pid_t *warden_reserve(GError **error);

/* Waits for the dead that are on no list: daemons that a build or an unconfined target left. */
void warden_reap_strays(void);
