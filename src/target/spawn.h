/* Starts a process in a group of its own, listed with the warden. vfork keeps this cheap however
 * large quarrel grows, and posix_spawn has no step in which to confine. */
#pragma once

#include <sys/types.h>

#include "target/confine.h"

typedef struct {
    int ours, theirs;
} Descriptor;

enum { DESCRIPTORS_MAX = 7 };

typedef struct {
    const char *program;
    char *const *words, *const *environment;
    const char *folder;             /* may be NULL */
    const Confinement *confinement; /* may be NULL */
    Descriptor descriptors[DESCRIPTORS_MAX];
    size_t descriptor_count;
    _Atomic pid_t *listing;
} Spawn;

/* The pid, or -1 with errno set. The child dies with the thread that started it. */
pid_t spawn(const Spawn *plan);
