#pragma once

#include <glib.h>

/* Holds the mutex until the end of the block. */
#define LOCKED(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(mutex)
