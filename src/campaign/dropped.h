/* Cases whose failure was taken for legitimate, kept so that a person can check the reasons. */
#pragma once

#include "lang/language.h"

/* Writes the case into a subfolder that is named after the reason, unless that has enough. */
bool dropped_keep(const char *folder, const Language *language, const Case *test,
                  const char *reason, GError **error);
