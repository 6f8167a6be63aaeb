/* Confinement: Landlock forbids writes outside a scratch folder, tracing and signalling others;
 * seccomp forbids sockets, leaving the process group, and the writes that Landlock does not see.
 * Where Landlock is too old to know of signals, target/broker.h judges them. */
#pragma once

#include "base/error.h"

typedef struct {
    int ruleset;
} Confinement;

/* In the parent. `writable` lists files and folders, and ends with NULL. */
bool confinement_prepare(Confinement *confinement, const char *const *writable, GError **error);
void confinement_release(Confinement *confinement);

/* In the child, before exec; makes only system calls. Sets errno on failure. */
bool confinement_enter(const Confinement *confinement);
